"""Write a tree in a format that needs no Graybox."""

from pathlib import Path

from graybox.errors import GrayboxError
from graybox.play.policy import Policy
from graybox.store.files import write_whole
from graybox.trees.export import export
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


def format_for(output: Path | None) -> str:
    return _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")


def exportable(model: Policy) -> Tree:
    if not isinstance(model, Tree):
        raise GrayboxError("Only a tree can be exported. `explain` makes one from an oracle.")
    return model


def export_model(model: Policy, file_format: str, output: Path | None) -> str:
    content = export(exportable(model), file_format)
    if output:
        write_whole(output, content.encode())
    return content
