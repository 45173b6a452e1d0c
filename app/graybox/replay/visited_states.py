"""This module gathers the states that an oracle and its tree visit, and their actions there."""

from functools import lru_cache
from itertools import count, islice

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.errors import GrayboxError
from graybox.play.policy import Policy, decisions_of
from graybox.play.rollout import play
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import StateSpace, Visits
from graybox.replay.time_limit import for_at_most
from graybox.spaces.arrays import Array
from graybox.spaces.outliers import tamed
from graybox.trees.lineage import WRITTEN
from graybox.trees.tree import EXAMPLES, Examples, Tree

_SECONDS = 8


@lru_cache(maxsize=16)
def state_space_of(loaded: LoadedModel) -> StateSpace:
    """Return the visits of a policy and, if it is a tree, those of its oracle.

    A tree holds examples of its oracle's play, so the oracle itself need not be stored.
    """
    if (policy := loaded.policy).view.form != "features":
        raise GrayboxError("A model on pixels has no named features to plot. Choose another model.")
    if not isinstance(policy, Tree):
        return StateSpace(oracle=_play_visits(policy), tree=None)
    if (examples := oracle_examples(policy)) is None:
        return StateSpace(oracle=None, tree=_play_visits(policy))
    states = examples.observations
    try:
        tree_visits = _play_visits(policy)
    except GrayboxError:
        tree_visits = _visits(states, decisions_of(policy, states).actions)
    return StateSpace(oracle=_visits(states, examples.actions), tree=tree_visits)


def oracle_examples(tree: Tree) -> Examples | None:
    """Return the tree's examples, unless it was written by hand and they are of its own play."""
    lineage = tree.lineage
    is_own = lineage.type == WRITTEN and not (lineage.oracle or lineage.dataset)
    return None if is_own and tree.env.can_play else tree.examples


def _play_visits(policy: Policy) -> Visits:
    games = play(policy, map(Start, count()), [policy.view.in_own_units(policy.env)], emulators=1)
    moves = list(for_at_most(_SECONDS, islice(games, EXAMPLES)))
    return _visits(
        np.array([move.observations[1] for move in moves]), np.array([m.action for m in moves])
    )


def _visits(states: Array, actions: Array) -> Visits:
    near = tamed(states)
    extents = list(zip(near.min(axis=0).tolist(), near.max(axis=0).tolist(), strict=True))
    return Visits(states.tolist(), actions.reshape(len(states), -1).tolist(), extents)
