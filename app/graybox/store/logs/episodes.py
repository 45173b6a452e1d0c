"""Finding the episodes of a log, whose rows may take turns between several environments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from graybox.spaces.arrays import Array
from graybox.store.logs.table import Column
from graybox.store.logs.titles import END, ENVIRONMENT, EPISODE, START, STEP

Marker = Literal["number", "environment", "start", "end"]
MEANINGS: dict[Marker, str] = {
    "number": "it names each episode",
    "environment": "it tells environments apart",
    "start": "it marks each first step",
    "end": "it marks each last step",
}
_RARE = 0.25


@dataclass(frozen=True)
class Episodes:
    order: Array | None
    """The rows, episode after episode, unless they stand so in the log."""
    starts: Array
    """The place in that order at which each episode begins."""
    finished: Array
    """Whether each was played to its end."""
    are_known: bool = True
    remarks: tuple[str, ...] = ()

    def in_order(self, values: Array) -> Array:
        return values if self.order is None else values[self.order]

    def pairs(self, values: Array, most: int = 200_000) -> tuple[Array, Array]:
        """Return the values at the first steps, and those at the next step of the same episode."""
        some = values[:most] if self.order is None else values[self.order[:most]]
        goes_on = np.ones(len(some), bool)
        goes_on[self.starts[self.starts < len(some)]] = False
        return some[:-1][goes_on[1:]], some[1:][goes_on[1:]]


def marker_by_title(column: Column) -> Marker | None:
    if column.is_observation or not column.is_read:
        return None
    if EPISODE.fullmatch(column.key):
        return "number"
    if ENVIRONMENT.fullmatch(column.key) and (column.is_text or column.is_whole):
        return "environment"
    return "start" if column.key in START else "end" if column.key in END else None


def marker_by_values(column: Column) -> Marker:
    """A flag is seldom set, and hardly ever twice in a row. Anything else names the episodes."""
    flags = column.as_numbers()
    is_set = flags.values == 1
    is_flag = not flags.strays and (is_set | (flags.values == 0)).sum() + len(flags.missing) == len(
        is_set
    )
    is_seldom = is_set.mean() <= _RARE and (is_set[1:] & is_set[:-1]).sum() <= _RARE * is_set.sum()
    if not (is_flag and (is_seldom or column.is_true_or_false)):
        return "number"
    return "start" if is_set[0] else "end"


def episodes_of(
    rows: int, markers: Sequence[tuple[Column, Marker]], others: Sequence[Column]
) -> Episodes:
    """`others` are the remaining columns, among which a counter of steps may show turns."""

    def values_of(wanted: Marker) -> list[Array]:
        return [_filled(column) for column, marker in markers if marker == wanted]

    def flags_of(wanted: Marker) -> Array | None:
        flags = [np.nan_to_num(own.as_numbers().values) != 0 for own, m in markers if m == wanted]
        return np.any(flags, axis=0) if flags else None

    numbers, lanes = values_of("number"), values_of("environment")
    firsts, lasts = flags_of("start"), flags_of("end")
    remarks = []
    if not (lanes or _take_turns(numbers)) and (turns := _turns_by_step(others)):
        lanes = [np.resize(np.arange(turns[1], dtype=np.int32), rows)]
        remarks.append(f"{turns[0]} has each value {turns[1]} times, so the rows take turns.")
    order = _grouped(lanes)
    if _take_turns([_ordered(own, order) for own in numbers], _ordered_or_none(lasts, order)):
        order = _grouped([*lanes, *numbers])
    elif not lanes and _come_back(numbers):
        remarks.append("Episodes that have the same name but stand apart are taken as two.")
    begins = _changes([_ordered(own, order) for own in (*lanes, *numbers)], rows)
    if firsts is not None:
        begins |= _ordered(firsts, order)
    if lasts is not None:
        begins[1:] |= _ordered(lasts, order)[:-1]
    starts = np.flatnonzero(begins)
    finished = np.full(len(starts), bool(numbers) or firsts is not None or lasts is not None)
    if lasts is not None:
        # Where a flag ends all other episodes, an environment's last one was cut off without it.
        ends = np.append(starts[1:], rows) - 1
        is_flagged = _ordered(lasts, order)[ends]
        is_final = np.roll(_changes([_ordered(own, order) for own in lanes], rows), -1)[ends]
        if not (lanes or order is None):
            is_final = ~is_flagged & (is_flagged.mean() > 0.5)
        if is_flagged[~is_final].all() and (is_flagged.any() or not numbers):
            finished = is_flagged
    if order is not None:
        remarks.append("The rows take turns between episodes that were played side by side.")
    return Episodes(order, starts, finished, len(starts) > 1 or bool(markers), tuple(remarks))


def _filled(column: Column) -> Array:
    """Return its values, where a missing one is that of the row above."""
    if not len(column.missing):
        return column.values
    rows = np.arange(len(column.values))
    rows[column.missing] = 0
    return np.nan_to_num(column.values[np.maximum.accumulate(rows)])


def _ordered(values: Array, order: Array | None) -> Array:
    return values if order is None else values[order]


def _ordered_or_none(values: Array | None, order: Array | None) -> Array | None:
    return None if values is None else _ordered(values, order)


def _changes(keys: Sequence[Array], rows: int) -> Array:
    """Tell for each row whether it is the first, or differs from the one above in any key."""
    changes = np.zeros(rows, bool)
    changes[0] = True
    for key in keys:
        changes[1:] |= key[1:] != key[:-1]
    return changes


def _grouped(keys: Sequence[Array]) -> Array | None:
    """Return the order that brings equal keys together, unless they are together already."""
    return np.lexsort(keys[::-1]).astype(np.int32) if _come_back(keys) else None


def _come_back(keys: Sequence[Array]) -> int:
    """Count the runs of equal keys that follow another run of the same keys."""
    if not keys:
        return 0
    runs = _changes(keys, len(keys[0]))
    firsts = [key[runs] for key in keys]
    order = np.lexsort(firsts)
    return int((~_changes([key[order] for key in firsts], len(order))).sum())


def _take_turns(numbers: Sequence[Array], lasts: Array | None = None) -> bool:
    """Tell episodes that were played side by side from two runs that number theirs alike."""
    if not (returns := _come_back(numbers)):
        return False
    switches = _changes(numbers, len(numbers[0]))[1:]
    if lasts is not None and lasts.any():
        return bool(2 * (switches & ~lasts[:-1]).sum() > returns)
    return bool(returns > _RARE * len(switches))


def _turns_by_step(columns: Sequence[Column]) -> tuple[str, int] | None:
    """Return the counter of steps that runs 0, 0, 0, 1, 1, 1, ..., and the length of a turn."""
    for column in columns:
        if column.key in STEP and column.is_read and column.is_whole:
            steps = column.values
            turn = int(np.argmax(steps != steps[0]))
            if turn > 1 and len(steps) % turn == 0 and len(steps) > 2 * turn:
                turns = steps.reshape(-1, turn)
                if (turns == turns[:, :1]).all() and (turns[1:, 0] > turns[:-1, 0]).all():
                    return column.title, turn
    return None
