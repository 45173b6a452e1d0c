"""An entry is one stored oracle, dataset or tree. Its notes lie in a file beside it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from msgspec import Struct

from graybox.store.card_reading import read_card
from graybox.store.cards import Card
from graybox.store.safe_files import LOCK, DamageError
from graybox.store.versioned_json import FORMAT, read_record, write_record
from graybox.trees.audit_result import Audit


class Score(Struct, frozen=True):
    """A score is the result of `gray evaluate`, in which game `i` was reset with `seed + i`.

    A test image counts as an episode that scores 100 if it is classified correctly.
    """

    mean: float
    std: float
    episodes: int
    seed: int
    mode: str

    @staticmethod
    def of_images(percentage: float, images: int, seed: int, mode: str) -> "Score":
        return Score(percentage, (percentage * (100 - percentage)) ** 0.5, images, seed, mode)


_Measured = TypeVar("_Measured", Score, Audit)


class Notes(Struct, frozen=True):
    """Notes hold what was measured of a model after it was made."""

    id: str
    score: Score | None = None
    audit: Audit | None = None
    format: int = FORMAT


@dataclass(frozen=True)
class Entry:
    path: Path
    profile: str | None
    """The name of the file's profile, or None for a file that lies outside every profile."""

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
        """The paths of the files that are renamed and removed together with this one."""
        return self.notes_path, self.marks_path

    def notes(self) -> Notes:
        if self.notes_path.exists():
            remedy = "Delete it: it holds only the model's score and audit."
            notes = read_record(self.notes_path, Notes, remedy)
            # The model's file may have been replaced by hand.
            if notes.id == self.card.id:
                return notes
        return Notes(self.card.id)

    def record_result(self, score: Score | None = None, audit: Audit | None = None) -> None:
        """Store a score or an audit, unless the one already stored came from more games."""
        with FileLock(self.path.with_name(LOCK)):
            old = Notes(self.card.id)
            with suppress(DamageError):
                old = self.notes()
            notes = Notes(
                old.id, _with_more_episodes(score, old.score), _with_more_episodes(audit, old.audit)
            )
            write_record(self.notes_path, notes)


def _with_more_episodes(new: _Measured | None, old: _Measured | None) -> _Measured | None:
    return max(filter(None, (new, old)), key=lambda result: result.episodes, default=None)
