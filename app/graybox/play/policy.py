"""The one protocol that oracles and trees both meet."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.spaces.actions import ActionSpace, ScoreKind
from graybox.spaces.arrays import Array, Floats, Generators
from graybox.views.view import View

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


def decisions_from(actions: Array, space: ActionSpace) -> Decisions:
    """Return the decisions of a policy that has only its actions to show."""
    return Decisions(space.clip(actions), space.scores_of(actions))


def score_gaps(scores: Floats, kind: ScoreKind, rival: Callable[..., Floats]) -> Floats:
    """(batch,): how far the best score leads the `rival` one, such as `np.min`."""
    if kind == "probabilities":
        scores = np.log(scores + _NEGLIGIBLE)
    gaps: Floats = (scores.max(axis=1) - rival(scores, axis=1)).astype(np.float64)
    return gaps
