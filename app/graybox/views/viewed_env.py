"""A Gymnasium environment that is made of an engine and a view."""

from typing import Any

import gymnasium as gym
import numpy as np

from graybox.envs.engine import Step
from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Action, Array
from graybox.views.view import View


class ViewedEnv(gym.Env[Array, Any]):
    """This environment plays whole games with raw rewards, and observes them through a view."""

    def __init__(
        self, env: EnvSpec, view: View, *, draws: bool = False, from_zero: bool = False
    ) -> None:
        """It takes the environment's own actions, unless they are to count `from_zero`."""
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": 15}
        self.render_mode = "rgb_array" if draws else None
        self.observation_space, self.action_space = (
            view.to_gym(),
            env.action_space.to_gym(from_zero=from_zero),
        )
        self._from_zero = from_zero
        self._engine, self._actions = env.make_engine(draws=draws), env.action_space
        self._view = view
        self._observe = view.start()
        self._step: Step | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start a game. On Atari, `options["scramble"]` random moves are made first."""
        super().reset(seed=seed)
        self._observe = self._view.start()
        return self._observe_step(
            self._engine.reset(seed, (options or {}).get("scramble", 0)), None
        )

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        move = self._actions.single(action if self._from_zero else self._actions.from_env(action))
        step = self._engine.step(move)
        observation, info = self._observe_step(step, move)
        return observation, step.reward, step.terminated, step.truncated, info

    def action_masks(self) -> Array:
        """Return which actions are legal now, as sb3-contrib asks it."""
        legal = self._step.legal if self._step else None
        return np.ones(self._actions.size, bool) if legal is None else legal

    def render(self) -> Any:
        return self._step and self._engine.picture(self._step)

    def _observe_step(self, step: Step, action: Action | None) -> tuple[Array, dict[str, Any]]:
        self._step = step
        masks = {} if step.legal is None else {"action_mask": step.legal}
        return self._observe(step.frame, action), {"lives": step.lives, **masks}
