"""Wrappers that play as those of the RL Zoo and of older Gym versions do, without needing them."""

from collections import deque
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from graybox.envs.gym_ids import unversioned
from graybox.spaces.arrays import Array

_Env = gym.Env[Any, Any]
_Wrapper = gym.Wrapper[Any, Any, Any, Any]
_Outcome = tuple[Any, Any, bool, bool, dict[str, Any]]

_VELOCITIES = {
    "CartPole": [1, 3],
    "MountainCar": [1],
    "MountainCarContinuous": [1],
    "Pendulum": [2],
    "LunarLander": [2, 3, 5],
    "LunarLanderContinuous": [2, 3, 5],
}


class _Stateful(_Wrapper):
    """This wrapper has a memory, which it clears when a game starts."""

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self._forget()
        observation, info = self.env.reset(seed=seed, options=options)
        return self._show(observation), info

    def _forget(self) -> None:
        raise NotImplementedError

    def _show(self, observation: Any) -> Any:
        return observation


class UnshiftedActions(_Wrapper):
    """SB3 ignores the `start` of an action space, and passes on an index that counts from 0."""

    def __init__(self, env: _Env) -> None:
        super().__init__(env)
        if isinstance(actions := env.action_space, spaces.Discrete):
            self.action_space = spaces.Discrete(actions.n)
        elif isinstance(actions, spaces.MultiDiscrete):
            self.action_space = spaces.MultiDiscrete(actions.nvec)
        else:
            raise TypeError(f"{actions} has no start")


class ClipAction(gym.ActionWrapper[Any, Any, Any]):
    """Gymnasium's version takes the bounds off the space, and a policy needs them."""

    def __init__(self, env: _Env) -> None:
        super().__init__(env)
        self._bounds = _box(env.action_space)

    def action(self, action: Array) -> Any:
        return np.clip(action, self._bounds.low, self._bounds.high)


class FrameSkip(_Wrapper):
    def __init__(self, env: _Env, skip: int = 4) -> None:
        super().__init__(env)
        self._skip = _count(skip)

    def step(self, action: Any) -> _Outcome:
        total = 0.0
        for _ in range(self._skip):
            observation, reward, terminated, truncated, info = self.env.step(action)
            total += float(reward)
            if terminated or truncated:
                break
        return observation, total, terminated, truncated, info


class ActionRepeat(FrameSkip):
    def __init__(self, env: _Env, amount: int = 1) -> None:
        super().__init__(env, amount)


class TruncatedOnSuccess(_Stateful):
    """The game ends after `n_successes` successful steps in a row."""

    def __init__(self, env: _Env, reward_offset: float = 0.0, n_successes: int = 1) -> None:
        super().__init__(env)
        self._offset, self._wanted = float(reward_offset), _count(n_successes)

    def _forget(self) -> None:
        self._streak = 0

    def step(self, action: Any) -> _Outcome:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._streak = self._streak + 1 if info.get("is_success") else 0
        truncated = truncated or self._streak >= self._wanted
        return observation, float(reward) + self._offset, terminated, truncated, info


class ActionSmoothing(_Stateful):
    def __init__(self, env: _Env, smoothing_coef: float = 0.0) -> None:
        super().__init__(env)
        _box(env.action_space)
        self._inertia = float(smoothing_coef)

    def _forget(self) -> None:
        self._smoothed: Any = 0.0

    def step(self, action: Array) -> _Outcome:
        self._smoothed = self._inertia * self._smoothed + (1 - self._inertia) * action
        return self.env.step(self._smoothed)


class ActionNoise(_Wrapper):
    """The noise follows the game's seed, so that a game can be played again."""

    def __init__(self, env: _Env, noise_std: float = 0.1) -> None:
        super().__init__(env)
        self._bounds, self._deviation = _box(env.action_space), float(noise_std)
        self._rng = np.random.default_rng()

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._rng = np.random.default_rng([seed, 1])
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Array) -> _Outcome:
        noisy = self._rng.normal(action, self._deviation)
        return self.env.step(np.clip(noisy, self._bounds.low, self._bounds.high))


