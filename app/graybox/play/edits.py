"""The edits that a user makes to a game. With the seed, they are enough to play it again."""

from bisect import bisect_right
from itertools import zip_longest
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from graybox.settings.verbs import MAX_STEP

MAX_EDITS = 5_000

StepNumber = Annotated[int, Meta(ge=0, le=MAX_STEP)]
Index = Annotated[int, Meta(ge=0, le=2**20)]
Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
EditedAction = Index | tuple[Number, ...]


class Interventions(Struct, frozen=True):
    """Interventions are all the user's changes that are in force at one step."""

    action: EditedAction | None = None
    """The action that is played in place of the model's own."""
    mode: str | None = None
    forced: tuple[tuple[int, bool], ...] = ()
    """The forced questions, each with whether it must go right."""
    erased: tuple[int, ...] = ()
    """The cells of the screen, counted row by row, that the tree sees at their usual value."""
    held: tuple[tuple[int, float], ...] = ()
    """The named features that are held, each with the value that the tree sees."""


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    """An edit sets fields of `Interventions`, from its step until another edit sets them."""

    step: StepNumber
    action: EditedAction | UnsetType | None = UNSET
    mode: Annotated[str, Meta(max_length=40)] | UnsetType | None = UNSET
    forced: tuple[tuple[Index, bool], ...] | UnsetType = UNSET
    erased: tuple[Index, ...] | UnsetType = UNSET
    held: tuple[tuple[Index, Number], ...] | UnsetType = UNSET


Edits = Annotated[tuple[Edit, ...], Meta(max_length=MAX_EDITS)]


class EditSchedule:
    def __init__(self, edits: Edits = ()) -> None:
        self.edits = tuple(sorted(edits, key=lambda edit: edit.step))
        self._steps = [edit.step for edit in self.edits]
        self._states = [Interventions()]
        for edit in self.edits:
            fields = structs.asdict(edit).items()
            changes = {key: value for key, value in fields if key != "step" and value is not UNSET}
            self._states.append(structs.replace(self._states[-1], **changes))

    def at(self, step: int) -> Interventions:
        return self._states[bisect_right(self._steps, step)]

    def fork(self, other: "EditSchedule") -> int | None:
        """Return the first step whose move may differ, or None if the edits are the same.

        That step's frame, and all frames before it, are the same under both schedules.
        """
        for pair in zip_longest(self.edits, other.edits):
            if pair[0] != pair[1]:
                return min(edit.step for edit in pair if edit)
        return None
