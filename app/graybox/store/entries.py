"""One stored oracle, dataset or tree, and the notes that live beside it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from graybox.store.cards import FORMAT, Card
from graybox.store.files import reading, write_whole
from graybox.store.formats import read_card
from graybox.trees.findings import Audit


class Score(Struct, frozen=True):
    """The result of `gray evaluate`: game `i` was reset with `seed + i`.

    A test image counts as an episode that scores 100 if it is read right.
    """

    mean: float
    std: float
    episodes: int
    seed: int
    mode: str


class Notes(Struct, frozen=True):
    """What was learnt about a model after it was made."""

    id: str
    score: Score | None = None
    audit: Audit | None = None
    format: int = FORMAT


@dataclass(frozen=True)
class Entry:
    path: Path
    profile: str | None
    """None for a file that was given by its path."""

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def ref(self) -> str:
        return str(self.path) if self.profile is None else f"{self.profile}/{self.name}"

    @cached_property
    def card(self) -> Card:
        return read_card(self.path)

    @property
    def notes_path(self) -> Path:
        return self.path.with_name(f"{self.path.name}.json")

    @property
    def marks_path(self) -> Path:
        return self.path.with_name(f"{self.path.name}.marks.json")

    @property
    def companions(self) -> tuple[Path, ...]:
        return self.notes_path, self.marks_path

    def notes(self) -> Notes:
        if self.notes_path.exists():
            with reading(self.notes_path, "Delete it: it holds only the model's score and audit."):
                notes = msgspec.json.decode(self.notes_path.read_bytes(), type=Notes)
            # The model's file may have been replaced by hand.
            if notes.id == self.card.id:
                return notes
        return Notes(self.card.id)

    def write_notes(self, notes: Notes) -> None:
        write_whole(self.notes_path, msgspec.json.format(msgspec.json.encode(notes)) + b"\n")
