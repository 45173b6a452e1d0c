"""What a user does to a game. With the seed, that is all it takes to play it again."""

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
    """Everything that is in force at one step."""

    action: EditedAction | None = None
    """Played in place of the model's own."""
    mode: str | None = None
    forced: tuple[tuple[int, bool], ...] = ()
    """Questions, and whether each must go right."""
    erased: tuple[int, ...] = ()
    """Cells of the screen, row by row, that the tree sees at their usual value."""
    held: tuple[tuple[int, float], ...] = ()
    """Named features, and the value that the tree sees of each."""


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    """Fields of `Meddling` that hold from this step until another edit sets them."""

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
        """The first step whose move may differ. Its frame, and all before it, are the same."""
        for pair in zip_longest(self.edits, other.edits):
            if pair[0] != pair[1]:
                return min(edit.step for edit in pair if edit)
        return None
