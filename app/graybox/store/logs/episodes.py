"""Finding the episodes of a log, whose rows may take turns between several environments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from graybox.spaces.arrays import Array
from graybox.store.logs.table import Column
from graybox.store.logs.titles import END, ENVIRONMENT, EPISODE, START, STEP

Marker = Literal["number", "environment", "start", "end", "counter"]
MEANINGS: dict[Marker, str] = {
    "number": "it names each episode",
    "environment": "it tells environments apart",
    "start": "it marks each first step",
    "end": "it marks each last step",
    "counter": "it starts again with each episode",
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
        return _ordered(values, self.order)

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
        return "counter" if _restarts(flags) is not None else "number"
    return "start" if is_set[0] else "end"


@dataclass
class _Markers:
    """The values of the columns that tell of episodes, by what they tell."""

    rows: int
    numbers: list[Array]
    lanes: list[Array]
    firsts: Array | None
    lasts: Array | None

    @staticmethod
    def of(rows: int, markers: Sequence[tuple[Column, Marker]]) -> "_Markers":
        def names(wanted: Marker) -> list[Array]:
            return [_filled(column) for column, marker in markers if marker == wanted]

        def flags(wanted: Marker) -> Array | None:
            columns = [column.as_numbers() for column, marker in markers if marker == wanted]
            each = [np.nan_to_num(column.values) != 0 for column in columns]
            return np.any(each, axis=0) if each else None

        return _Markers(rows, names("number"), names("environment"), flags("start"), flags("end"))

    def in_order(self, order: Array | None) -> "_Markers":
        numbers, lanes = (
            [_ordered(own, order) for own in each] for each in (self.numbers, self.lanes)
        )
        firsts, lasts = (
            None if own is None else _ordered(own, order) for own in (self.firsts, self.lasts)
        )
        return _Markers(self.rows, numbers, lanes, firsts, lasts)

    def begins(self) -> Array:
        begins = _changes([*self.lanes, *self.numbers], self.rows)
        if self.firsts is not None:
            begins |= self.firsts
        if self.lasts is not None:
            begins[1:] |= self.lasts[:-1]
        return begins

    def cut_off(self, starts: Array, *, took_turns: bool) -> Array:
        """Where a flag ends all other episodes, an environment's last one lacks it for that."""
        if self.lasts is None:
            return np.zeros(len(starts), bool)
        ends = np.append(starts[1:], self.rows) - 1
        is_flagged, is_final = self.lasts[ends], np.roll(_changes(self.lanes, self.rows), -1)[ends]
        if took_turns and not self.lanes:
            is_final = ~is_flagged & (is_flagged.mean() > 0.5)
        flags_end_all = is_flagged[~is_final].all() and (is_flagged.any() or not self.numbers)
        return np.asarray(~is_flagged & flags_end_all)


def episodes_of(
    rows: int, markers: Sequence[tuple[Column, Marker]], others: Sequence[Column]
) -> Episodes:
    """`others` are the remaining columns, among which a counter of steps may tell more."""
    logged, named = (
        _Markers.of(rows, markers),
        [own.as_numbers() for own, m in markers if m == "counter"],
    )
    counter = next(
        (own for own in others if own.key in STEP and own.is_read and own.is_whole), None
    )
    order, remarks = _order_of(logged, counter)
    ordered = logged.in_order(order)
    begins, has_flags = ordered.begins(), logged.firsts is not None or logged.lasts is not None
    is_told = has_flags or any(np.ptp(own) for own in logged.numbers)
    for column in named or ([counter] if counter and not is_told else []):
        restarts = _restarts(replace(column, values=_ordered(column.values, order)))
        if restarts is not None and not begins[restarts].all():
            begins[restarts] = True
            remarks += [f"An episode begins wherever {column.title} starts again."] * (not named)
    starts = np.flatnonzero(begins)
    have_ends = bool(logged.numbers or named or has_flags)
    finished = ~ordered.cut_off(starts, took_turns=order is not None) & have_ends
    return Episodes(order, starts, finished, len(starts) > 1 or bool(markers), tuple(remarks))


def _order_of(markers: _Markers, counter: Column | None) -> tuple[Array | None, list[str]]:
    """Return the rows episode after episode, and what was assumed. This may add to the lanes."""
    turns = "The rows take turns between episodes that were played side by side."
    if counter and not (markers.lanes or _take_turns(markers.numbers)) and (turn := _turn(counter)):
        markers.lanes.append(np.resize(np.arange(turn, dtype=np.int32), markers.rows))
        turns = f"{counter.title} has each value {turn} times, so {turn} environments take turns."
    keys = [*markers.lanes, *markers.numbers]
    if counter and markers.numbers and (order := _sorted_by(keys, counter)) is not None:
        return order, [f"The rows of each episode are put in the order of {counter.title}."]
    order = _grouped(markers.lanes)
    by_lane = markers.in_order(order)
    if _take_turns(by_lane.numbers, by_lane.lasts):
        order = _grouped(keys)
    elif not markers.lanes and _come_back(markers.numbers):
        return None, ["Episodes that have the same name but stand apart are taken as two."]
    return order, [turns] * (order is not None)


def _restarts(column: Column) -> Array | None:
    """Return the rows in which a counter falls back to its start, if it counts by one otherwise."""
    if column.is_text or len(column.missing):
        return None
    values = column.values
    falls = np.flatnonzero(values[1:] != values[:-1].astype(np.int64) + 1) + 1
    counts = 0 < 2 * len(falls) < len(values) and (values[falls] == values.min()).all()
    return falls if counts else None


def _sorted_by(keys: Sequence[Array], counter: Column) -> Array | None:
    """Return the order of rows that were shuffled or reversed, if a counter of steps settles it."""
    steps, order = counter.values, _grouped(keys)
    begins = _changes([_ordered(key, order) for key in keys], len(steps))
    ordered = _ordered(steps, order)
    if (begins[1:] | (ordered[1:] > ordered[:-1])).all():
        return None
    order = np.lexsort([steps, *keys[::-1]]).astype(np.int32)
    is_settled = _changes([key[order] for key in (*keys, steps)], len(steps)).all()
    return order if is_settled else None


def _filled(column: Column) -> Array:
    """Return its values, where a missing one is that of the row above."""
    if not len(column.missing):
        return column.values
    rows = np.arange(len(column.values))
    rows[column.missing] = 0
    return np.nan_to_num(column.values[np.maximum.accumulate(rows)])


def _ordered(values: Array, order: Array | None) -> Array:
    return values if order is None else values[order]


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


def _turn(counter: Column) -> int | None:
    """Return the length of a turn, if a counter of steps runs as 0, 0, 0, 1, 1, 1, ... does."""
    steps = counter.values
    turn = int(np.argmax(steps != steps[0]))
    if turn < 2 or len(steps) % turn or len(steps) <= 2 * turn:
        return None
    turns = steps.reshape(-1, turn)
    return turn if (turns == turns[:, :1]).all() and np.diff(turns[:, 0]).all() else None
