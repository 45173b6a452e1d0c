"""A pixel tree's map reading is kept by the tree's content id, since it takes play to make."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from graybox import bundled_files
from graybox.errors import GrayboxError
from graybox.store.safe_files import reading as parsing
from graybox.store.storage import Storage
from graybox.store.tree_file import tree_id
from graybox.store.versioned_json import FORMAT, content_id, read_record, write_record
from graybox.trees.evidence_split import check_basis
from graybox.trees.map_reading import MapReading
from graybox.trees.tree import Tree

_REMEDY = "Delete it: it holds only what play can measure again."


class _KeptReading(Struct, frozen=True):
    id: str
    seen: str
    """The game and the view, which a tree's id does not cover."""
    reading: MapReading
    format: int = FORMAT


def kept_reading(storage: Storage, tree: Tree) -> MapReading | None:
    """Return the reading that was measured here, or else the one that ships with the gallery.

    A damaged one counts as none, so it is measured again.
    """
    for path in (_path(storage, tree), bundled_files.MODELS / "captions" / _name(tree)):
        with suppress(GrayboxError, OSError):
            if path.exists() and (found := _read(path, tree)):
                return found
    return None


def keep_reading(storage: Storage, tree: Tree, reading: MapReading) -> None:
    record = _KeptReading(tree.id or tree_id(tree), _seen(tree), reading)
    write_record(_path(storage, tree), record, indent=-1)


def _read(path: Path, tree: Tree) -> MapReading | None:
    kept = read_record(path, _KeptReading, _REMEDY)
    if (kept.id, kept.seen) != (path.stem, _seen(tree)):
        return None
    with parsing(path, _REMEDY):
        if basis := kept.reading.basis:
            check_basis(tree, basis)
        if len(kept.reading.captions) != (tree.shape.inner if basis else 0):
            raise ValueError("the captions are not of this tree")
    return kept.reading


def _path(storage: Storage, tree: Tree) -> Path:
    return storage.root / ".captions" / _name(tree)


def _name(tree: Tree) -> str:
    return f"{tree.id or tree_id(tree)}.json"


def _seen(tree: Tree) -> str:
    return content_id([msgspec.json.encode([tree.env.record(), tree.view], order="sorted")])
