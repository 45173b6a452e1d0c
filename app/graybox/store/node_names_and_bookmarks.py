"""A model's marks are the names of its nodes and the bookmarks of its games."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from graybox.errors import GrayboxError
from graybox.play.edits import Edits, Index, StepNumber
from graybox.settings.verbs import Seed
from graybox.store.entries import Entry, GoneError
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
    overlay: Literal["evidence"] | UnsetType = UNSET
    """The map that the node shows. It is left out for the weights."""

    def showing(self, overlay: str) -> "Bookmark":
        return structs.replace(self, overlay="evidence" if overlay == "evidence" else UNSET)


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
    user's names of nodes override those that ship with the model, or that a clip has `kept`.

    The marks follow their model when it is renamed, and never go to one that has taken its name.
    """

    def __init__(
        self, storage: Storage, entry: Entry, kept: Mapping[int, NodeName] | None = None
    ) -> None:
        self._id, self._entry = entry.card.id, entry
        self._gallery_marks = storage.root / f".{GALLERY}"
        shipped = self._read(entry.marks_path).names if entry.profile == GALLERY else {}
        self._default_names = {**shipped, **(kept or {})}

    def read(self) -> Marks:
        own = self._read(self._path())
        return structs.replace(own, names=self._default_names | own.names)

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
        # A rename holds the same lock, and may have come between, so the path is found again.
        with FileLock(self._path().parent / LOCK):
            path = self._path()
            write_record(path, change(self._read(path)))

    def _path(self) -> Path:
        if self._entry.profile == GALLERY:
            return self._gallery_marks / f"{self._id}.marks.json"
        return still_stored(self._entry).marks_path

    def _read(self, path: Path) -> Marks:
        if path.exists():
            marks = read_record(path, Marks, _REMEDY)
            # The model's file may have been replaced by hand.
            if marks.id == self._id:
                return marks
        return Marks(self._id)


def still_stored(entry: Entry) -> Entry:
    """Return the model under its present name, so that something can be kept with it."""
    try:
        return entry.again()
    except GoneError:
        raise GoneError(
            "This model has been removed or replaced since it was opened, so nothing can be kept "
            "with it. A download from the Keep tab still holds what you see."
        ) from None


def _without(marks: Marks, bookmark: Bookmark) -> Marks:
    return structs.replace(marks, bookmarks=tuple(b for b in marks.bookmarks if b != bookmark))


def plain_text(text: str) -> str:
    """Return the text as one line of printable characters."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
