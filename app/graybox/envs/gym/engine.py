"""Any Gymnasium environment with a list of numbers to observe, as an engine."""

from functools import partial
from threading import RLock
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from graybox.envs.engine import Step
from graybox.envs.gym.mujoco_drawing import draw_robot, hush_mujoco, is_robot
from graybox.envs.gym_ids import registration
from graybox.envs.spec import MAX_ACTIONS, MAX_FEATURES, Action, Array, EnvSpec, Image
from graybox.envs.user_builders import find_builder
from graybox.errors import GrayboxError

GymEnv = gym.Env[Any, Any]
Bounds = tuple[tuple[float, float], ...]

MAX_UNLIMITED_STEPS = 10_000
"""Where an environment that declares no time limit is stopped."""

_building = RLock()  # Building imports, and threads that import one package can break each other.


def build_gym_env(env: EnvSpec, *, draws: bool = False) -> GymEnv:
    if env.id is None:
        raise GrayboxError("This comes from logged play, and has no environment. Pass --env ID.")
    with _building:
        built = find_builder(env.builder)(**env.kwargs) if env.builder else _make(env, draws)
    if not isinstance(built, gym.Env):
        raise GrayboxError(
            f"The environment function gave a {type(built).__name__}. "
            "It must build one new gymnasium.Env each time, not a vectorised one."
        )
    return built


def _make(env: EnvSpec, draws: bool) -> GymEnv:
    entry = registration(env.id or "", env.modules)
    make = partial(gym.make, entry, disable_env_checker=True, **env.kwargs)
    is_mujoco = "mujoco" in str(entry.entry_point)
    try:
        if is_mujoco:
            hush_mujoco()
        plain = make()
        can_draw = "rgb_array" in plain.metadata.get("render_modes", ()) and not is_robot(plain)
        return make(render_mode="rgb_array") if draws and can_draw else plain
    except (gym.error.DependencyNotInstalled, ImportError) as error:
        if is_mujoco:
            raise GrayboxError(
                f"{env.id} needs MuJoCo, which is an extra. "
                "Where Graybox is installed, run: pip install 'gymnasium[mujoco]'"
            ) from error
        raise GrayboxError(f"{env.id} needs a package that is missing: {error}") from error
    except (AssertionError, LookupError, TypeError, ValueError, OSError) as error:
        cause = str(error).partition(" was raised from")[0]
        raise GrayboxError(f"{env.id} cannot be built: {cause}. Check --env-kwargs.") from error


def spaces_of(built: GymEnv, name: str) -> tuple[int, int, Bounds]:
    """The number of features, the number of actions or controls, and the controls' bounds."""
    seen, done = built.observation_space, built.action_space
    if isinstance(seen, spaces.Dict) or not seen.is_np_flattenable:
        raise GrayboxError(
            f"{name} has {type(seen).__name__} observations, and a tree reads a list of numbers. "
            "Wrap it in gymnasium.wrappers.FlattenObservation."
        )
    if (features := spaces.flatdim(seen)) > MAX_FEATURES:
        raise GrayboxError(
            f"{name} shows {features:,} numbers a step, over the limit of {MAX_FEATURES:,}. "
            "Graybox reads pixels from Atari games only: give it the state behind the picture."
        )
    if isinstance(done, spaces.Discrete) and done.start == 0 and done.n <= MAX_ACTIONS:
        return features, int(done.n), ()
    if isinstance(done, spaces.Box) and done.is_bounded() and done.low.size <= MAX_ACTIONS:
        bounds = tuple(zip(done.low.ravel().tolist(), done.high.ravel().tolist(), strict=True))
        return features, len(bounds), bounds
    raise GrayboxError(
        f"{name} takes {done} as actions. Wrap it so that it takes a Discrete space from 0 or a "
        f"Box with finite bounds, of up to {MAX_ACTIONS} entries."
    )


class GymEngine:
    """It is never closed: closing one classic-control environment shuts pygame down for all."""

    def __init__(self, env: EnvSpec, *, draws: bool = False) -> None:
        self.env = env
        self.built = built = build_gym_env(env, draws=draws)
        features, actions, bounds = spaces_of(built, env.id or "")
        if (features, actions, bool(bounds)) != (
            len(env.features),
            len(env.actions),
            env.is_continuous,
        ):
            raise GrayboxError(
                f"{env.id} gives {features} numbers a step and has {actions} actions, which are "
                "not this model's. It was made for another environment: make it again."
            )
        self._seen, self._controls = built.observation_space, built.action_space
        self._is_flat = isinstance(self._seen, spaces.Box) and len(self._seen.shape) == 1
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
        if self.env.bounds:
            action = np.array(action, self._controls.dtype).reshape(self._controls.shape or ())
        seen, reward, terminated, truncated, _ = self.built.step(action)
        self._steps += 1
        truncated = bool(truncated) or self._steps >= self.limit
        return self._frame(seen), float(reward), 0, bool(terminated), truncated

    def picture(self, step: Step) -> Image | None:
        if is_robot(self.built):
            return draw_robot(self.built.unwrapped)
        picture = self.built.render() if self.built.render_mode == "rgb_array" else None
        return None if picture is None else np.asarray(picture, np.uint8)

    def _frame(self, seen: Any) -> Array:
        return np.array(seen if self._is_flat else spaces.flatten(self._seen, seen), np.float64)
