"""What an oracle makes of the frames that its tree meets."""

from itertools import count, islice

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.play.policy import Decisions, Policy
from graybox.play.rollout import play
from graybox.spaces.arrays import Array, Floats

_USUAL_STEPS = 400


class OracleOpinion:
    """It only ever asks the oracle to decide, so it suits a network and written rules alike."""

    def __init__(self, oracle: Policy) -> None:
        self.oracle = oracle.in_mode("greedy") if oracle.mode == "sampled" else oracle
        self._actions = oracle.env.action_space
        self._actions.stand_ins()  # The probe takes seconds, and is cached for the first frame.
        self._usual = np.zeros(oracle.view.shape)
        if oracle.env.can_play:
            moves = islice(play(self.oracle, map(Start, count()), emulators=2), _USUAL_STEPS)
            self._usual = np.mean([move.observations[0] for move in moves], axis=0)
        self._parts = oracle.view.occlusion_masks()

    def decide(self, observations: Array) -> Decisions:
        return self.oracle.decide(observations, [np.random.default_rng(0)] * len(observations))

    def dissent(self, wanted: Decisions, actions: Array) -> Floats:
        """(batch,): how much better the oracle likes its own move. It is 0 where they agree."""
        return self._actions.dissent(wanted.scores, actions)

    def saliency(self, observation: Array) -> Floats:
        """For each cell or feature, from -1 to 1: what the oracle's move loses when it is hidden.

        A hidden part takes its usual value. Continuous controls count how far they move.
        """
        hidden = np.where(self._parts, self._usual, observation)
        scores = self.decide(np.concatenate([observation[None], hidden])).scores
        if self.oracle.score_kind == "probabilities":
            scores = np.log(scores + 1e-12)
        losses = self._actions.support_lost(scores[0], scores[1:])
        spread: Floats = losses @ self._parts.reshape(len(losses), -1)
        return spread / (abs(spread).max() or 1)
