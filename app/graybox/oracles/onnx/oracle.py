"""An ONNX policy, as an oracle."""

from copy import copy
from math import prod
from typing import Self

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, one_of
from graybox.oracles.onnx.graph import Graph
from graybox.oracles.onnx.wiring import Meaning, Wiring
from graybox.play.policy import Decisions, Policy, decisions_from
from graybox.spaces.actions import ScoreKind
from graybox.spaces.arrays import Array, Generators, Legal
from graybox.views.view import View

_SCORE_KINDS: dict[Meaning, ScoreKind] = {
    "logits": "probabilities",
    "probabilities": "probabilities",
    "switch-logits": "probabilities",
    "switch-probabilities": "probabilities",
    "q-values": "q-values",
}
_LOWEST = -1e30
"""This stands for the minus infinity by which a graph rules an action out."""


class OnnxOracle(Policy):
    """In mode `greedy` it takes its best legal action, and in mode `sampled` it draws one."""

    mode = "greedy"

    def __init__(self, env: EnvSpec, view: View, graph: Graph, wiring: Wiring) -> None:
        self.env, self.view, self._graph, self._wiring = env, view, graph, wiring
        self.score_kind = _SCORE_KINDS.get(wiring.meaning, env.action_space.plain_scores)

    @property
    def modes(self) -> tuple[str, ...]:
        return ("greedy", "sampled") if self.score_kind == "probabilities" else ("greedy",)

    def in_mode(self, mode: str) -> Self:
        changed = copy(self)
        changed.mode = one_of(mode, self.modes, "mode for this oracle")
        return changed

    def check_wiring(self) -> None:
        """Raise LookupError or ValueError unless the wiring is of this graph and these spaces."""
        space, wiring = self.env.action_space, self._wiring
        blank = np.zeros((1, *self.view.shape))
        [given] = wiring.inputs.run(self._graph, [wiring.output], blank, None)
        is_scored = wiring.meaning in _SCORE_KINDS
        wanted = space.size if is_scored else prod(space.shape)
        sets_controls = wiring.meaning.endswith("controls")
        if self._for_each_option(given).size != wanted or sets_controls == bool(space.groups):
            raise ValueError("the output is not of this environment")

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        space, wiring = self.env.action_space, self._wiring
        [given] = wiring.inputs.run(self._graph, [wiring.output], observations, legal)
        numbers = given.astype(np.float64)
        if not (numbers < np.inf).all():
            raise self._fault("NaN or infinity", "Check that its training did not diverge.")
        if wiring.meaning not in _SCORE_KINDS:
            return decisions_from(self._actions(numbers), space)
        numbers = self._for_each_option(numbers.clip(_LOWEST))
        scores = self._scores(numbers, legal)
        if self.mode == "sampled":
            return Decisions(space.draw(scores, rngs, legal), scores)
        return Decisions(space.best(numbers, legal), scores)

    def _for_each_option(self, numbers: Array) -> Array:
        if not self._wiring.meaning.startswith("switch"):
            return numbers
        off = 1 - numbers if self._wiring.meaning.endswith("probabilities") else 0 * numbers
        return np.stack([off, numbers], axis=-1).reshape(len(numbers), -1)

    def _scores(self, numbers: Array, legal: Legal) -> Array:
        space, meaning = self.env.action_space, self._wiring.meaning
        if meaning.endswith("logits"):
            return space.activate(numbers if legal is None else np.where(legal, numbers, _LOWEST))
        if meaning.endswith("probabilities") and not 0 <= numbers.min() <= numbers.max() < 1.001:
            raise self._fault("numbers that are no probabilities", "Give that output another name.")
        return space.among_legal(numbers, self.score_kind, legal)

    def _actions(self, numbers: Array) -> Array:
        space, meaning = self.env.action_space, self._wiring.meaning
        numbers = numbers.reshape(len(numbers), *space.shape)
        if meaning == "unit-controls":
            return space.stretch(numbers)
        actions = space.parse(numbers if meaning == "index" else space.from_env(numbers))
        if actions is None:
            raise self._fault(
                f"numbers from {numbers.min():g} to {numbers.max():g}",
                f"An action of {self.env.id} is {space.describe_answer()}. Check --env.",
            )
        return actions

    def _fault(self, what: str, remedy: str) -> GrayboxError:
        return GrayboxError(f"The ONNX policy gave {what} in `{self._wiring.output}`. {remedy}")
