"""Reading the spaces of a built Gymnasium environment, with the best names that are known."""

from collections.abc import Iterator
from math import prod
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from graybox.errors import GrayboxError
from graybox.spaces.actions import MAX_ACTIONS, ActionSpace
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.multi_actions import MultiActions
from graybox.spaces.observations import MAX_FRAME, ImageSpace
from graybox.spaces.parts import Part, parts_of
from graybox.spaces.quantities import LARGEST_PLAIN_PART

GymEnv = gym.Env[Any, Any]


def layers_of(built: GymEnv) -> Iterator[GymEnv]:
    """Yield each wrapper, outermost first, and then the environment itself."""
    yield built
    if isinstance(built, gym.Wrapper):
        yield from layers_of(built.env)


def picture_space(space: "spaces.Space[Any]") -> ImageSpace | None:
    """Return the space of a picture of bytes. A small one is read as numbers instead."""
    shape = space.shape or ()
    is_bytes = isinstance(space, spaces.Box) and space.dtype == np.uint8
    if not is_bytes or len(shape) not in (2, 3) or prod(shape) <= LARGEST_PLAIN_PART:
        return None
    # Stable-Baselines3 takes the shortest axis for the channels too.
    if len(shape) == 3 and np.argmin(shape) == 0:
        return ImageSpace(shape[1], shape[2], shape[0], channels_first=True)
    return ImageSpace(shape[0], shape[1], prod(shape[2:]))


def observed_parts(space: "spaces.Space[Any]", name: str) -> tuple[Part, ...]:
    try:
        parts = parts_of(space)
    except (TypeError, ValueError) as error:
        raise GrayboxError(
            f"{name} has {error} observations, and a tree reads a fixed list of numbers. "
            "Wrap it so that it gives Box, Discrete, MultiDiscrete or MultiBinary spaces, alone "
            "or in a Dict or a Tuple."
        ) from error
    if not 0 < (size := sum(part.size for part in parts)) <= MAX_FRAME:
        raise GrayboxError(
            f"{name} shows {size:,} numbers a step, and the limit is 1 to {MAX_FRAME:,}. Wrap it "
            "so that it shows fewer. A picture may be larger, if it comes alone as uint8."
        )
    return parts


def meant_parts(built: GymEnv, name: str) -> tuple[Part, ...]:
    """Return the parts of an observation as they were before any `FlattenObservation`."""
    parts = observed_parts(built.observation_space, name)
    for layer in layers_of(built):
        if layer.observation_space != built.observation_space:
            break
        if isinstance(layer, gym.wrappers.FlattenObservation):
            inner = observed_parts(layer.env.observation_space, name)
            if sum(part.size for part in inner) == parts[0].size:
                return inner
    return parts


def action_space(space: "spaces.Space[Any]", name: str) -> ActionSpace:
    """Return the space under numbered names, or refuse it."""
    is_list = len(space.shape or ()) == 1
    if isinstance(space, spaces.Discrete) and space.n <= MAX_ACTIONS:
        return DiscreteActions.numbered(int(space.n), int(space.start))
    if isinstance(space, spaces.Box) and space.is_bounded() and space.low.size <= MAX_ACTIONS:
        return ContinuousActions.numbered(space.low, space.high)
    if isinstance(space, spaces.MultiDiscrete) and is_list and space.nvec.sum() <= MAX_ACTIONS:
        return MultiActions.numbered(space.nvec.tolist(), space.start.tolist())
    if isinstance(space, spaces.MultiBinary) and is_list and 2 * space.shape[0] <= MAX_ACTIONS:
        return MultiActions.numbered_switches(space.shape[0])
    raise GrayboxError(
        f"{name} takes {space} as actions. Wrap it so that it takes a Discrete space, a flat "
        f"MultiDiscrete or MultiBinary, or a Box with finite bounds, of up to {MAX_ACTIONS} "
        "options or controls in all."
    )