class DelayedReward(_Stateful):
    def __init__(self, env: _Env, delay: int = 10) -> None:
        super().__init__(env)
        self._delay = _count(delay)

    def _forget(self) -> None:
        self._owed: list[float] = []

    def step(self, action: Any) -> _Outcome:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._owed.append(float(reward))
        paid = 0.0
        if len(self._owed) == self._delay or terminated or truncated:
            paid, self._owed = sum(self._owed), []
        return observation, paid, terminated, truncated, info


class MaskVelocity(gym.ObservationWrapper[Any, Any, Any]):
    def __init__(self, env: _Env) -> None:
        super().__init__(env)
        name = unversioned(env.unwrapped.spec.id) if env.unwrapped.spec else ""
        if name not in _VELOCITIES:
            raise ValueError(f"it knows the velocities of {', '.join(_VELOCITIES)} only")
        self._mask = np.ones_like(_box(env.observation_space).low)
        self._mask[_VELOCITIES[name]] = 0

    def observation(self, observation: Array) -> Any:
        return observation * self._mask


class _Extending(_Stateful):
    """This wrapper replaces a Box, or the "observation" entry of a goal environment's Dict."""

    def __init__(self, env: _Env) -> None:
        super().__init__(env)
        space = env.observation_space
        self._parts = dict(space.spaces) if isinstance(space, spaces.Dict) else None
        self._inner = _box(self._parts["observation"] if self._parts else space)

    def _declare(self, low: list[Any], high: list[Any]) -> None:
        dtype: Any = self._inner.dtype
        box = spaces.Box(np.hstack(low).astype(dtype), np.hstack(high).astype(dtype), dtype=dtype)
        parts = self._parts and list((self._parts | {"observation": box}).items())
        self.observation_space = spaces.Dict(parts) if parts else box

    def _show(self, observation: Any) -> Any:
        if self._parts:
            return {**observation, "observation": self._extended(observation["observation"])}
        return self._extended(observation)

    def _extended(self, observation: Array) -> Array:
        raise NotImplementedError


class PastSteps(_Extending):
    """The agent sees its last observations and then its last actions, with the oldest first."""

    def __init__(self, env: _Env, horizon: int = 2) -> None:
        super().__init__(env)
        self._horizon, self._actions = _count(horizon), _box(env.action_space)
        boxes = [self._inner] * horizon + [self._actions] * horizon
        self._declare([box.low for box in boxes], [box.high for box in boxes])

    def _forget(self) -> None:
        self._seen = deque([np.zeros_like(self._inner.low)] * self._horizon, self._horizon)
        self._done = deque([np.zeros_like(self._actions.low)] * self._horizon, self._horizon)

    def step(self, action: Array) -> _Outcome:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._done.append(np.array(action, self._actions.dtype))
        return self._show(observation), reward, terminated, truncated, info

    def _extended(self, observation: Array) -> Array:
        self._seen.append(np.array(observation, self._inner.dtype))
        return np.concatenate([*self._seen, *self._done])


class TimeFeature(_Extending):
    """The agent also sees the share of the game that is left, or always 1 in `test_mode`."""

    def __init__(self, env: _Env, max_steps: int = 1000, test_mode: bool = False) -> None:
        super().__init__(env)
        self._limit = _count((env.spec and env.spec.max_episode_steps) or max_steps)
        self._is_frozen = test_mode
        self._declare([self._inner.low, 0], [self._inner.high, 1])

    def _forget(self) -> None:
        self._steps = 0

    def step(self, action: Any) -> _Outcome:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._steps += not self._is_frozen
        return self._show(observation), reward, terminated, truncated, info

    def _extended(self, observation: Array) -> Array:
        return np.append(observation, np.array(1 - self._steps / self._limit, self._inner.dtype))


def _box(space: spaces.Space[Any]) -> spaces.Box:
    if not isinstance(space, spaces.Box):
        raise TypeError(f"it needs a Box, not {space}")
    return space


def _count(value: object) -> int:
    if not isinstance(value, int) or value < 1:
        raise ValueError(f"{value!r} is not a whole number above 0")
    return value
