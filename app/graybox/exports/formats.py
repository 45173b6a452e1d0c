"""This module chooses an export's format, and writes a tree in it."""

from collections.abc import Callable
from pathlib import Path

from graybox.errors import GrayboxError, one_of
from graybox.exports.c_code import as_c
from graybox.exports.python_code import as_python
from graybox.exports.text_json_dot import as_dot, as_text, tree_as_json
from graybox.play.policy import Policy
from graybox.settings.exporting import BINARY_FORMATS, EXPORT_FORMATS, SUFFIXES
from graybox.store.safe_files import write_atomically
from graybox.trees.proof.proof_words import broken_requirements
from graybox.trees.tree import Tree

_BY_SUFFIX = {suffix: name for name, suffixes in SUFFIXES.items() for suffix in suffixes}
_WRITERS: dict[str, Callable[[Tree], str]] = {
    "python": as_python,
    "c": as_c,
    "text": as_text,
    "json": tree_as_json,
    "dot": as_dot,
}


def format_for(output: Path | None) -> str:
    return _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")


def suffix_notice(output: Path | None) -> str | None:
    """Say that a file gets text, if its suffix names no format."""
    if not output or output.suffix.lower() in ("", *_BY_SUFFIX):
        return None
    return (
        f"The suffix {output.suffix} names no format, so {output.name} holds the rules as text. "
        f"These suffixes name one: {', '.join(_BY_SUFFIX)}."
    )


def rule_warnings(model: Policy) -> list[str]:
    """Say which of its own rules a tree breaks, as an export may be its last stop before use."""
    return broken_requirements(model) if isinstance(model, Tree) else []


def exportable(model: Policy) -> Tree:
    if not isinstance(model, Tree):
        raise GrayboxError("Only a tree can be exported. `explain` makes one from an oracle.")
    return model


def file_of(tree: Tree, file_format: str) -> bytes:
    """Return the tree in any format but `html`. Only those that need them load their libraries."""
    if file_format in _WRITERS:
        return _WRITERS[file_format](tree).encode()
    if file_format == "onnx":
        from graybox.exports.onnx_model import as_onnx

        return as_onnx(tree)

    from graybox.exports.play_shares import shares_of
    from graybox.exports.tree_figure import TreeFigure

    return TreeFigure(tree, shares_of(tree)).file(file_format)


def export_model(model: Policy, file_format: str, output: Path | None) -> str | bytes:
    """Return `file_of` the model, as a string if it is text, and write it to any `output`."""
    file_format = one_of(file_format, EXPORT_FORMATS, "format")
    content = file_of(exportable(model), file_format)
    if output:
        write_atomically(output, content)
    return content if file_format in BINARY_FORMATS else content.decode()
