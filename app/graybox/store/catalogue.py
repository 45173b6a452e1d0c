"""A catalogue lists the whole storage again and again, and reads only the files that changed.

It is kept in memory, so it serves read-only storage too.
"""

import os
from collections import ChainMap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from threading import Lock

from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.summaries import Description, Listing, listing_of

Stamp = tuple[int, int, int, int]
_Stamps = dict[str, Stamp]
stamp_of: Callable[[os.stat_result], Stamp] = attrgetter(
    "st_ino", "st_size", "st_mtime_ns", "st_ctime_ns"
)
"""A stamp differs once its file has been replaced, written to or made readable."""


@dataclass(frozen=True, eq=False)
class Inventory:
    """An inventory stays the same object while no file changes, so a cache can be keyed on it."""

    listings: list[Listing]
    entries: dict[str, Entry]
    """The entry of each summary, by its ref."""


class Catalogue:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._lock = storage, Lock()
        self._stamps: dict[Profile, _Stamps] = {}
        self._described: dict[tuple[Entry, Stamp | None, Stamp | None], Description] = {}
        self._contents = Inventory([], {})

    def contents(self) -> Inventory:
        """Return what is stored now. Callers share it, and so must not change it."""
        # A folder's own time is not enough, as a file that is overwritten in place leaves it.
        stamps = {profile: _stamps_in(profile.folder) for profile in self._storage.profiles()}
        with self._lock:
            if stamps != self._stamps:
                self._read(stamps)
            return self._contents

    def _read(self, stamps: dict[Profile, _Stamps]) -> None:
        described, files = {}, {profile: list[Description]() for profile in stamps}
        for profile, own in stamps.items():
            for entry in profile.entries():
                key = entry, own.get(entry.path.name), own.get(entry.notes_path.name)
                described[key] = self._described.get(key) or Description.of(entry)
                files[profile].append(described[key])
        self._contents = _contents_of(files)
        self._described = {key: file for key, file in described.items() if file.is_final}
        self._stamps = stamps if len(self._described) == len(described) else {}


def _stamps_in(folder: Path) -> _Stamps:
    stamps = {}
    # The default profile has no folder until something is stored in it.
    with suppress(OSError), os.scandir(folder) as files:
        for file in files:
            try:
                stamps[file.name] = stamp_of(file.stat())
            except OSError:
                continue  # It has just been removed, or is a link to nothing.
    return stamps


def _contents_of(files: dict[Profile, list[Description]]) -> Inventory:
    """An id leads to the same file as in `Storage.find_by_id`, without a search for each."""
    entries = {
        profile: [file.entry for file in own if file.summary] for profile, own in files.items()
    }
    by_id = {p: {e.card.id: e for e in reversed(own)} for p, own in entries.items()}
    on_curves = {
        profile: {p.id: e.at(p.names[0]) for e in reversed(own) for p in e.front if p.id}
        for profile, own in entries.items()
    }
    anywhere, on_any_curve = dict(ChainMap(*by_id.values())), dict(ChainMap(*on_curves.values()))

    def listing(profile: Profile) -> Listing:
        nearest = ChainMap(by_id[profile], anywhere, on_curves[profile], on_any_curve)
        return listing_of(profile, files[profile], lambda content_id: nearest.get(content_id or ""))

    by_ref = {entry.ref: entry for own in entries.values() for entry in own}
    return Inventory([*map(listing, files)], by_ref)
