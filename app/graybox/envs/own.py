"""Environments from the user's own code. Only what the user typed or passed is ever imported."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import uuid4

import gymnasium as gym

from graybox.errors import GrayboxError

Builder = Callable[..., gym.Env[Any, Any]]

# These belong to the process, as `sys.modules` and Gymnasium's registry do.
_imported: list[str] = []
_builders: dict[str, Builder] = {}


def import_typed(module: str) -> None:
    """Import a module by its name, looking in the working directory too, or by its `.py` file."""
    path = Path(module)
    folder, name = (path.parent, path.stem) if path.suffix == ".py" else (Path(), module)
    if (place := str(folder.absolute())) not in sys.path:
        sys.path.insert(0, place)
    importlib.invalidate_caches()
    try:
        importlib.import_module(name)
    except Exception as error:
        raise GrayboxError(
            f"Importing {module} failed: {type(error).__name__}: {error}. Give a module that "
            "Python can import from this folder, or the path of a .py file."
        ) from error
    if name not in _imported:
        _imported.append(name)


def imported_modules() -> tuple[str, ...]:
    return tuple(_imported)


def remember_builder(build: Builder) -> str:
    """The name under which `find_builder` gives it back: in any process, if it can be imported."""
    for name, known in _builders.items():
        if known is build:
            return name
    module, function = getattr(build, "__module__", ""), getattr(build, "__qualname__", "")
    importable = module != "__main__" and getattr(sys.modules.get(module), function, None) is build
    name = f"{module}:{function}" if importable else f":{uuid4().hex}"
    _builders[name] = build
    return name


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
        getattr(sys.modules[module], function, None) if module in _imported else None
    )
    if build is None or getattr(build, "__module__", None) != module:
        raise GrayboxError(f"Its environment is built by {name}. Pass --import {module}.")
    return build
