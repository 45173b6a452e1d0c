"""A tree in formats that need no Graybox."""

from collections.abc import Callable

from graybox.errors import one_of
from graybox.trees.export.drawing import as_svg
from graybox.trees.export.plain import as_dot, as_json, as_text
from graybox.trees.export.python import as_python
from graybox.trees.tree import Tree

_WRITERS: dict[str, Callable[[Tree], str]] = {
    "python": as_python,
    "text": as_text,
    "json": as_json,
    "dot": as_dot,
    "svg": as_svg,
}


def export(tree: Tree, file_format: str) -> str:
    return _WRITERS[one_of(file_format, _WRITERS, "format")](tree)
