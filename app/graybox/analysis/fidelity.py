"""How far a tree speaks for its oracle."""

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
    """Return the percentage to which a policy's actions are those that an oracle's scores favour."""
    space = policy.env.action_space
    return space.agreement(actions, space.best(scores))


def fidelity(tree: Policy, oracle: Policy, seeds: Sequence[int]) -> float:
    """Their agreement on the tree's own play."""
    moves = islice(play(tree, map(Start, seeds), [oracle.view]), _MOST_STEPS)
    taken, wanted = [], []
    while batch := list(islice(moves, _BATCH)):
        seen = np.stack([move.observations[1] for move in batch])
        wanted.append(oracle.decide(seen, [np.random.default_rng(0)] * len(batch)).scores)
        taken += [move.action for move in batch]
    return agreement_with(tree, np.array(taken), np.concatenate(wanted))
