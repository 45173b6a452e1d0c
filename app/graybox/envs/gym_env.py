"""The engine and a view, as a Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numpy as np

from graybox.envs.engine import Engine, Image, Step
from graybox.envs.spec import EnvSpec
from graybox.envs.views import View


class ViewedEnv(gym.Env[Image, np.int64]):
    """Whole games with raw rewards, whose observations are what a model with this view sees."""

    def __init__(self, env: EnvSpec, view: View) -> None:
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": 15}
        self.render_mode = "rgb_array"
        self.observation_space = gym.spaces.Box(0, 255, view.shape, np.uint8)
        self.action_space = gym.spaces.Discrete(len(env.actions))
        self._engine = Engine(env)
        self._view = view
        self._observe = view.start()
        self._frame: Image | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Image, dict[str, Any]]:
        """`options["scramble"]` random moves are made before the first observation."""
        super().reset(seed=seed)
        self._observe = self._view.start()
        return self._see(self._engine.reset(seed, (options or {}).get("scramble", 0)))

    def step(self, action: np.int64) -> tuple[Image, float, bool, bool, dict[str, Any]]:
        step = self._engine.step(int(action))
        observation, info = self._see(step)
        return observation, step.reward, step.terminated, step.truncated, info

    def render(self) -> Any:
        return self._frame

    def _see(self, step: Step) -> tuple[Image, dict[str, Any]]:
        self._frame = step.frame
        return self._observe(step.frame), {"lives": step.lives}
