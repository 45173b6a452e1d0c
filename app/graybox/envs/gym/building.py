"""Building a Gymnasium environment, and reading its spaces."""

from functools import partial
from threading import RLock
from typing import Any

import gymnasium as gym
from gymnasium import spaces

from graybox.envs.gym.mujoco_drawing import hush_mujoco, is_robot
from graybox.envs.gym_ids import registration
from graybox.envs.user_builders import find_builder
from graybox.errors import GrayboxError
from graybox.spaces.actions import MAX_ACTIONS, ActionSpace
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.observations import MAX_FEATURES, FeatureSpace

GymEnv = gym.Env[Any, Any]


# Building imports packages, and threads that import the same one can break each other.
_build_lock = RLock()


def build_gym_env(
    env_id: str,
    kwargs: dict[str, Any],
    builder: str | None,
    modules: tuple[str, ...],
    *,
    draws: bool = False,
) -> GymEnv:
    with _build_lock:
        built = (
            find_builder(builder)(**kwargs) if builder else _make(env_id, kwargs, modules, draws)
        )
    if not isinstance(built, gym.Env):
        raise GrayboxError(
            f"The environment function gave a {type(built).__name__}. "
            "It must build one new gymnasium.Env each time, not a vectorised one."
        )
    return built


def _make(env_id: str, kwargs: dict[str, Any], modules: tuple[str, ...], draws: bool) -> GymEnv:
    entry = registration(env_id, modules)
    make = partial(gym.make, entry, disable_env_checker=True, **kwargs)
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
                f"{env_id} needs MuJoCo, which is an extra. "
                "Where Graybox is installed, run: pip install 'gymnasium[mujoco]'"
            ) from error
        raise GrayboxError(f"{env_id} needs a package that is missing: {error}") from error
    except (AssertionError, LookupError, TypeError, ValueError, OSError) as error:
        cause = str(error).partition(" was raised from")[0]
        raise GrayboxError(f"{env_id} cannot be built: {cause}. Check --env-kwargs.") from error


def spaces_of(built: GymEnv, name: str) -> tuple[FeatureSpace, ActionSpace]:
    """Return the spaces of a built environment, with numbered names."""
    observations, actions = built.observation_space, built.action_space
    if isinstance(observations, spaces.Dict) or not observations.is_np_flattenable:
        raise GrayboxError(
            f"{name} has {type(observations).__name__} observations, and a tree reads a list of "
            "numbers. Wrap it in gymnasium.wrappers.FlattenObservation."
        )
    if (features := spaces.flatdim(observations)) > MAX_FEATURES:
        raise GrayboxError(
            f"{name} shows {features:,} numbers a step, over the limit of {MAX_FEATURES:,}. "
            "Graybox reads pixels from Atari games only: give it the state behind the picture."
        )
    if isinstance(actions, spaces.Discrete) and actions.start == 0 and actions.n <= MAX_ACTIONS:
        return FeatureSpace.numbered(features), DiscreteActions.numbered(int(actions.n))
    if isinstance(actions, spaces.Box) and actions.is_bounded() and actions.low.size <= MAX_ACTIONS:
        return FeatureSpace.numbered(features), ContinuousActions.numbered(
            actions.low, actions.high
        )
    raise GrayboxError(
        f"{name} takes {actions} as actions. Wrap it so that it takes a Discrete space from 0 or a "
        f"Box with finite bounds, of up to {MAX_ACTIONS} entries."
    )
