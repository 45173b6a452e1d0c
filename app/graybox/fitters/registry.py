"""The registry of fitters, from which help, forms, experiment files and reports are derived."""

import inspect
import pkgutil
import re
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, cast

from graybox.errors import GrayboxError, one_of
from graybox.fitters.fitter import Fitter
from graybox.settings.domain_defaults import Domain
from graybox.settings.fields import describe_fields

AnyFitter = type[Fitter[Any]]
Registered = TypeVar("Registered", bound=AnyFitter)

_RESERVED = {"name", "json", "storage", "modules", "words", "type", "samples", "task", "seeds"}
"""The keys that the command line and experiment files use, and so no fitter's setting may."""

# The registry is global to the process, as Gymnasium's is.
_registered: dict[str, AnyFitter] = {}


def register(fitter: Registered) -> Registered:
    """Add a fitter's class to the registry.

    Use this as a decorator, in a module of `fitters/types` or in one given to `--import`.
    """
    class_name, name = fitter.__qualname__, getattr(fitter, "name", "")
    if not (re.fullmatch(r"[a-z][a-z0-9-]*", name) and hasattr(fitter, "summary")):
        raise GrayboxError(f"Give the fitter {class_name} a `name` in lower case, and a `summary`.")
    if inspect.isabstract(fitter):
        raise GrayboxError(f"Give the fitter {class_name} a method `fit`.")
    if name in fitters():
        raise GrayboxError(f"There is a fitter called {name} already. Rename {class_name}.")
    if taken := _RESERVED.intersection(fitter.settings_type.__struct_fields__):
        raise GrayboxError(f"Graybox itself uses the key {min(taken)}. Rename it in {class_name}.")
    others = {
        f.name: f.type
        for known in _registered.values()
        for f in describe_fields(known.settings_type)
    }
    for field in describe_fields(fitter.settings_type):
        if others.get(field.name, field.type) is not field.type:
            raise GrayboxError(
                f"Another fitter's {field.name} is of another type, and both would share one flag. "
                f"Rename it in {class_name}."
            )
    _registered[name] = fitter
    return fitter


def fitters() -> dict[str, AnyFitter]:
    """Return all fitters by name, in the order in which lists show them."""
    for module in _built_in_modules():
        import_module(module)
    return dict(sorted(_registered.items(), key=lambda item: (item[1].rank, item[0])))


def find_fitter(name: str) -> AnyFitter:
    """Return the fitter that a user named, in any letter case."""
    known = fitters()
    return known[one_of(name, known, "tree type")]


def fitter_of(tree_type: str) -> AnyFitter:
    """Return the fitter that made a stored tree, or the base class if it is not registered.

    A stored tree works without its fitter, so a missing one is no error.
    """
    return fitters().get(tree_type, cast(AnyFitter, Fitter))


def suggested_fitter(domain: Domain) -> AnyFitter:
    return next(fitter for fitter in fitters().values() if domain in fitter.suggested_for)


@cache
def _built_in_modules() -> list[str]:
    package = import_module(f"{__package__}.types")
    return [
        module.name for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    ]
