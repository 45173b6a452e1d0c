"""What an oracle makes of the frames that its tree meets."""

from itertools import count, islice, product

import numpy as np

from graybox.envs.atari.probing.equivalent_actions import stand_ins
from graybox.envs.episode_starts import Start
from graybox.envs.spec import Array
from graybox.play.policy import Decisions, Floats, Policy
from graybox.play.rollout import play

_USUAL_STEPS = 400
_PATCHES = 11
"""Down and across a picture."""
_SAME_CONTROL = 0.1
"""The share of a control's range within which two values agree."""


class OracleOpinion:
    """It only ever asks the oracle to decide, so it suits a network and written rules alike."""

    def __init__(self, oracle: Policy) -> None:
        self.oracle = oracle.in_mode("greedy") if oracle.mode == "sampled" else oracle
        self._stand_ins = np.array(stand_ins(oracle.env))
        self._usual = np.zeros(oracle.view.shape)
        if not oracle.env.images:
            moves = islice(play(self.oracle, map(Start, count()), emulators=2), _USUAL_STEPS)
            self._usual = np.mean([move.observations[0] for move in moves], axis=0)
        self._parts = _parts_of(oracle.view.shape)

    def decide(self, observations: Array) -> Decisions:
        return self.oracle.decide(observations, [np.random.default_rng(0)] * len(observations))

    def dissent(self, wanted: Decisions, actions: Array) -> Floats:
        """(batch,): how much better the oracle likes its own move. It is 0 where they agree."""
        env = self.oracle.env
        if env.is_continuous:
            gaps = (abs(wanted.actions - actions) / np.ptp(env.limits, axis=0)).mean(axis=1)
            return np.where(gaps > _SAME_CONTROL, gaps, 0)
        alike = self._stand_ins == self._stand_ins[actions][:, None]
        lead = wanted.scores.max(axis=1) - np.where(alike, wanted.scores, -np.inf).max(axis=1)
        return np.asarray(lead, np.float64)

    def saliency(self, observation: Array) -> Floats:
        """For each cell or feature, from -1 to 1: what the oracle's move loses when it is hidden.

        A hidden part takes its usual value. Continuous controls count how far they move.
        """
        hidden = np.where(self._parts, self._usual, observation)
        decided = self.decide(np.concatenate([observation[None], hidden]))
        scores = decided.scores
        if self.oracle.env.is_continuous:
            losses = abs(scores[1:] - scores[0]).sum(axis=1)
        else:
            if self.oracle.score_kind == "probabilities":
                scores = np.log(scores + 1e-12)
            leads = scores[:, decided.actions[0]] - scores.mean(axis=1)
            losses = leads[0] - leads[1:]
        spread: Floats = losses @ self._parts.reshape(len(losses), -1)
        return spread / (abs(spread).max() or 1)


def _parts_of(shape: tuple[int, ...]) -> Array:
    """Masks of what is hidden in turn: each feature, or each patch in all planes."""
    if len(shape) == 1:
        return np.eye(shape[0], dtype=bool)
    rows, columns = (np.arange(side) * min(_PATCHES, side) // side for side in shape[1:])
    patches = product(np.unique(rows), np.unique(columns))
    return np.array([np.outer(rows == row, columns == column) for row, column in patches])[:, None]
