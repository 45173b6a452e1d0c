"""The packages of environments that Graybox imports by itself when one of their ids is asked for.

The list is fixed, so an id from a file can import nothing else.
"""

import importlib
import io
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import find_spec
from threading import RLock
from types import SimpleNamespace

import numpy as np

from graybox.errors import GrayboxError

_IDS = {
    "highway_env": r"(exit|highway|intersection|lane-keeping|merge|parking|racetrack|random-road"
    r"|roundabout|two-way|u-turn)(-[a-z-]+)?",
    "minigrid": r"(MiniGrid|BabyAI)-.+",
    "gymnasium_robotics": r"(Fetch(Reach|Push|Slide|PickAndPlace)|Hand(Reach|Manipulate)"
    r"|AdroitHand|AntMaze_|PointMaze_|FrankaKitchen)\w*",
}
ENV_PACKAGES = tuple(_IDS)

import_lock = RLock()
"""Threads that import the same package can break each other."""


def package_of(env_id: str) -> str | None:
    """Return the package that registers ids such as this one, if it is on the list."""
    for package, pattern in _IDS.items():
        if re.fullmatch(rf"{pattern}(-v\d+)?", env_id, re.IGNORECASE):
            return package
    return None


def is_installed(package: str) -> bool:
    return sys.modules.get(package) is not None or find_spec(package) is not None


def import_env_package(package: str, wanted_by: str) -> None:
    """Import one of the listed packages, or say how to install it."""
    pip_name = package.replace("_", "-")
    if not is_installed(package):
        raise GrayboxError(
            f"{wanted_by} comes from {pip_name}, which is not installed. "
            f"Where Graybox is installed, run: pip install {pip_name}"
        )
    with import_lock:
        if package not in sys.modules:
            try:
                # They print greetings, and notices about environments that nobody asked for.
                with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                    importlib.import_module(package)
            except Exception as error:
                raise GrayboxError(
                    f"{wanted_by} comes from {pip_name}, which fails to import: {error}. "
                    f"Run: pip install -U {pip_name}"
                ) from error


def mend_robotics() -> None:
    """Let gymnasium-robotics 1.4 run on a MuJoCo whose joint types do not equal NumPy integers."""
    import mujoco

    hinge = mujoco.mjtJoint.mjJNT_HINGE
    helpers = importlib.import_module("gymnasium_robotics.utils.mujoco_utils")
    if np.int32(int(hinge)) not in (hinge,) and helpers.mujoco is mujoco:
        joints = {name: int(joint) for name, joint in mujoco.mjtJoint.__members__.items()}
        mended = vars(mujoco) | {"mjtJoint": SimpleNamespace(**joints)}
        vars(helpers)["mujoco"] = SimpleNamespace(**mended)
