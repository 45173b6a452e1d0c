"""Telling whether `2.510` is two and a half, or two thousand five hundred and ten."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from graybox.errors import GrayboxError
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.printed_values import CURRENCIES, GROUP_SPACES, matching

_OTHER = {".": ",", ",": "."}
_NAMES = {".": "point", ",": "comma"}
_ENOUGH_CELLS = 1_000_000
_FIRST_ROWS = 500
_SENTINELS = 2
"""So many bare whole numbers may stand for "unknown" in a column of decimals."""


@dataclass
class _Evidence:
    """Each field has one cell that shows it, for each of the two marks."""

    decimals: dict[str, str] = field(default_factory=dict)
    thousands: dict[str, str] = field(default_factory=dict)
    either: dict[str, str] = field(default_factory=dict)
    either_among_whole: dict[str, str] = field(default_factory=dict)

    def find_decimals(self, cells: pa.Array) -> None:
        for mark in _marks_in(cells):
            grouped = rf"[1-9]\d{{0,2}}([{_OTHER[mark]}{GROUP_SPACES}]\d{{3}})+[{mark}]\d+"
            plain = rf"\d*[{mark}](\d\d?|\d{{4,}})|(0|\d{{4,}})?[{mark}]\d{{3}}"
            _note(self.decimals, mark, _cells_like(cells, f"{plain}|{grouped}"))

    def find_thousands(self, cells: pa.Array) -> None:
        bare = _cells_like(cells, r"\d{1,3}").unique()
        for mark in _marks_in(cells):
            group = rf"[1-9]\d{{0,2}}[{mark}]\d{{3}}"
            doubtful = _cells_like(cells, group)
            _note(self.either, mark, doubtful)
            _note(self.thousands, mark, _cells_like(cells, rf"{group}[{mark}]\d{{3}}"))
            if len(bare):
                _note(self.either_among_whole, mark, doubtful)
            if len(bare) > _SENTINELS:
                # No program prints 540 without decimals, and 2.510 with a needless one.
                _note(self.thousands, mark, _cells_like(doubtful, rf"\d+[{mark}]\d\d0"))


def decimal_mark_of(
    name: str, batches: Iterable[Sequence[pa.Array]], choices: ColumnChoices, *, by_commas: bool
) -> tuple[str, list[str]]:
    """Return the decimal mark of a file's text cells, and what must be said about it.

    A file that is separated `by_commas` comes from a place that writes decimal points.
    """
    if choices.decimal:
        return choices.decimal, []
    seen = _evidence_in(batches)
    remedy = f"Say which is the decimal mark with {choices.option('decimal')}."
    if len(seen.decimals) == 1:
        return next(iter(seen.decimals)), []
    if len(seen.thousands) == 1 and not seen.decimals:
        [(mark, cell)] = seen.thousands.items()
        read = f"{cell} is read as {cell.replace(mark, '')}"
        return _OTHER[mark], [f"A {_NAMES[mark]} separates thousands here, so {read}."]
    doubtful = seen.either.get(",") or (not by_commas and seen.either_among_whole.get("."))
    if shown := " beside ".join((seen.decimals or seen.thousands).values()) or doubtful:
        raise GrayboxError(
            f"{name} has numbers such as {shown}, so a {_NAMES[',' if ',' in shown else '.']} "
            f"may mark decimals or thousands. {remedy}"
        )
    if (shown := seen.either.get(".")) and not by_commas:
        return ".", [f"Warning: {shown} is read with a decimal point, not as thousands. {remedy}"]
    return ".", []


def _evidence_in(batches: Iterable[Sequence[pa.Array]]) -> _Evidence:
    """One number that can be read in only one way settles it for the whole file."""
    seen, cells_seen = _Evidence(), 0
    for batch in batches:
        marked = [cells for cells in batch if _marks_in(cells)]
        for rows in (slice(_FIRST_ROWS), slice(None)):
            for cells in marked:
                seen.find_decimals(cells[rows])
            if seen.decimals:
                return seen
        for cells in marked:
            seen.find_thousands(cells)
        if (cells_seen := cells_seen + sum(map(len, marked))) > _ENOUGH_CELLS:
            break
    return seen


def _marks_in(cells: pa.Array) -> list[str]:
    text = np.frombuffer(cells.buffers()[2] or b"", np.uint8)
    return [mark for mark in _OTHER if (text == ord(mark)).any()]


def _cells_like(cells: pa.Array, number: str) -> pa.Array:
    before, after = rf"[-+\x{{2212}}\s\"{CURRENCIES}]*", r"([eE][-+]?\d+)?\s*[^\d.,\s]{0,5}\s*"
    places = np.flatnonzero(matching(cells, f"{before}({number}){after}"))
    return cells.take(pa.Array.from_buffers(pa.int64(), len(places), [None, pa.py_buffer(places)]))


def _note(notes: dict[str, str], mark: str, cells: pa.Array) -> None:
    if len(cells):
        notes.setdefault(mark, cells[0].as_py().strip())
