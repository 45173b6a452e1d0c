"""A trained agent, played from its weights alone."""

from copy import copy
from typing import Self

import numpy as np
import torch

from graybox.envs.spec import EnvSpec
from graybox.errors import one_of
from graybox.oracles.actor_network import Weights, build_actor
from graybox.oracles.actor_spec import ActorSpec
from graybox.play.policy import Decisions, Policy, decisions_from
from graybox.spaces.actions import ScoreKind
from graybox.spaces.arrays import Array, Generators, Legal, sample_rows, softmax
from graybox.views.view import View

_Q_EXPLORATION = 0.05
_SCORE_KINDS: dict[str, ScoreKind] = {
    "logits": "probabilities",
    "q-values": "q-values",
    "choice": "choice",
}


class NetworkOracle(Policy):
    """A network oracle plays a trained agent's actor network.

    In mode `greedy` it takes its best action. In mode `sampled` it draws from its probabilities,
    or, if it has none, takes a random action on one move in 20.
    """

    mode = "greedy"

    def __init__(self, env: EnvSpec, view: View, spec: ActorSpec, weights: Weights) -> None:
        self.env, self.view, self._spec = env, view, spec
        self.score_kind = _SCORE_KINDS.get(spec.output, "actions")
        self._actor = build_actor(weights, spec, view.shape)

    @property
    def modes(self) -> tuple[str, ...]:
        return ("greedy", "sampled") if self._spec.output in _SCORE_KINDS else ("greedy",)

    def in_mode(self, mode: str) -> Self:
        changed = copy(self)
        changed.mode = one_of(mode, self.modes, "mode for this oracle")
        return changed

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        with torch.inference_mode():
            outputs = self._actor(torch.from_numpy(observations.astype(np.float32))).numpy()
        space = self.env.action_space
        if self._spec.output not in _SCORE_KINDS:
            return decisions_from(self._controls(outputs), space)
        count = space.size
        # QR-DQN has a row of quantiles for each action, and acts on their mean.
        scores = outputs.reshape(len(outputs), -1, count).mean(axis=1)
        best = scores.argmax(axis=1)
        if self.score_kind == "probabilities":
            scores = softmax(scores)
        elif self.score_kind == "choice":
            scores = space.scores_of(best)
        if self.mode == "greedy":
            return Decisions(best, scores)
        probabilities = scores
        if self.score_kind != "probabilities":
            probabilities = (1 - _Q_EXPLORATION) * np.eye(count)[best] + _Q_EXPLORATION / count
        return Decisions(sample_rows(probabilities, rngs), scores)

    def _controls(self, outputs: Array) -> Array:
        if clip := self._spec.clip_mean:
            outputs = outputs.clip(-clip, clip)
        if self._spec.output == "clipped":
            return outputs
        return self.env.action_space.stretch(np.tanh(outputs))
