"""The engine for any Gymnasium environment that is observed as a list of numbers."""

from threading import Lock
from typing import Any

import numpy as np
from gymnasium import spaces

from graybox.envs.engine import Step
from graybox.envs.gym.building import GymEnv
from graybox.envs.gym.mujoco_drawing import draw_robot, is_robot
from graybox.spaces.arrays import Action, Array, Image

MAX_UNLIMITED_STEPS = 10_000
"""An environment that declares no time limit is stopped after this many steps."""


_draw_lock = Lock()  # pygame is not made for threads.


class GymEngine:
    """This engine steps a built Gymnasium environment, and never closes it.

    Closing one classic-control environment would shut pygame down for all of them.
    """

    def __init__(self, built: GymEnv) -> None:
        self.built = built
        self._observation_space, self._action_space = built.observation_space, built.action_space
        self._is_flat = (
            isinstance(self._observation_space, spaces.Box)
            and len(self._observation_space.shape) == 1
        )
        self._takes_arrays = isinstance(self._action_space, spaces.Box)
        self.limit = (built.spec and built.spec.max_episode_steps) or MAX_UNLIMITED_STEPS
        self._steps = 0

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        """Start a game. Nothing is scrambled, as these environments vary their own starts."""
        self._steps = 0
        return Step(self._frame(self.built.reset(seed=seed)[0]), 0.0, 0, False, False)

    def step(self, action: Action) -> Step:
        return Step(*self.advance(action))

    def advance(self, action: Action) -> tuple[Array, float, int, bool, bool]:
        """Step, and return the fields of a `Step`, for loops that cannot afford the object."""
        if self._takes_arrays:
            action = np.array(action, self._action_space.dtype).reshape(
                self._action_space.shape or ()
            )
        observation, reward, terminated, truncated, _ = self.built.step(action)
        self._steps += 1
        truncated = bool(truncated) or self._steps >= self.limit
        return self._frame(observation), float(reward), 0, bool(terminated), truncated

    def picture(self, step: Step) -> Image | None:
        with _draw_lock:
            if is_robot(self.built):
                return draw_robot(self.built.unwrapped)
            picture = self.built.render() if self.built.render_mode == "rgb_array" else None
        return None if picture is None else np.asarray(picture, np.uint8)

    def _frame(self, observation: Any) -> Array:
        return np.array(
            observation if self._is_flat else spaces.flatten(self._observation_space, observation),
            np.float64,
        )
