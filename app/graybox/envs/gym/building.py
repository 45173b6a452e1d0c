"""Building a Gymnasium environment."""

from functools import partial
from typing import Any

import gymnasium as gym

from graybox.envs.env_packages import import_lock, mend_robotics
from graybox.envs.gym.mujoco_drawing import hush_mujoco, is_robot
from graybox.envs.gym.reading_spaces import GymEnv as GymEnv
from graybox.envs.gym.wrappers import apply_wrappers
from graybox.envs.gym_ids import registration
from graybox.envs.record import WrapperRecord
from graybox.envs.user_builders import find_builder
from graybox.errors import GrayboxError


def build_gym_env(
    env_id: str,
    kwargs: dict[str, Any],
    builder: str | None,
    modules: tuple[str, ...],
    wrappers: tuple[WrapperRecord, ...] = (),
    *,
    draws: bool = False,
) -> GymEnv:
    # Building imports packages.
    with import_lock:
        built = _call(builder, kwargs) if builder else _make(env_id, kwargs, modules, draws)
        return apply_wrappers(built, wrappers)


def _call(builder: str, kwargs: dict[str, Any]) -> GymEnv:
    build = find_builder(builder)
    try:
        built: object = build(**kwargs)
    except GrayboxError:
        raise
    except Exception as error:
        raise GrayboxError(
            f"The environment function raised {type(error).__name__}: {error}. "
            "Check the function, and the arguments that it is given."
        ) from error
    if isinstance(built, gym.Env):
        return built
    if any(kind.__module__ == "gym.core" for kind in type(built).__mro__):
        raise GrayboxError(
            "The environment function gave an environment of the old Gym. Port it to Gymnasium, "
            "or wrap it in Shimmy's GymV21CompatibilityV0."
        )
    raise GrayboxError(
        f"The environment function gave a {type(built).__name__}. "
        "It must build one new gymnasium.Env each time, not a vectorised one."
    )


def _make(env_id: str, kwargs: dict[str, Any], modules: tuple[str, ...], draws: bool) -> GymEnv:
    entry = registration(env_id, modules)
    make = partial(gym.make, entry, disable_env_checker=True, **kwargs)
    is_robotics = str(entry.entry_point).startswith("gymnasium_robotics.")
    is_mujoco = is_robotics or "mujoco" in str(entry.entry_point)
    try:
        if is_mujoco:
            hush_mujoco()
        if is_robotics:
            mend_robotics()
        plain = make()
        needs_open_gl = is_robotics or is_robot(plain)
        can_draw = "rgb_array" in plain.metadata.get("render_modes", ()) and not needs_open_gl
        return make(render_mode="rgb_array") if draws and can_draw else plain
    except (gym.error.DependencyNotInstalled, ImportError) as error:
        if is_mujoco:
            raise GrayboxError(
                f"{env_id} needs MuJoCo, which is an extra. "
                "Where Graybox is installed, run: pip install 'gymnasium[mujoco]'"
            ) from error
        raise GrayboxError(f"{env_id} needs a package that is missing: {error}") from error
    except GrayboxError:
        raise
    except Exception as error:
        cause = str(error).partition(" was raised from")[0].rstrip(".") or type(error).__name__
        raise GrayboxError(
            f"{env_id} cannot be built: {cause}. Check --env-kwargs, and the environment's code."
        ) from error
