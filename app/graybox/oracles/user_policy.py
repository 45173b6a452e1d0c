"""A user's own object or function, as an oracle."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import signature
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from graybox.envs.gym.spec import GymSpec
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, one_of
from graybox.play.policy import Decisions, Policy, decisions_from
from graybox.spaces.arrays import Array, Generators, Legal
from graybox.views.named_views import plain_view, wrapper_view


class UserPolicy(Policy):
    """A user policy wraps a user's agent or function, so that it can serve as an oracle.

    The agent is asked about many games in turn, so it must not remember earlier observations.
    """

    mode = "greedy"
    portable = False

    def __init__(self, agent: Any, env: EnvSpec) -> None:
        self.env = env
        self.score_kind = env.action_space.plain_scores
        self._predict = _predict_function(agent)
        self._takes_batches = _is_stable_baselines3(agent)
        normaliser = getattr(agent, "get_vec_normalize_env", lambda: None)()
        self._normalise: Callable[[Any], Any] = (
            normaliser.normalize_obs if normaliser else np.asarray
        )
        shape = getattr(getattr(agent, "observation_space", None), "shape", None)
        self._to_agent_format: Callable[[Array], Any]
        if isinstance(env, GymSpec):
            self.view, space = plain_view(env), env.build().observation_space
            self._to_agent_format = partial(spaces.unflatten, space)
            if self._takes_batches and shape != space.shape:
                raise GrayboxError(
                    f"{env.id} gives observations of shape {space.shape}, but this agent expects "
                    f"{shape}. Pass a function that builds its environment with the same wrappers."
                )
        elif self._takes_batches and shape and shape[1] == shape[2]:
            self.view, self._to_agent_format = wrapper_view(shape[1], shape[0]), np.asarray
        else:
            self.view, self._to_agent_format = (
                plain_view(env),
                lambda planes: planes.transpose(1, 2, 0),
            )

    def in_mode(self, mode: str) -> Self:
        one_of(mode, [self.mode], "mode for your own policy")
        return self

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        inputs = list(map(self._to_agent_format, observations))
        answers = (
            self._predict(self._normalise(np.array(inputs)))
            if self._takes_batches
            else list(map(self._predict, inputs))
        )
        return decisions_from(self._checked_actions(answers, len(inputs)), self.env.action_space)

    def _checked_actions(self, answers: Any, rows: int) -> Array:
        space = self.env.action_space
        with suppress(TypeError, ValueError):
            actions = space.parse(np.array(answers, np.float64).reshape(rows, *space.shape))
            if actions is not None:
                return actions
        raise GrayboxError(
            f"Your policy's answers include no action of {self.env.id}; the first was "
            f"{answers[0]!r}. For one observation it must return {space.describe_answer()}."
        )


def _predict_function(agent: Any) -> Callable[[Any], Any]:
    if hasattr(getattr(agent, "policy", agent), "lstm_actor"):
        raise GrayboxError(
            "This agent is recurrent, and a tree has no memory to copy its state into. "
            "Train one without an LSTM, on stacked observations."
        )
    if not hasattr(agent, "predict"):
        if callable(agent):
            return agent  # type: ignore[no-any-return]
        raise GrayboxError(
            f"A {type(agent).__name__} cannot play. Give a model, a reference, an object with "
            "`predict`, or a function from an observation to an action."
        )
    options = (
        {"deterministic": True} if "deterministic" in signature(agent.predict).parameters else {}
    )

    def predict(observation: Any) -> Any:
        answer = agent.predict(observation, **options)
        has_state = isinstance(answer, tuple) and len(answer) == 2 and not np.isscalar(answer[1])
        return answer[0] if has_state else answer

    return predict


def _is_stable_baselines3(agent: Any) -> bool:
    return any(kind.__module__.startswith("stable_baselines3.") for kind in type(agent).__mro__)
