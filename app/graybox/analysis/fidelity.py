"""Measuring how often a tree acts as its oracle would."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.play.policy import Policy, decisions_of
from graybox.play.rollout import play
from graybox.spaces.arrays import stack_legal

_MOST_STEPS = 20_000
_BATCH = 500


def fidelity(tree: Policy, oracle: Policy, seeds: Sequence[int]) -> float:
    """Return the tree's agreement with the oracle, in percent, on the tree's own play.

    Under a mask, the oracle's move is its best legal one.
    """
    moves = islice(play(tree, map(Start, seeds), [oracle.view]), _MOST_STEPS)
    actions, wanted = [], []
    space = tree.env.action_space
    while batch := list(islice(moves, _BATCH)):
        observations = np.stack([move.observations[1] for move in batch])
        legal = stack_legal([move.legal for move in batch])
        scores = decisions_of(oracle, observations, legal).scores
        wanted.append(space.best(scores, legal))
        actions += [move.action for move in batch]
    return space.agreement(np.array(actions), np.concatenate(wanted))
