"""A model's marks are the names of its nodes and the bookmarks of its games."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from msgspec import Meta, Struct, structs

from graybox.errors import GrayboxError
from graybox.play.edits import Edits, Index, StepNumber
from graybox.settings.verbs import Seed
from graybox.store.entries import Entry
from graybox.store.profiles import GALLERY
from graybox.store.safe_files import LOCK
from graybox.store.storage import Storage
from graybox.store.versioned_json import FORMAT, read_record, write_record

MAX_TITLE = 80
MAX_BOOKMARKS = 200
_REMEDY = (
    "Mend or delete it: it holds only names of nodes, and bookmarks. "
    "After an edit by hand, remove its checksum."
)
Title = Annotated[str, Meta(max_length=MAX_TITLE)]


class NodeName(Struct, frozen=True):
    text: Title
    by: Literal["user", "model"] = "user"


class Bookmark(Struct, frozen=True, forbid_unknown_fields=True):
    title: Title
    seed: Seed
    step: StepNumber
    edits: Edits = ()
    node: Index | None = None


class Marks(Struct, frozen=True):
    id: str
    names: dict[int, NodeName] = {}
    bookmarks: tuple[Bookmark, ...] = ()
    format: int = FORMAT

    @property
    def texts(self) -> dict[int, str]:
        return {node: name.text for node, name in self.names.items()}


class MarksFile:
    """A marks file reads and changes the marks of one model.

    The gallery is read-only, so a user's marks on a gallery model are kept in the storage. The
    user's names of nodes override those that ship with the model.
    """

    def __init__(self, storage: Storage, entry: Entry) -> None:
        self._id, self._path = entry.card.id, entry.marks_path
        self._shipped = Marks(self._id)
        if entry.profile == GALLERY:
            self._shipped = self._read(entry.marks_path)
            self._path = storage.root / f".{GALLERY}" / f"{self._id}.marks.json"

    def read(self) -> Marks:
        own = self._read(self._path)
        return structs.replace(own, names=self._shipped.names | own.names)

    def name(self, node: int, text: str) -> None:
        """Give a node a name. An empty text removes the name that the user gave it."""

        def renamed(marks: Marks) -> Marks:
            names = {other: name for other, name in marks.names.items() if other != node}
            return structs.replace(marks, names=names | ({node: NodeName(text)} if text else {}))

        self._change(renamed)

    def add(self, bookmark: Bookmark) -> None:
        def added(marks: Marks) -> Marks:
            others = _without(marks, bookmark).bookmarks
            if len(others) >= MAX_BOOKMARKS:
                raise GrayboxError(f"A model has at most {MAX_BOOKMARKS} bookmarks. Remove one.")
            return structs.replace(marks, bookmarks=(*others, bookmark))

        self._change(added)

    def remove(self, bookmark: Bookmark) -> None:
        self._change(lambda marks: _without(marks, bookmark))

    def _change(self, change: Callable[[Marks], Marks]) -> None:
        with FileLock(self._path.parent / LOCK):
            write_record(self._path, change(self._read(self._path)))

    def _read(self, path: Path) -> Marks:
        if path.exists():
            marks = read_record(path, Marks, _REMEDY)
            # The model's file may have been replaced by hand.
            if marks.id == self._id:
                return marks
        return Marks(self._id)


def _without(marks: Marks, bookmark: Bookmark) -> Marks:
    return structs.replace(marks, bookmarks=tuple(b for b in marks.bookmarks if b != bookmark))


def plain_text(text: str) -> str:
    """Return the text as one line of printable characters."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
