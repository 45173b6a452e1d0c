"""Finding the header of a table of text, and the rows under it that hold steps."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.printed_values import PADDING, matching

FIRST_ROWS = 70
"""A header is looked for among so many rows that are not empty."""
_NUMBER = re.compile(r"\W*\d[-+\d.,eE\s\])]*")
_SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|average|avg|mean|median|min|max|count|std"
    r"|summe|gesamt|mittelwert|moyenne|somme):?"
)
_FEW_ROWS = 10

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""


@dataclass(frozen=True)
class Header:
    line: int
    cells: tuple[str, ...]
    """Its cells, up to the last one that holds anything."""
    has_action: bool
    rows_alike: int
    """The number of rows below it, among the first ones, that are as wide as it is."""

    @property
    def rank(self) -> tuple[bool, int, int, int]:
        """A title above the table may also say "action", so the widest such row is the header."""
        alike = 0 if self.has_action else self.rows_alike
        return self.has_action, alike, sum(map(bool, self.cells)), -self.line


def header_among(rows: Sequence[Row], choices: ColumnChoices) -> Header | None:
    """Return the row that names an action or, if none does, one of titles above numbers."""
    rows = [(line, trimmed(cells)) for line, cells in rows]
    headers = []
    for place, (line, cells) in enumerate(rows):
        titles = list(filter(None, cells))
        below = [row for _, row in rows[place + 1 :] if len(row) == len(cells)]
        has_action = any(map(choices.names_an_action, titles))
        heads_numbers = not any(map(_NUMBER.fullmatch, titles)) and any(
            _NUMBER.fullmatch(cell) for row in below for cell in row
        )
        if len(titles) > 1 and (has_action or heads_numbers):
            headers.append(Header(line, tuple(cells), has_action, len(below)))
    return max(headers, key=lambda header: header.rank, default=None)


def trimmed(cells: Iterable[str]) -> list[str]:
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def too_many_cells(name: str, line: int, cells: int, titles: int) -> GrayboxError:
    return GrayboxError(
        f"{name}, line {line}, has {cells} cells under {titles} titles. Give each "
        "column a title; if numbers have decimal commas, separate cells with semicolons."
    )


@dataclass
class TableBody:
    """The body is the rows under a header, less empty ones and repeats of the header."""

    name: str
    header: Header
    remarks: list[str] = field(default_factory=list)
    _skipped: list[Array] = field(default_factory=lambda: [np.zeros(0, np.int32)])

    @property
    def skipped(self) -> Array:
        return np.concatenate(self._skipped)

    @property
    def titles(self) -> list[str]:
        """NumPy writes `# ` before a header. A column without a title is named as pandas does."""
        first, *others = self.header.cells
        cells = enumerate([first.removeprefix("# "), *others])
        return [title or f"Unnamed: {place}" for place, title in cells]

    def batches(self, blocks: Iterable[Sequence[pa.Array]]) -> Iterator[pa.RecordBatch]:
        last = None
        for batch in filter(len, self._filled_batches(blocks)):
            yield from [last] if last else []
            last = batch
        if last:
            yield self._without_totals(last)

    def _without_totals(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Cut off the last rows, if each begins with a word such as `Total` that no step has."""
        while len(batch) > _FEW_ROWS:
            filled = (cells for cells in batch.columns if cells[-1].as_py().strip())
            word = (cells := next(filled, batch[0]))[-1].as_py().strip()
            if not _SUMMARY.fullmatch(word) or matching(cells, rf"\s*{word}\s*").sum() > 1:
                break
            self.remarks.append(f"The row that begins with {word!r} is no step, and is left out.")
            batch = batch[:-1]
        return batch

    def _filled_batches(self, blocks: Iterable[Sequence[pa.Array]]) -> Iterator[pa.RecordBatch]:
        titles, line, rows = self.titles, self.header.line + 1, 0
        for block in blocks:
            for place, cells in enumerate(block[len(titles) :], len(titles) + 1):
                for row in np.flatnonzero(~matching(cells, r"\s*"))[:1]:
                    raise too_many_cells(self.name, line + row, place, len(titles))
            batch = pa.RecordBatch.from_arrays(list(block[: len(titles)]), titles)
            line += len(batch)
            if (is_idle := self._idle_rows(batch)).any():
                self._skipped.append((rows + np.cumsum(~is_idle)[is_idle]).astype(np.int32))
                batch = batch.filter(~is_idle)
            rows += len(batch)
            yield batch

    def _idle_rows(self, batch: pa.RecordBatch) -> Array:
        is_idle = np.ones(len(batch), bool)
        # Short cells are quick to match, and the last columns tend to have them.
        for title, cells in zip(self.header.cells[::-1], batch.columns[::-1], strict=True):
            literal = "".join(rf"\x{{{ord(letter):x}}}" for letter in title)
            is_idle &= matching(cells, rf"[{PADDING}\x{{feff}}]*({literal})?[{PADDING}]*")
            if not is_idle.any():
                break
        return is_idle
