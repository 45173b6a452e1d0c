"""A trained agent, played from its weights alone."""

from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np
import torch
from torch import nn

from graybox.envs.spec import EnvSpec
from graybox.errors import one_of
from graybox.oracles.actor_network import Weights, build_actor
from graybox.oracles.actor_spec import ActorSpec
from graybox.play.policy import Decisions, Policy, decisions_from
from graybox.spaces.actions import ScoreKind
from graybox.spaces.arrays import Array, Generators, Legal
from graybox.views.view import View

Build = Callable[[Weights, ActorSpec, tuple[int, ...]], nn.Module]

_Q_EXPLORATION = 0.05
_FORBIDDEN = -1e8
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

    def __init__(
        self,
        env: EnvSpec,
        view: View,
        spec: ActorSpec,
        weights: Weights,
        build: Build = build_actor,
    ) -> None:
        self.env, self.view, self._spec = env, view, spec
        self.score_kind = _SCORE_KINDS.get(spec.output, "actions")
        self._actor = build(weights, spec, view.shape)
        self.portable = not spec.modules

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
        scores = self._per_option(outputs)
        legal = legal if self._spec.obeys_masks else None
        best = space.best(scores, legal)
        if self.score_kind == "probabilities":
            scores = space.activate(
                scores if legal is None else np.where(legal, scores, _FORBIDDEN)
            )
        elif self.score_kind == "choice":
            scores = space.scores_of(best)
        if self.mode == "greedy":
            return Decisions(best, scores)
        chances = scores
        if self.score_kind != "probabilities":
            uniform = space.activate(np.zeros(scores.shape))
            chances = (1 - _Q_EXPLORATION) * space.scores_of(best).astype(
                float
            ) + _Q_EXPLORATION * uniform
        return Decisions(space.draw(chances, rngs, legal), scores)

    def _per_option(self, outputs: Array) -> Array:
        rows, count = len(outputs), self.env.action_space.size
        if 2 * outputs.shape[1] == count:
            # A switch has one logit, for being on.
            return np.stack([np.zeros_like(outputs), outputs], axis=2).reshape(rows, count)
        # QR-DQN has a row of quantiles for each action, and acts on their mean.
        means: Array = outputs.reshape(rows, -1, count).mean(axis=1)
        return means

    def _controls(self, outputs: Array) -> Array:
        if clip := self._spec.clip_mean:
            outputs = outputs.clip(-clip, clip)
        if self._spec.output == "clipped":
            return outputs
        return self.env.action_space.stretch(np.tanh(outputs))
