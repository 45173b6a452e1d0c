"""Any Gymnasium environment with a list of numbers to observe, as an engine."""

from threading import Lock
from typing import Any

import numpy as np
from gymnasium import spaces

from graybox.envs.engine import Step
from graybox.envs.gym.building import GymEnv
from graybox.envs.gym.mujoco_drawing import draw_robot, is_robot
from graybox.spaces.arrays import Action, Array, Image

MAX_UNLIMITED_STEPS = 10_000
"""Where an environment that declares no time limit is stopped."""


_drawing = Lock()  # pygame is not made for threads.


class GymEngine:
    """It is never closed: closing one classic-control environment shuts pygame down for all."""

    def __init__(self, built: GymEnv) -> None:
        self.built = built
        self._seen, self._controls = built.observation_space, built.action_space
        self._is_flat = isinstance(self._seen, spaces.Box) and len(self._seen.shape) == 1
        self._takes_arrays = isinstance(self._controls, spaces.Box)
        self.limit = (built.spec and built.spec.max_episode_steps) or MAX_UNLIMITED_STEPS
        self._steps = 0

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        """These environments start in many ways by themselves, so nothing is scrambled."""
        self._steps = 0
        return Step(self._frame(self.built.reset(seed=seed)[0]), 0.0, 0, False, False)

    def step(self, action: Action) -> Step:
        return Step(*self.advance(action))

    def advance(self, action: Action) -> tuple[Array, float, int, bool, bool]:
        """The fields of a `Step`, for loops that cannot afford the object."""
        if self._takes_arrays:
            action = np.array(action, self._controls.dtype).reshape(self._controls.shape or ())
        seen, reward, terminated, truncated, _ = self.built.step(action)
        self._steps += 1
        truncated = bool(truncated) or self._steps >= self.limit
        return self._frame(seen), float(reward), 0, bool(terminated), truncated

    def picture(self, step: Step) -> Image | None:
        with _drawing:
            if is_robot(self.built):
                return draw_robot(self.built.unwrapped)
            picture = self.built.render() if self.built.render_mode == "rgb_array" else None
        return None if picture is None else np.asarray(picture, np.uint8)

    def _frame(self, seen: Any) -> Array:
        return np.array(seen if self._is_flat else spaces.flatten(self._seen, seen), np.float64)
