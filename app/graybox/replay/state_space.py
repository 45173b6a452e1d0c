"""Where an oracle and its tree go, and what they do there."""

from itertools import count, islice

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.errors import GrayboxError
from graybox.play.policy import Policy
from graybox.play.rollout import play
from graybox.replay.messages import StateSpace, Visits
from graybox.spaces.arrays import Array
from graybox.trees.tree import EXAMPLES, Tree


def state_space_of(policy: Policy) -> StateSpace:
    """A tree brings its oracle's play along, so the oracle itself need not be stored."""
    if policy.view.form != "features":
        raise GrayboxError("A model on pixels has no named features to plot. Choose another model.")
    if not isinstance(policy, Tree):
        return StateSpace(oracle=_played(policy), tree=None)
    if policy.examples is None:
        return StateSpace(oracle=None, tree=_played(policy))
    seen = policy.examples.observations
    try:
        own = _played(policy)
    except GrayboxError:
        own = _visits(seen, policy.decide(seen, [np.random.default_rng(0)] * len(seen)).actions)
    return StateSpace(oracle=_visits(seen, policy.examples.actions), tree=own)


def _played(policy: Policy) -> Visits:
    games = play(policy, map(Start, count()), [policy.view.in_own_units()], emulators=1)
    moves = list(islice(games, EXAMPLES))
    return _visits(
        np.array([move.observations[1] for move in moves]), np.array([m.action for m in moves])
    )


def _visits(states: Array, actions: Array) -> Visits:
    return Visits(states.tolist(), actions.reshape(len(states), -1).tolist())
