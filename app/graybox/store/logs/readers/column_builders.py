"""A builder gathers one column, batch by batch, in the form that its first cells call for."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graybox.spaces.arrays import Array
from graybox.spaces.names import MISSING_WORDS
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.printed_values import (
    PADDING,
    arrays_in,
    as_array,
    hours_in,
    is_array,
    is_time,
    matching,
    numbers_in,
    shared_unit,
)
from graybox.store.logs.table import MOST_STRAYS, TRUTH, Column, compact

TIME_STAMP = "it is a time stamp"
FREE_TEXT = "it is text that hardly repeats"
_SAMPLE = 2_000
_FEW_LABELS = 20
_BYTES_OF_A_WORD = 150


class ColumnBuilder(Protocol):
    held_bytes: int

    def add(self, cells: pa.Array) -> None: ...

    def skip(self, rows: int) -> None:
        """Add rows in which the column is missing."""

    def finish(self, title: str) -> list[Column]:
        """Return the column, or one for each number of its arrays."""


def builder_for(
    cells: pa.Array, decimal_mark: str, title: str, choices: ColumnChoices
) -> ColumnBuilder | None:
    """Choose by the first cells that hold anything. Return None if none does."""
    kind, as_text = cells.type, choices.keeps_as_text(title)
    if cells.null_count == len(cells):
        return None
    if pa.types.is_duration(kind) or (choices.wants_as_feature(title) and _is_time_of_day(cells)):
        return _Times()
    if _is_list(kind):
        return _arrays_like(_flat_lists(cells))
    if pa.types.is_string(kind):
        return _for_text(cells, decimal_mark, as_text=as_text)
    if pa.types.is_temporal(kind):
        return _Words() if as_text else _Unread(TIME_STAMP)
    checks = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    if any(check(kind) for check in checks):
        return _Numbers(".")
    return _Unread("it holds neither numbers nor text")


def _for_text(cells: pa.Array, decimal_mark: str, *, as_text: bool) -> ColumnBuilder | None:
    texts = (text.strip(PADDING) for text in cells.drop_null()[:_SAMPLE].to_pylist())
    if not (sample := [text for text in texts if text.casefold() not in MISSING_WORDS]):
        is_blank = matching(cells, rf"(?i)[{PADDING}]*({'|'.join(MISSING_WORDS)})[{PADDING}]*")
        rest = cells.filter(~is_blank).drop_null()
        return _for_text(rest, decimal_mark, as_text=as_text) if is_blank.any() else None

    def mostly(check: Callable[[str], bool]) -> bool:
        return 2 * sum(map(check, sample[:99])) > len(sample[:99])

    if as_text:
        return _Words()
    if mostly(is_array) and (arrays := _arrays_like(arrays_in(pa.array(sample)))):
        return arrays
    if mostly(is_time):
        return _Unread(TIME_STAMP)
    if mostly(lambda text: text.startswith("{")):
        return _Unread("it holds a dictionary, whose keys need columns of their own")
    unit = shared_unit(sample)
    numbers, strays = numbers_in(cells.drop_null()[:_SAMPLE], decimal_mark, unit)
    found = numbers[~np.isnan(numbers)]
    if not len(found) + len(strays):
        return None
    # Gears called R, N, 1 and 2 are labels, whereas a slip among many numbers is a fault.
    is_labels = 9 * len(strays) > len(found) and len(set(found.tolist())) <= _FEW_LABELS
    is_truth = all(text.casefold() in TRUTH for text in sample)
    if not (is_labels or is_truth or len(strays) > len(found)):
        return _Numbers(decimal_mark, unit)
    return _Unread(FREE_TEXT) if 2 * len(set(sample)) > _SAMPLE else _Words()


class _Unread:
    held_bytes = 0

    def __init__(self, why: str) -> None:
        self._why = why

    def add(self, cells: pa.Array) -> None:
        return

    def skip(self, rows: int) -> None:
        return

    def finish(self, title: str) -> list[Column]:
        return [Column.unread(title, self._why)]


class _Chunks:
    def __init__(self, gap: Array) -> None:
        """`gap` is the one row that stands for a missing cell."""
        self._gap, self._chunks = gap, list[Array]()
        self._rows = self.held_bytes = 0
        self._strays: dict[int, str] = {}
        self._first_gap = ""

    def skip(self, rows: int) -> None:
        if rows:
            self._first_gap = self._first_gap or "nothing"
            self._keep(np.broadcast_to(self._gap, (rows, *self._gap.shape)))

    def _keep(self, chunk: Array) -> None:
        self._chunks.append(chunk)
        self._rows += len(chunk)
        self.held_bytes += chunk.nbytes

    def _note_faults(self, cells: pa.Array, gaps: Array, strays: Array) -> None:
        if not self._first_gap and len(gaps):
            text = str(cells[gaps[0]].as_py() or "").strip()
            self._first_gap = repr(_short(text)) if text else "nothing"
        for place in islice(strays, MOST_STRAYS - len(self._strays)):
            self._strays[self._rows + int(place)] = _short(str(cells[place].as_py()).strip())

    def _column(self, title: str) -> Column:
        values, self._chunks = np.concatenate(self._chunks), []
        pa.default_memory_pool().release_unused()
        return Column(title, values, first_gap=self._first_gap or "nothing", strays=self._strays)


class _Numbers(_Chunks):
    def __init__(self, decimal_mark: str, unit: str = "") -> None:
        super().__init__(np.array(np.nan, np.float32))
        self._decimal_mark, self._unit = decimal_mark, unit

    def add(self, cells: pa.Array) -> None:
        numbers, strays = _numbers_of(cells, self._decimal_mark, self._unit)
        self._note_faults(cells, np.flatnonzero(~np.isfinite(numbers)), strays)
        self._keep(compact(numbers))

    def finish(self, title: str) -> list[Column]:
        return [self._column(title)]


class _Times(_Numbers):
    """A duration is read in seconds, and a time of day in hours."""

    def __init__(self) -> None:
        super().__init__(".")

    def add(self, cells: pa.Array) -> None:
        if pa.types.is_duration(cells.type):
            numbers = cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
        else:
            numbers = np.array(list(map(hours_in, cells.cast(pa.string()).to_pylist())))
        super().add(pa.array(numbers))


class _Arrays(_Chunks):
    def __init__(self, width: int) -> None:
        super().__init__(np.full(width, np.nan, np.float32))

    def add(self, cells: pa.Array) -> None:
        is_text = not _is_list(cells.type)
        lists = arrays_in(cells.cast(pa.string())) if is_text else _flat_lists(cells)
        width, lengths = len(self._gap), np.nan_to_num(as_array(pc.list_value_length(lists)))
        fits = lengths == width
        found, slips = _numbers_of(lists.filter(fits).flatten(), ".", "")
        numbers = found.reshape(-1, width)
        if not fits.all():
            numbers = np.full((len(cells), width), np.nan, np.result_type(found, np.float32))
            numbers[fits] = found.reshape(-1, width)
        odd = np.flatnonzero(~fits & (lengths > is_text))
        strays = np.union1d(odd, np.flatnonzero(fits)[slips // width])
        self._note_faults(cells, np.flatnonzero(~np.isfinite(numbers).all(axis=1)), strays)
        self._keep(compact(numbers))

    def finish(self, title: str) -> list[Column]:
        return split_array(self._column(title))


class _Words(_Chunks):
    def __init__(self) -> None:
        super().__init__(np.array(-1, np.int8))
        self._places: dict[str, int] = {}

    def add(self, cells: pa.Array) -> None:
        encoded, known = cells.cast(pa.string()).dictionary_encode("encode"), len(self._places)
        places = np.array(list(map(self._place_of, encoded.dictionary.to_pylist())), np.int32)
        self._keep(compact(places)[as_array(encoded.indices)])
        self.held_bytes += _BYTES_OF_A_WORD * (len(self._places) - known)

    def finish(self, title: str) -> list[Column]:
        return [replace(self._column(title), words=tuple(self._places))]

    def _place_of(self, cell: str | None) -> int:
        word = " ".join(unicodedata.normalize("NFC", cell or "").strip(PADDING + "\0").split())
        if word.casefold() in MISSING_WORDS:
            return -1
        return self._places.setdefault(word, len(self._places))


def split_array(whole: Column) -> list[Column]:
    """Return a column for each number of a column of (rows, numbers)."""
    width = whole.values.shape[1]
    if width == 1:
        return [replace(whole, values=whole.values[:, 0])]
    return [
        replace(whole, title=f"{whole.title} {place}", values=values, source=whole.title)
        for place, values in enumerate(whole.values.T)
    ]


def _arrays_like(lists: pa.Array) -> ColumnBuilder | None:
    """Return a builder for arrays of the usual length among these, unless they hold no numbers."""
    [(width, _)] = Counter(pc.list_value_length(lists).drop_null().to_pylist()).most_common(1)
    entries = lists.flatten()[:_SAMPLE]
    if pa.types.is_nested(entries.type) or pa.types.is_binary(entries.type) or not width:
        return _Unread("it holds no list of numbers")
    is_numbers = 2 * len(_numbers_of(entries, ".", "")[1]) < len(entries)
    return _Arrays(width) if is_numbers else None


def _numbers_of(cells: pa.Array, decimal_mark: str, unit: str) -> tuple[Array, Array]:
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return as_array(cells), np.zeros(0, np.int64)
    if pa.types.is_boolean(cells.type):
        return as_array(cells.cast(pa.int8())), np.zeros(0, np.int64)
    return numbers_in(cells.cast(pa.string()), decimal_mark, unit)


def _is_time_of_day(cells: pa.Array) -> bool:
    return not np.isnan([hours_in(str(cell)) for cell in cells.drop_null()[:9].to_pylist()]).all()


def _flat_lists(lists: pa.Array) -> pa.Array:
    """Join each list of lists, such as a matrix, into one list."""
    lists = lists.cast(pa.list_(lists.type.value_type))
    while _is_list(lists.type.value_type):
        inner = lists.values.cast(pa.list_(lists.type.value_type.value_type))
        offsets = inner.offsets.take(lists.offsets)
        lists = pa.ListArray.from_arrays(offsets, inner.values, mask=lists.is_null())
    return lists


def _is_list(kind: pa.DataType) -> bool:
    checks = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    return any(check(kind) for check in checks)


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 60 else f"{text[:40]} ... {text[-15:]}"
