"""Finding an id in Gymnasium's registry."""

import ale_py
import gymnasium as gym
from gymnasium.envs.registration import EnvSpec as Registration

from graybox.envs.env_packages import import_env_package, is_installed, package_of
from graybox.errors import GrayboxError, did_you_mean

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)

SWING_UP = "Graybox/CartPoleSwingUp-v0"
if SWING_UP not in gym.registry:
    gym.register(
        SWING_UP, "graybox.envs.gym.swing_up:SwingUp", reward_threshold=800, max_episode_steps=1_000
    )
BATTERY = "Graybox/Battery-v0"
if BATTERY not in gym.registry:
    gym.register(BATTERY, "graybox.envs.gym.battery:Battery", max_episode_steps=96)

_ATARI = "ale_py.env:AtariEnv"
# These namespaces reuse old names: phys2d/Pendulum-v0 is not the retired Pendulum-v0.
_LOOKALIKES = ("phys2d/", "tabular/")
# These kept their observations up to -v4, and lost some in -v5.
_SAME_OBSERVATIONS = {"Humanoid": "Humanoid-v4", "HumanoidStandup": "HumanoidStandup-v4"}


def unversioned(env_id: str) -> str:
    return env_id.rpartition("-v")[0] or env_id


def short_id(env_id: str) -> str:
    return env_id.rpartition("/")[2]


def find_registration(env_id: str) -> Registration | None:
    """Return Gymnasium's entry for an id in any letter case, with or without its namespace.

    This is a look-up and never `gym.spec`, so that an id from a file cannot import a module
    of its own choice.
    """
    if env_id not in gym.registry and (package := package_of(env_id)) and is_installed(package):
        import_env_package(package, env_id)
    if env_id in gym.registry:
        return None if _is_retired(gym.registry[env_id]) else gym.registry[env_id]
    wanted = env_id.lower()
    # The shortest ids come first, so that a plain id is never taken for its twin in a namespace.
    for known in sorted(gym.registry, key=len):
        short = known if known.startswith(_LOOKALIKES) else short_id(known)
        if wanted in (known.lower(), short.lower()):
            return find_registration(known)
    return None


def registration(env_id: str, modules: tuple[str, ...] = ()) -> Registration:
    if found := find_registration(env_id):
        return found
    if newer := successor(env_id):
        raise GrayboxError(f"{env_id} is retired. Use {newer}.")
    package = package_of(env_id)
    if package and modules in ((), (package,)):
        import_env_package(package, env_id)
    elif modules:
        raise GrayboxError(f"{env_id} is not registered. Pass --import {modules[0]}.")
    by_short_id = {short_id(known): known for known in sorted(gym.registry, key=len, reverse=True)}
    hint = did_you_mean(short_id(env_id), by_short_id, spell=by_short_id.__getitem__)
    raise GrayboxError(
        f"Unknown environment {env_id!r}.{hint} Use an id such as ALE/Pong-v5 or CartPole-v1, "
        "or pass --import MODULE to register your own."
    )


def successor(env_id: str) -> str | None:
    """Return the current id that replaces one that Gymnasium has retired."""
    name, _, version = env_id.rpartition("-v")
    if find_registration(env_id) or not version.isdecimal():
        return None
    newer = [
        entry
        for entry in gym.registry.values()
        if unversioned(entry.id).lower() == name.lower() and (entry.version or 0) > int(version)
    ]
    latest = max(newer, key=lambda entry: entry.version or 0, default=None)
    return _SAME_OBSERVATIONS.get(latest.name, latest.id) if latest else None


def is_atari(entry: Registration) -> bool:
    return entry.entry_point == _ATARI


def _is_retired(entry: Registration) -> bool:
    """Tell whether this is an old id that Gymnasium keeps only to raise an error.

    Gymnasium registers its real environments by name, and these with a function of its own.
    gymnasium-robotics registers old ids that need mujoco-py, which is no longer maintained.
    """
    name = str(entry.entry_point)
    if name.startswith("gymnasium_robotics.") and (".envs.mujoco." in name or ":MujocoPy" in name):
        return not is_installed("mujoco_py")
    return getattr(entry.entry_point, "__module__", "") == "gymnasium.envs"
