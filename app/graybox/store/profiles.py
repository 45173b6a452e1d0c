"""A profile is one folder of oracles, datasets and trees."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from msgspec import Struct

from graybox.errors import GrayboxError, did_you_mean
from graybox.prose import listed
from graybox.store.card_reading import SUFFIXES
from graybox.store.cards import kind_of
from graybox.store.entries import Entry, Notes
from graybox.store.names import called, check_name, free_name, is_name
from graybox.store.safe_files import LOCK, draft_in, publish
from graybox.store.versioned_json import FORMAT, Versioned, read_record, write_record

GALLERY = "gallery"
DEFAULT = "default"
MARKER = "profile.json"
"""The file that marks a folder as a profile, so that no other folder can be deleted as one."""
STUDY_LOCK = ".study.lock"
"""The lock that is held while the profile's study runs."""


@dataclass(frozen=True)
class Profile:
    name: str
    folder: Path

    def entries(self) -> list[Entry]:
        """List the stored files by name. A damaged one fails only when its card is read."""
        paths = [path for suffix in SUFFIXES.values() for path in self.folder.glob(f"*{suffix}")]
        paths.sort(key=lambda path: path.name.casefold())
        return [Entry(path, self.name) for path in paths if is_name(path.stem) and path.is_file()]

    def has(self, name: str) -> bool:
        """Tell whether the name is taken. A file's name does not count."""
        return bool(called(name, self.entries(), lambda entry: entry.name))

    def find(self, name: str) -> Entry | None:
        """Find the entry of this name or, if there is none, of this file name."""
        entries = self.entries()
        found = called(name, entries, lambda entry: entry.name)
        found = found or called(name, entries, lambda entry: entry.path.name)
        if len(found) > 1:
            files = listed([f"{self.name}/{entry.path.name}" for entry in found], "or")
            raise GrayboxError(
                f"{self.name}/{name} may be {files}. Say which, or give one file another name."
            )
        return next(iter(found), None)

    def get(self, name: str) -> Entry:
        if entry := self.find(name):
            return entry
        hint = did_you_mean(name, (entry.name for entry in self.entries()))
        raise GrayboxError(
            f"Profile {self.name} has no model or dataset {name!r}.{hint} "
            f"`gray list {self.name}` shows what it has."
        )

    def check_writable(self) -> None:
        if self.name == GALLERY:
            raise GrayboxError(
                "The gallery is read-only. Work in another profile, such as `default`."
            )

    def check_free(self, name: str | None) -> None:
        self.check_writable()
        if name is not None and self.has(check_name(name, "model")):
            raise GrayboxError(
                f"{self.name}/{name} exists already. Choose another name, "
                f"or remove it with `gray remove {self.name}/{name}`."
            )

    def prepare(self, name: str | None = None) -> None:
        """Create the profile if need be, and check that a result can be saved in it as `name`.

        A command calls this first, so that it does not fail after hours of work.
        """
        self.check_free(name)
        if (marker := self.folder / MARKER).exists():
            read_record(marker, Versioned, f'Write {{"format": {FORMAT}}} in it.')
        else:
            write_record(marker, Versioned(FORMAT))
        with draft_in(self.folder) as trial:
            trial.touch()

    def locked(self) -> FileLock:
        return FileLock(self.folder / LOCK)

    def add(
        self,
        kind: str,
        name: str,
        write: Callable[[Path], None],
        notes: Notes | None = None,
        marks: Struct | None = None,
    ) -> Entry:
        """Store the file that `write` writes. If the name is taken, a number is added to it."""
        self.prepare()
        with draft_in(self.folder) as draft:
            write(draft)
            return self._publish(kind, name, draft, notes, marks)

    def move_in(self, made: Entry, name: str) -> Entry:
        """Move a file here with its notes. It goes in one step, as it may be the only copy."""
        self.prepare()
        notes = made.notes() if made.notes_path.exists() else None
        return self._publish(kind_of(made.card), name, made.path, notes, None)

    def _publish(
        self, kind: str, name: str, file: Path, notes: Notes | None, marks: Struct | None
    ) -> Entry:
        with self.locked():
            entry = Entry(self.folder / f"{free_name(name, self.has)}{SUFFIXES[kind]}", self.name)
            # These come first, so that a killed process never leaves the model without them.
            for path, record in ((entry.notes_path, notes), (entry.marks_path, marks)):
                if record:
                    write_record(path, record)
            publish(file, entry.path)
        return entry

    def add_copy(self, kind: str, name: str, source: Path) -> Entry:
        def copy(target: Path) -> None:
            shutil.copyfile(source, target)

        return self.add(kind, name, copy)
