"""A registry of the user's own functions that build environments."""

import sys
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import gymnasium as gym

from graybox.errors import GrayboxError
from graybox.user_modules import imported_modules

Builder = Callable[..., gym.Env[Any, Any]]

# This registry belongs to the process, as `sys.modules` and Gymnasium's own registry do.
_builders: dict[str, Builder] = {}


def remember_builder(build: Builder) -> str:
    """Return the name under which `find_builder` finds this function again.

    The name also works in other processes if the function can be imported.
    """
    for name, known in _builders.items():
        if known is build:
            return name
    module, function = getattr(build, "__module__", ""), getattr(build, "__qualname__", "")
    importable = module != "__main__" and getattr(sys.modules.get(module), function, None) is build
    name = f"{module}:{function}" if importable else f":{uuid4().hex}"
    _builders[name] = build
    return name


def named_builder(text: str) -> Builder | None:
    """Return the function that `module:function` names, if the user has imported that module."""
    module, _, function = text.partition(":")
    return find_builder(text) if module and function.isidentifier() else None


def find_builder(name: str) -> Builder:
    module, _, function = name.partition(":")
    if name in _builders:
        return _builders[name]
    if not module:
        raise GrayboxError(
            "Its environment came from a lambda or a script, which this process does not have. "
            "Build it with a function at the top of a module, or call graybox.serve(tree) there."
        )
    build: Builder | None = (
        getattr(sys.modules[module], function, None) if module in imported_modules() else None
    )
    if build is None or getattr(build, "__module__", None) != module:
        raise GrayboxError(f"Its environment is built by {name}. Pass --import {module}.")
    return build
