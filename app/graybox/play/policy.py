"""The interface that oracles and trees share."""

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

_LOG_OFFSET = 1e-2


@dataclass(frozen=True)
class Decisions:
    actions: Array
    """The actions, as (batch,), or as (batch, controls) if they are continuous."""
    scores: Floats
    """The scores, as (batch, actions). The policy's `score_kind` says what they mean."""


class Policy(ABC):
    env: EnvSpec
    view: View
    mode: str
    """The name of the way in which scores become an action."""
    score_kind: ScoreKind = "probabilities"
    id: str | None = None
    """The content id of its file, if it has one."""
    portable = True
    """Whether a copy of it can play in another process."""

    @abstractmethod
    def decide(self, observations: Array, rngs: Generators) -> Decisions:
        """Choose an action for each observation of (batch, *view.shape).

        Each row draws from its own generator, so that a game does not depend on its batch.
        """

    @property
    def modes(self) -> tuple[str, ...]:
        return (self.mode,)

    @abstractmethod
    def in_mode(self, mode: str) -> Self:
        """Return the same model, choosing its actions in another mode."""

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
        """Act on one observation or a batch, through Stable-Baselines3's interface.

        `deterministic` is ignored, because the policy's mode says how it chooses.
        """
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


def score_gaps(scores: Floats, kind: ScoreKind, baseline: Callable[..., Floats]) -> Floats:
    """Return how far the best score of each row leads a baseline, as (batch,).

    `baseline` reduces each row of scores to one, as `np.min` does.
    """
    if kind == "probabilities":
        scores = np.log(scores + _LOG_OFFSET)
    gaps: Floats = (scores.max(axis=1) - baseline(scores, axis=1)).astype(np.float64)
    return gaps
