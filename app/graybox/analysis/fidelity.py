"""How far a tree speaks for its oracle."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from graybox.envs.atari.probing.equivalent_actions import stand_ins
from graybox.envs.episode_starts import Start
from graybox.envs.spec import Array, EnvSpec
from graybox.play.policy import Policy
from graybox.play.rollout import play

_MOST_STEPS = 20_000
_BATCH = 500


def agreement(actions: Array, wanted: Array) -> float:
    """The percentage of equal actions, or of the variance of continuous ones that is met."""
    if wanted.ndim == 1:
        return 100 * float((actions == wanted).mean())
    error, variance = np.square(actions - wanted).mean(), wanted.var(axis=0).mean()
    return 100 * max(0.0, 1 - float(error / max(variance, 1e-12)))


def agreement_with(env: EnvSpec, actions: Array, scores: Array) -> float:
    """With an oracle's scores. Actions that do the same count as equal."""
    if env.is_continuous:
        return agreement(actions, scores)
    stand_in = np.array(stand_ins(env))
    return agreement(stand_in[actions], stand_in[scores.argmax(axis=1)])


def fidelity(tree: Policy, oracle: Policy, seeds: Sequence[int]) -> float:
    """Their agreement on the tree's own play."""
    moves = islice(play(tree, map(Start, seeds), [oracle.view]), _MOST_STEPS)
    taken, wanted = [], []
    while batch := list(islice(moves, _BATCH)):
        seen = np.stack([move.observations[1] for move in batch])
        wanted.append(oracle.decide(seen, [np.random.default_rng(0)] * len(batch)).scores)
        taken += [move.action for move in batch]
    return agreement_with(tree.env, np.array(taken), np.concatenate(wanted))
