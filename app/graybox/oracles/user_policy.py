"""A user's own object or function, as an oracle."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import Parameter, signature
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from graybox.envs.gym.spec import GymSpec
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, one_of
from graybox.oracles.actor_inputs import Space, places_of
from graybox.oracles.actor_spec import AgentInput
from graybox.play.policy import Decisions, Policy, decisions_from
from graybox.spaces.arrays import Array, Generators, Legal
from graybox.spaces.parts import parts_of, unflatten
from graybox.views.named_views import plain_view

_MASKS = "action_masks"


class UserPolicy(Policy):
    """A user policy gives an agent or a function the environment's own observations.

    The agent is asked about many games in turn, so it must not remember earlier observations.
    """

    mode = "greedy"
    portable = False

    def __init__(self, agent: Any, env: EnvSpec) -> None:
        self.env, self.view = env, plain_view(env)
        self.score_kind = env.action_space.plain_scores
        self._ask, parameters = _asking(agent)
        self._takes_masks = _MASKS in parameters and env.masked
        if (
            _MASKS in parameters
            and not env.masked
            and parameters[_MASKS].default is Parameter.empty
        ):
            raise GrayboxError(
                f"Your policy takes `{_MASKS}`, and {env.id} has neither `{_MASKS}()` nor "
                '`info["action_mask"]`. Add one of them, or give that argument a default.'
            )
        self._as_own = _own_observations(env, self.view.shape)

    def in_mode(self, mode: str) -> Self:
        one_of(mode, [self.mode], "mode for your own policy")
        return self

    def decide(self, observations: Array, rngs: Generators, legal: Legal = None) -> Decisions:
        inputs, space = list(map(self._as_own, observations)), self.env.action_space
        if self._takes_masks:
            masks = np.ones((len(inputs), space.size), bool) if legal is None else legal.copy()
            answers = [self._ask(own, action_masks=masks[row]) for row, own in enumerate(inputs)]
        else:
            answers = list(map(self._ask, inputs))
        actions = self._parsed(answers)
        if actions is None:
            wrong = next((own for own in answers if self._parsed([own]) is None), answers[0])
            raise GrayboxError(
                f"Your policy's answers include no action of {self.env.id}; the first was "
                f"{wrong!r}. For one observation it must return {space.describe_answer()}."
            )
        return decisions_from(actions, space)

    def _parsed(self, answers: list[Any]) -> Array | None:
        space = self.env.action_space
        with suppress(TypeError, ValueError):
            numbers = np.array(answers, np.float64).reshape(len(answers), *space.shape)
            return space.parse(space.from_env(numbers))
        return None


def _own_observations(env: EnvSpec, view_shape: tuple[int, ...]) -> Callable[[Array], Any]:
    """Return a function from an observation of the plain view to the environment's own."""
    if not isinstance(env, GymSpec):
        return lambda planes: planes.transpose(1, 2, 0)
    space = env.build().observation_space
    if env.frame_is_picture:
        places = places_of(AgentInput("", 0, space.shape or ()), view_shape)
        return lambda planes: planes.ravel()[places]
    if isinstance(space, spaces.Box):
        return lambda frame: frame.reshape(space.shape).astype(space.dtype)
    parts = parts_of(space)
    return lambda frame: _assembled(space, iter(unflatten(parts, frame)))


def _assembled(space: Space, values: Iterator[Array]) -> Any:
    """Put the values of the parts back together. A frame holds no text, so that comes empty."""
    if isinstance(space, spaces.Dict):
        return {key: _assembled(own, values) for key, own in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_assembled(own, values) for own in space)
    if not parts_of(space, ("",)):
        return ""
    return (
        int(next(values))
        if isinstance(space, spaces.Discrete)
        else next(values).astype(space.dtype)
    )


def _asking(agent: Any) -> tuple[Callable[..., Any], dict[str, Parameter]]:
    """Return the function that gives the agent's action, and the parameters that it takes."""
    function = getattr(agent, "predict", agent)
    if not callable(function):
        raise GrayboxError(
            f"A {type(agent).__name__} cannot play. Give a model, a reference, an object with "
            "`predict`, or a function from an observation to an action."
        )
    parameters: dict[str, Parameter] = {}
    with suppress(ValueError):  # A built-in function may have no signature.
        parameters = dict(signature(function).parameters)
    if function is agent:
        return function, parameters
    options = {"deterministic": True} if "deterministic" in parameters else {}

    def predict(observation: Any, **masks: Array) -> Any:
        answer = function(observation, **options, **masks)
        has_state = isinstance(answer, tuple) and len(answer) == 2 and not np.isscalar(answer[1])
        return answer[0] if has_state else answer

    return predict, parameters
