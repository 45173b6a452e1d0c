"""Measuring how often a tree acts as its oracle would."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.play.policy import Policy
from graybox.play.rollout import play
from graybox.spaces.arrays import Array

_MOST_STEPS = 20_000
_BATCH = 500


def agreement_with(policy: Policy, actions: Array, scores: Array) -> float:
    """Return the agreement, in percent, of `actions` with the best actions by `scores`."""
    space = policy.env.action_space
    return space.agreement(actions, space.best(scores))


def fidelity(tree: Policy, oracle: Policy, seeds: Sequence[int]) -> float:
    """Return the tree's agreement with the oracle, in percent, on the tree's own play."""
    moves = islice(play(tree, map(Start, seeds), [oracle.view]), _MOST_STEPS)
    actions, oracle_scores = [], []
    while batch := list(islice(moves, _BATCH)):
        observations = np.stack([move.observations[1] for move in batch])
        oracle_scores.append(
            oracle.decide(observations, [np.random.default_rng(0)] * len(batch)).scores
        )
        actions += [move.action for move in batch]
    return agreement_with(tree, np.array(actions), np.concatenate(oracle_scores))
