"""Distil a reinforcement-learning agent into a small decision tree, and watch it play.

The public Python API is `__all__`. Heavy libraries load on first use, so `gray` starts at once.
"""

from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from graybox.errors import GrayboxError

if TYPE_CHECKING:
    import gymnasium

    from graybox.play.policy import Policy

__all__ = ["GrayboxError", "load", "make_env"]


def load(ref: str | PathLike[str], *, storage: str | PathLike[str] | None = None) -> "Policy":
    """The oracle or tree at `NAME`, `PROFILE/NAME` or a path. It has SB3's `predict`."""
    from graybox.store.models import load_model
    from graybox.store.storage import Storage

    return load_model(Storage(storage).resolve(fspath(ref)))


def make_env(model: "Policy") -> "gymnasium.Env[Any, Any]":
    """The model's game, with raw rewards, whose observations are what that model sees."""
    from graybox.envs.gym_env import ViewedEnv

    return ViewedEnv(model.env, model.view)
