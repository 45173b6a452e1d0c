"""An entry is one stored oracle, dataset or tree. Its notes lie in a file beside it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from glob import escape
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from msgspec import Struct

from graybox.errors import GrayboxError, did_you_mean
from graybox.store.card_reading import read_card
from graybox.store.cards import Card, TreeCard, identity_of
from graybox.store.names import AT, is_name
from graybox.store.safe_files import LOCK, DamageError
from graybox.store.versioned_json import FORMAT, read_record, write_record
from graybox.trees.audit_result import Audit
from graybox.trees.lineage import CurvePoint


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


class GoneError(GrayboxError):
    """A GoneError says that a model which was held is no longer stored under any name."""

    @staticmethod
    def of(ref: str) -> "GoneError":
        return GoneError(f"{ref} has been removed or replaced. Put it back, or choose another.")


@dataclass(frozen=True)
class Entry:
    """Once its card has been read, an entry holds that model, whatever becomes of its name."""

    path: Path
    profile: str | None
    """The name of the file's profile, or None for a file that lies outside every profile."""
    point: str | None = None
    """The name of another tree in the file, on the curve of the search that made the first."""

    @property
    def name(self) -> str:
        return self.path.stem + self._at_point

    @property
    def ref(self) -> str:
        if self.profile is None:
            return f"{self.path}{self._at_point}"
        return f"{self.profile}/{self.name}"

    @property
    def _at_point(self) -> str:
        return f"{AT}{self.point}" if self.point else ""

    @cached_property
    def card(self) -> Card:
        point = Entry(self.path, self.profile)._point(self.point) if self.point else None
        try:
            return read_card(self.path, point.id if point else None)
        except FileNotFoundError:
            raise GoneError.of(self.ref) from None

    def again(self) -> "Entry":
        """Return the entry of this model as it is named now, or raise a `GoneError`."""
        return self._holders()[0]

    def _holders(self) -> list["Entry"]:
        """Return the file of the old name if it still holds this model, or else all that do."""
        card = self.card
        if (unmoved := replace(self)).holds(card):
            return [unmoved]
        paths = sorted(self.path.parent.glob(f"*{self.path.suffix}"))
        neighbours = (replace(self, path=path) for path in paths if is_name(path.stem))
        if holders := [entry for entry in neighbours if entry.holds(card)]:
            return holders
        raise GoneError.of(self.ref)

    def check_in_place(self) -> None:
        """Refuse to go on with a file that has left, or that no longer holds the card read."""
        held = vars(self).get("card")
        if not self.path.exists() or (held and not replace(self).holds(held)):
            raise GoneError(
                f"{self.ref} has just been renamed, replaced or removed. "
                "Look at what is there now, and try again."
            )

    def holds(self, card: Card) -> bool:
        with suppress(GrayboxError, OSError):
            return identity_of(self.card) == identity_of(card)
        return False

    @property
    def front(self) -> list[CurvePoint]:
        """The points of its search's curve whose trees can be opened."""
        search = self.card.lineage.search if isinstance(self.card, TreeCard) else None
        return [point for point in search.curve if point.names] if search else []

    def at(self, name: str) -> "Entry":
        """Return the tree that has this name on the curve of this one's search."""
        point = self._point(name)
        return self if point.id == self.card.id else Entry(self.path, self.profile, point.names[0])

    def _point(self, name: str) -> CurvePoint:
        if point := next((own for own in self.front if name.lower() in own.names), None):
            return point
        if not (names := [own for point in self.front for own in point.names]):
            raise GrayboxError(
                f"{self.ref} holds no other trees, as one that `gray explain` makes does. "
                f"Leave {AT}{name[:100]} out."
            )
        raise GrayboxError(
            f"{self.ref} has no tree {AT}{name[:100]}.{did_you_mean(name[:100], names)} "
            f"It has {', '.join(AT + own for own in names)}."
        )

    @property
    def notes_path(self) -> Path:
        return self.path.with_name(f"{self.path.name}{self._at_point}.json")

    @property
    def marks_path(self) -> Path:
        return self.path.with_name(f"{self.path.name}{self._at_point}.marks.json")

    @property
    def companions(self) -> tuple[Path, ...]:
        """The paths of the files that are renamed and removed together with this one."""
        of_front = self.path.parent.glob(f"{escape(self.path.name)}{AT}*.json")
        return self.notes_path, self.marks_path, *of_front

    def notes(self) -> Notes:
        if self.notes_path.exists():
            remedy = "Delete it: it holds only the model's score and audit."
            notes = read_record(self.notes_path, Notes, remedy)
            # The model's file may have been replaced by hand.
            if notes.id == self.card.id:
                return notes
        return Notes(self.card.id)

    def record_result(self, score: Score | None = None, audit: Audit | None = None) -> None:
        """Store a score or an audit, unless the one already stored came from more games.

        It follows a model that has been renamed. Nothing then tells that file from a copy of it,
        so each gets the result, which is true of them all.
        """
        self.again()  # Taking the lock would bring back the folder of a deleted profile.
        with FileLock(self.path.with_name(LOCK)):
            for holder in self._holders():
                holder._add_to_notes(score, audit)

    def _add_to_notes(self, score: Score | None, audit: Audit | None) -> None:
        old = Notes(self.card.id)
        with suppress(DamageError):
            old = self.notes()
        # An audit from before `info` was read must not hide one that found something there.
        is_outdated = audit and audit.info and old.audit and old.audit.info is None
        old_audit = None if is_outdated else old.audit
        notes = Notes(
            old.id, _with_more_episodes(score, old.score), _with_more_episodes(audit, old_audit)
        )
        write_record(self.notes_path, notes)


def _with_more_episodes(new: _Measured | None, old: _Measured | None) -> _Measured | None:
    return max(filter(None, (new, old)), key=lambda result: result.episodes, default=None)
