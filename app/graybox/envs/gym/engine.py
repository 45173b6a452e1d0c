"""The engine for any Gymnasium environment but an Atari game."""

from collections.abc import Callable
from functools import partial
from math import isfinite
from threading import Lock
from typing import Any

import numpy as np
from gymnasium import spaces

from graybox.envs.engine import Step
from graybox.envs.gym.faults import OLD_INTERFACE, EnvFaultError, cause_of
from graybox.envs.gym.mujoco_drawing import draw_robot, is_robot
from graybox.envs.gym.reading_spaces import GymEnv, action_space, observed_parts, picture_space
from graybox.spaces.arrays import Action, Array, Image, Legal
from graybox.spaces.parts import flatten

MAX_UNLIMITED_STEPS = 10_000
"""An environment that declares no time limit is stopped after this many steps."""

_draw_lock = Lock()  # pygame is not made for threads.


class GymEngine:
    """This engine steps a built Gymnasium environment, checks its answers, and never closes it.

    Closing one classic-control environment would shut pygame down for all of them.
    """

    def __init__(self, built: GymEnv, name: str, *, masked: bool = False) -> None:
        self.built, self._name, self._masked = built, name, masked
        self.actions = action_space(built.action_space, name)
        self._box = built.action_space if isinstance(built.action_space, spaces.Box) else None
        self._first_options = np.cumsum([0, *self.actions.groups[:-1]])
        self._picture = picture_space(built.observation_space)
        self._frame_of: Callable[[Any], Array]
        if self._picture:
            self.shape, self._frame_of = self._picture.shape, self._picture.frame_of
        else:
            parts = observed_parts(built.observation_space, name)
            self.shape, self._frame_of = (
                (sum(part.size for part in parts),),
                partial(flatten, parts),
            )
            if (parts[0].path, parts[0].shape, parts[0].counts) == ((), self.shape, ()):
                self._frame_of = partial(np.array, dtype=np.float64)
        self.limit = (built.spec and built.spec.max_episode_steps) or MAX_UNLIMITED_STEPS
        self._steps = 0
        self._seed: int | None = None
        self._info: Any = {}

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        """Start a game. Nothing is scrambled, as these environments vary their own starts."""
        self._steps, self._seed = 0, seed
        try:
            answer: Any = self.built.reset(seed=seed)
        except Exception as error:
            raise self._fault(cause_of(error)) from error
        if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
            raise self._fault(OLD_INTERFACE)
        self._info = answer[1]
        return Step(self._frame(answer[0]), 0.0, 0, False, False, self._legal(over=False))

    def step(self, action: Action) -> Step:
        return Step(*self.advance(action))

    def advance(self, action: Action) -> tuple[Array, float, int, bool, bool, Legal, Any]:
        """Step, and return the fields of a `Step`, for loops that cannot afford the object."""
        if (box := self._box) is None:
            action = self.actions.to_env(action)
        else:
            action = np.array(action, box.dtype).reshape(box.shape)
        self._steps += 1
        try:
            observation, points, terminated, truncated, self._info = self.built.step(action)
            terminated, truncated = bool(terminated), bool(truncated) or self._steps >= self.limit
        except Exception as error:
            raise self._fault(cause_of(error)) from error
        frame, legal = self._frame(observation), self._legal(over=terminated or truncated)
        return frame, self._reward(points), 0, terminated, truncated, legal, self._info

    def offers_masks(self) -> bool:
        """Start a game, and tell whether it comes with a mask that fits its actions."""
        if not self.actions.groups:
            return False
        self.reset(0)
        mask = self._mask()
        return mask is not None and mask.size == self.actions.size

    def picture(self, step: Step) -> Image | None:
        if self._picture:
            return _as_colours(step.frame)
        with _draw_lock:
            if is_robot(self.built):
                return draw_robot(self.built.unwrapped)
            try:
                picture = self.built.render() if self.built.render_mode == "rgb_array" else None
            except Exception as error:
                raise self._fault(f"while drawing, {cause_of(error)}") from error
        return None if picture is None else np.asarray(picture, np.uint8)

    def _frame(self, observation: Any) -> Array:
        try:
            frame = self._frame_of(observation)
        except (LookupError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise self._fault(f"its observation does not fit its space: {cause}") from error
        if frame.shape != self.shape:
            raise self._fault(f"its observation has the shape {frame.shape}, not {self.shape}")
        if not (self._picture or np.isfinite(frame).all()):
            place = int(np.isfinite(frame).argmin())
            raise self._fault(f"number {place} of its observation is {_spelt(frame[place])}")
        return frame

    def _reward(self, points: Any) -> float:
        try:
            reward = points if type(points) is float else float(np.asarray(points).item())
        except (TypeError, ValueError) as error:
            raise self._fault(f"its reward is {points!r}, and not one number") from error
        if not isfinite(reward):
            raise self._fault(f"its reward is {_spelt(reward)}")
        return reward

    def _mask(self) -> Array | None:
        try:
            if self.built.has_wrapper_attr("action_masks"):
                own = self.built.get_wrapper_attr("action_masks")
                mask = own() if callable(own) else own
            else:
                mask = self._info.get("action_mask")
            if mask is None:
                return None
            # A space of several choices may give one mask for each.
            each = [mask] if isinstance(mask, np.ndarray) else mask
            return np.concatenate(each, axis=None).astype(bool)
        except Exception as error:
            raise self._fault(f"when asked for its mask, {cause_of(error)}") from error

    def _legal(self, *, over: bool) -> Legal:
        if not self._masked:
            return None
        size = self.actions.size
        if over:
            return np.ones(size, bool)
        if (mask := self._mask()) is None or mask.shape != (size,):
            found = "no mask" if mask is None else f"a mask of {mask.size}"
            raise self._fault(f"it gave {found} for its {size} options")
        if not np.logical_or.reduceat(mask, self._first_options).all():
            raise self._fault("its mask allows no action, although the game goes on")
        return mask

    def _fault(self, cause: str) -> EnvFaultError:
        return EnvFaultError.of(self._name, self._steps, self._seed, cause)


def _spelt(number: float) -> str:
    return "NaN" if np.isnan(number) else "infinite"


def _as_colours(frame: Image) -> Image:
    """Show a gray picture in gray, and a stack of pictures by its newest."""
    planes = np.atleast_3d(frame)
    newest = planes[..., -3:] if planes.shape[2] % 3 == 0 else planes[..., [-1] * 3]
    return np.ascontiguousarray(newest)
