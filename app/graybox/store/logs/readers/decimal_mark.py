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
_FEW, _MANY = 10, 80
_SENTINELS = 2
"""So many bare whole numbers may stand for "unknown" in a column of decimals."""


@dataclass
class _Evidence:
    """Each field has one cell that shows it, for each of the two marks."""

    decimals: dict[str, str] = field(default_factory=dict)
    thousands: dict[str, str] = field(default_factory=dict)
    padded: dict[str, str] = field(default_factory=dict)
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
            if len(bare) > _SENTINELS or (len(bare) and len(doubtful) < _FEW):
                _note(self.either_among_whole, mark, doubtful)
            if len(bare) > _SENTINELS:
                # No program prints 540 without decimals, and 2.510 with a needless one.
                padded = _cells_like(doubtful, rf"\d+[{mark}]\d\d0")
                _note(self.padded, mark, padded)
                # Of many thousands, a tenth would end in 0.
                if not len(padded) and len(doubtful.unique()) > _MANY:
                    _note(self.decimals, mark, doubtful)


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
    thousands = seen.thousands | seen.padded
    marks = set(seen.decimals) or {_OTHER[mark] for mark in thousands}
    # Between commas, `4.146` is no thousand merely because some text such as "3,4" is there too.
    is_odd = by_commas and marks == {","} and "." in seen.either and "." not in thousands
    if len(marks) == 1 and not is_odd:
        other = _OTHER[mark := marks.pop()]
        cell = seen.padded.get(other) or seen.either.get(other)
        is_sure = seen.decimals or seen.padded
        remark = f"A {_NAMES[other]} separates thousands here, so {cell} is read as "
        remark += f"{(cell or '').replace(other, '')}."
        return mark, [remark if is_sure else f"Warning: {remark} {remedy}"] * bool(cell)
    conflict = [*(seen.decimals or thousands).values(), *([seen.either["."]] if is_odd else [])]
    doubtful = seen.either.get(",") or (not by_commas and seen.either_among_whole.get("."))
    if shown := " beside ".join(conflict) or doubtful:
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
                break
        # Points alone need no more proof, and most files show them in their first rows.
        for cells in marked:
            if set(seen.decimals) != {"."} or "," in _marks_in(cells):
                seen.find_thousands(cells)
        if seen.decimals or (cells_seen := cells_seen + sum(map(len, marked))) > _ENOUGH_CELLS:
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
