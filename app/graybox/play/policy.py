"""The one protocol that oracles and trees both meet."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from graybox.envs.spec import Array, EnvSpec
from graybox.errors import GrayboxError
from graybox.views.view import View

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Generators = Sequence[np.random.Generator]
ScoreKind = Literal["probabilities", "q-values", "choice", "actions"]
"""A policy without scores gives 1 for its `choice` and 0 elsewhere, or its continuous `actions`."""

_NEGLIGIBLE = 1e-2


@dataclass(frozen=True)
class Decisions:
    actions: Array
    """(batch,), or (batch, controls) where they are continuous."""
    scores: Floats
    """(batch, actions), of the policy's `score_kind`."""


class Policy(ABC):
    env: EnvSpec
    view: View
    mode: str
    """How scores become an action."""
    score_kind: ScoreKind = "probabilities"
    id: str | None = None
    """The content id of its file, if it has one."""
    portable = True
    """Whether a copy of it can play in another process."""

    @abstractmethod
    def decide(self, observations: Array, rngs: Generators) -> Decisions:
        """Observations are (batch, *view.shape).

        Each row draws from its own generator, so that a game does not depend on its batch.
        """

    @property
    def modes(self) -> tuple[str, ...]:
        return (self.mode,)

    @abstractmethod
    def in_mode(self, mode: str) -> Self:
        """The same model, choosing its actions another way."""

    def with_env(self, env: EnvSpec) -> Self:
        moved = copy(self)
        object.__setattr__(moved, "env", env)
        return moved

    def predict(
        self,
        observation: Array,
        state: None = None,
        episode_start: NDArray[np.bool_] | None = None,
        deterministic: bool = True,
    ) -> tuple[Array, None]:
        """Stable-Baselines3's interface, for one observation or a batch. The mode decides."""
        shape, given = self.view.shape, np.shape(observation)
        if given not in (shape, (*given[:1], *shape)):
            raise GrayboxError(
                f"This model sees observations of shape {shape}, but was given {given}. "
                "Is it for another game or view? `graybox.make_env(model)` gives what it sees."
            )
        batch = np.reshape(observation, (-1, *shape))
        actions = self.decide(batch, [np.random.default_rng()] * len(batch)).actions
        return actions.reshape(given[: -len(shape)] + actions.shape[1:]), None


def decisions_from(actions: Array, env: EnvSpec) -> Decisions:
    """For a policy that has only actions to show."""
    if env.is_continuous:
        clipped = actions.clip(*env.limits)
        return Decisions(clipped, clipped)
    return Decisions(actions, np.eye(len(env.actions), dtype=np.float32)[actions])


def softmax(logits: Floats) -> Floats:
    """Over the last axis."""
    weights: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def score_gaps(scores: Floats, kind: ScoreKind, rival: Callable[..., Floats]) -> Floats:
    """(batch,): how far the best score leads the `rival` one, such as `np.min`."""
    if kind == "probabilities":
        scores = np.log(scores + _NEGLIGIBLE)
    gaps: Floats = (scores.max(axis=1) - rival(scores, axis=1)).astype(np.float64)
    return gaps


def sample_rows(probabilities: Floats, rngs: Generators) -> Ints:
    """One index from each row of (batch, choices)."""
    draws = np.array([rng.random() for rng in rngs])
    passed: Ints = (probabilities.cumsum(axis=1)[:, :-1] <= draws[:, None]).sum(axis=1)
    return passed
