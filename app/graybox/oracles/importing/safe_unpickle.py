"""Unpickling in which nothing runs: every class and function becomes a placeholder."""

import pickle
import re
from io import BytesIO
from typing import Any

import numpy as np

from graybox.spaces.arrays import Array


class Placeholder:
    """A placeholder records what a pickle asked to build: the callable's name and its inputs."""

    name = ""
    arguments: tuple[Any, ...]
    state: Any
    items: list[Any]

    def __new__(cls, *arguments: Any, **_: Any) -> "Placeholder":
        made = super().__new__(cls)
        made.arguments, made.state, made.items = arguments, None, []
        return made

    def __call__(self, *arguments: Any) -> "Placeholder":
        return Placeholder(*arguments)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items.append((key, value))

    def append(self, item: Any) -> None:
        self.items.append(item)

    def extend(self, items: list[Any]) -> None:
        self.items.extend(items)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return type("Inert", (Placeholder,), {"name": f"{module}.{name}"})


def unpickle(content: bytes) -> Any:
    try:
        return _Unpickler(BytesIO(content)).load()
    except (AttributeError, IndexError, MemoryError, OverflowError, TypeError) as error:
        raise ValueError("this is no pickle") from error


def pickled_name(value: Any) -> str:
    """Return the dotted name of a pickled class, or of a pickled object's class."""
    return str(getattr(value, "name", ""))


def class_name(value: Any) -> str:
    """Return the dotted name of a pickled class or function, or "" for anything else.

    A class from a script is pickled whole, and is named as one of `__main__`.
    """
    if isinstance(value, Placeholder) and value.name.endswith("._make_skeleton_class"):
        return f"__main__.{value.arguments[1]}"
    return pickled_name(value) if isinstance(value, type) else ""


def entries_of(value: Any) -> dict[Any, Any]:
    """Return the entries of a dict, or of a pickled OrderedDict."""
    if isinstance(value, dict):
        return value
    return dict(value.items or next(iter(value.arguments), ()))


def attributes_of(value: Any) -> dict[str, Any]:
    state = getattr(value, "state", None)
    return state if isinstance(state, dict) else {}


def array_of(value: Any, *, keep_type: bool = False) -> Array:
    """Return the numbers in a pickled NumPy array or scalar, or in a plain value."""
    if not isinstance(value, Placeholder):
        return np.array(value, np.float64)
    match value.name.rpartition(".")[2]:
        case "_reconstruct":
            *_, shape, dtype, fortran, content = value.state
        case "_frombuffer":
            content, dtype, shape, order = value.arguments[:4]
            fortran = order == "F"
        case "scalar":
            (dtype, content), shape, fortran = value.arguments, (), False
        case _:
            raise ValueError(f"{value.name} is no array")
    code = f"{dtype.state[1]}{dtype.arguments[0]}"
    if not re.fullmatch(r"[<>|=][fiub][1248]", code):
        raise ValueError(f"{code} is no type of number")
    numbers = np.frombuffer(content, code).reshape(shape, order="F" if fortran else "C")
    return numbers.astype(code if keep_type else np.float64)
