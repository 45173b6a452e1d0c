"""Asking an oracle about the frames that its tree meets."""

from itertools import count, islice

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.play.policy import Decisions, Policy
from graybox.play.rollout import play
from graybox.spaces.arrays import Array, Floats

_STEPS_FOR_MEAN = 400


class OracleOpinion:
    """An oracle's opinion is its decision on a frame, and the inputs on which that rests.

    This class only asks the oracle to decide, so it works for networks and written rules alike.
    """

    def __init__(self, oracle: Policy) -> None:
        self.oracle = oracle.in_mode("greedy") if oracle.mode == "sampled" else oracle
        self._action_space = oracle.env.action_space
        # Probing for equivalent actions takes seconds, so cache the result before the first frame.
        self._action_space.canonical_actions()
        self._mean_observation = np.zeros(oracle.view.shape)
        if oracle.env.can_play:
            moves = islice(play(self.oracle, map(Start, count()), emulators=2), _STEPS_FOR_MEAN)
            self._mean_observation = np.mean([move.observations[0] for move in moves], axis=0)
        self._masks = oracle.view.occlusion_masks()

    def decide(self, observations: Array) -> Decisions:
        return self.oracle.decide(observations, [np.random.default_rng(0)] * len(observations))

    def dissent(self, decisions: Decisions, actions: Array) -> Floats:
        """Return how much the oracle prefers its own action to `actions`, as (batch,).

        The value is 0 where they agree.
        """
        return self._action_space.dissent(decisions.scores, actions)

    def saliency(self, observation: Array) -> Floats:
        """Return how much support the oracle's action loses when each cell or feature is hidden.

        The values run from -1 to 1. A hidden part takes its mean value. For continuous actions, the
        loss is how far the controls move.
        """
        hidden = np.where(self._masks, self._mean_observation, observation)
        scores = self.decide(np.concatenate([observation[None], hidden])).scores
        if self.oracle.score_kind == "probabilities":
            scores = np.log(scores + 1e-12)
        losses = self._action_space.support_lost(scores[0], scores[1:])
        by_input: Floats = losses @ self._masks.reshape(len(losses), -1)
        return by_input / (abs(by_input).max() or 1)
