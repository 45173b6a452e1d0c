"""This module chooses an export's format, and writes a tree in the formats that are text."""

from collections.abc import Callable
from pathlib import Path

from graybox.errors import GrayboxError, one_of
from graybox.exports.python_code import as_python
from graybox.exports.text_json_dot import as_dot, as_text, tree_as_json
from graybox.exports.tree_diagram import as_svg
from graybox.play.policy import Policy
from graybox.store.safe_files import write_atomically
from graybox.trees.tree import Tree

_BY_SUFFIX = {
    ".py": "python",
    ".json": "json",
    ".dot": "dot",
    ".gv": "dot",
    ".svg": "svg",
    ".png": "png",
    ".html": "html",
    ".htm": "html",
}


_WRITERS: dict[str, Callable[[Tree], str]] = {
    "python": as_python,
    "text": as_text,
    "json": tree_as_json,
    "dot": as_dot,
    "svg": as_svg,
}


def _render(tree: Tree, file_format: str) -> str:
    return _WRITERS[one_of(file_format, _WRITERS, "format")](tree)


def format_for(output: Path | None) -> str:
    return _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")


def exportable(model: Policy) -> Tree:
    if not isinstance(model, Tree):
        raise GrayboxError("Only a tree can be exported. `explain` makes one from an oracle.")
    return model


def export_model(model: Policy, file_format: str, output: Path | None) -> str:
    content = _render(exportable(model), file_format)
    if output:
        write_atomically(output, content.encode())
    return content
