"""The interface that oracles and trees share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graybox.envs.spec import EnvSpec
from graybox.play.given_observations import given_mask, one_frame, seen_by
from graybox.spaces.actions import ActionSpace, ScoreKind
from graybox.spaces.arrays import Action, Array, Floats, Generators, Legal
from graybox.views.view import View

_LOG_OFFSET = 1e-2


@dataclass(frozen=True)
class Decisions:
    actions: Array
    """The actions, as (batch,), or as (batch, controls) if they are continuous."""
    scores: Floats
    """The scores, as (batch, actions). The policy's `score_kind` says what they mean."""

    def path_ends(self) -> Array:
        """Return the node at which each row's path ends, as (batch,). It is 0 for an oracle."""
        return np.zeros(len(self.actions), np.int8)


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
    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        """Choose an action for each observation of (batch, *view.shape).

        Each row draws from its own generator, so that a game does not depend on its batch.
        `legal` holds each row's mask. Only an oracle that never knew of masks may ignore it.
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

    @property
    def best_mode(self) -> str:
        """The mode that is closest to its own, and in which nothing is drawn at random."""
        return self.modes[0]

    def predict(
        self,
        observation: Any,
        state: None = None,
        episode_start: NDArray[np.bool_] | None = None,
        deterministic: bool | None = None,
        action_masks: Any = None,
    ) -> tuple[Array, None]:
        """Act on one observation or a batch, through Stable-Baselines3's interface.

        It takes what `graybox.make_env(model)` gives. A model with no memory and no statistics
        also takes the environment's own observation. With `deterministic=True` it takes its best
        action, and otherwise its mode decides.
        """
        batch, rows = seen_by(self.env, self.view, observation)
        legal = given_mask(self.env, action_masks, len(batch))
        policy = self.in_mode(self.best_mode) if deterministic else self
        actions = policy.decide(batch, [np.random.default_rng()] * len(batch), legal).actions
        own: Array = self.env.action_space.to_env(actions)
        return own.reshape(rows + own.shape[1:]), None

    def player(self, seed: int | None = None) -> "GamePlayer":
        """Return a function from the environment's own observations of one game to actions."""
        return GamePlayer(self, seed)


class GamePlayer:
    """A player applies a model's statistics and memory by itself. Each game needs a new one."""

    def __init__(self, policy: Policy, seed: int | None) -> None:
        self._policy, self._observe = policy, policy.view.start()
        self._rng = np.random.default_rng(seed)
        self._env = policy.env.with_parts()
        self._last: Action | None = None

    def __call__(self, observation: Any, action_masks: Any = None) -> Any:
        env, space = self._env, self._env.action_space
        seen = self._observe(one_frame(env, observation), self._last)
        decisions = self._policy.decide(seen[None], [self._rng], given_mask(env, action_masks, 1))
        [self._last] = space.unbatch(decisions.actions)
        return space.to_env(self._last)


def decisions_of(policy: Policy, observations: Array, legal: Legal = None) -> Decisions:
    """Ask a policy about a batch outside any game. What it draws is the same at every call."""
    return policy.decide(observations, [np.random.default_rng(0)] * len(observations), legal)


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
