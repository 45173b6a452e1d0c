"""Arranging the observation of a view as the arrays that an agent was trained on."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
from gymnasium import spaces

from graybox.oracles.actor_spec import AgentInput
from graybox.spaces.arrays import Array
from graybox.spaces.parts import parts_of, unflatten

Space = spaces.Space[Any]


def by_key(value: Any) -> dict[str, Any]:
    """Return the entries of a Dict space or of its observation. Anything else has the key ""."""
    return dict(value.items()) if isinstance(value, dict | spaces.Dict) else {"": value}


def whole_view(shape: tuple[int, ...]) -> AgentInput:
    """Return the input that is a view's observation as it is."""
    return AgentInput("", 0, shape, is_image=len(shape) == 3)


def is_whole_view(inputs: Sequence[AgentInput], shape: tuple[int, ...]) -> bool:
    own, *others = inputs
    in_order = np.arange(prod(shape)).reshape(shape)
    is_scaled_alike = own.is_image == whole_view(shape).is_image
    return (
        not (others or own.key)
        and is_scaled_alike
        and np.array_equal(places_of(own, shape), in_order)
    )


def arranged(own: AgentInput, frames: Sequence[Array]) -> Array:
    """Stack and transpose an input's frames, oldest first, as Stable-Baselines3's wrappers do."""
    stacked = np.concatenate(frames, own.stack_axis)
    return np.moveaxis(stacked, -1, 0) if own.transposed else stacked


def places_of(own: AgentInput, view_shape: tuple[int, ...]) -> Array:
    """Return where each number of the input lies in the view's flattened observation."""
    frames = np.arange(prod(view_shape)).reshape(own.frames, -1, *view_shape[1:])
    if frames.ndim == 4 and frames.shape[1:] != own.shape:
        # A view has its planes first, and this picture has its channels last.
        frames = np.moveaxis(frames, 1, -1)
    runs = frames.reshape(own.frames, -1)[:, own.at : own.at + prod(own.shape)]
    return arranged(own, list(runs.reshape(own.frames, *own.shape)))


def agent_format(
    space: Space, inputs: Sequence[AgentInput], view_shape: tuple[int, ...]
) -> Callable[[Array], Any]:
    """Return a function from a batch of a view's observations to a batch of the agent's space."""
    places, own_spaces = {own.key: places_of(own, view_shape) for own in inputs}, by_key(space)

    def entry(key: str, observations: Array) -> Array:
        values = observations.reshape(len(observations), -1)[:, places[key]]
        if (parts := parts_of(own_spaces[key]))[0].counts:
            [values] = unflatten(parts, values)
        return values.astype(own_spaces[key].dtype if values.dtype.kind != "f" else np.float32)

    if isinstance(space, spaces.Dict):
        return lambda observations: {key: entry(key, observations) for key in places}
    return lambda observations: entry("", observations)
