"""Distil a reinforcement-learning agent into a small decision tree, and watch it play.

The public Python API is `__all__`. Heavy libraries load on first use, so `gray` starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graybox.errors import GrayboxError

if TYPE_CHECKING:
    from graybox.api import (
        audit,
        check,
        compare,
        distill,
        evaluate,
        explain,
        export,
        find_objects,
        generate,
        load,
        make_env,
        read_log,
        save,
        serve,
    )

__all__ = [
    "GrayboxError",
    "audit",
    "check",
    "compare",
    "distill",
    "evaluate",
    "explain",
    "export",
    "find_objects",
    "generate",
    "load",
    "make_env",
    "read_log",
    "save",
    "serve",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'graybox' has no attribute {name!r}")
    return getattr(import_module("graybox.api"), name)


def __dir__() -> list[str]:
    return __all__
