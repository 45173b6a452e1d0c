"""Reading CSV, as programs write it and as spreadsheets save it."""

import csv
import re
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from io import StringIO
from itertools import compress, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from graybox.errors import GrayboxError
from graybox.play.read_ahead import read_ahead
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.decimal_mark import decimal_mark_of
from graybox.store.logs.readers.header import (
    FIRST_ROWS,
    Header,
    Row,
    TableBody,
    header_among,
    too_many_cells,
    trimmed,
)
from graybox.store.logs.readers.table_builder import gathered
from graybox.store.logs.readers.text_file import encoding_of, is_gzipped, no_table, opened
from graybox.store.logs.table import LogTable, check_size

_SEPARATORS = ",;\t| "
_BLOCK_BYTES = 2 * 2**20
_BRACKETS = re.compile(r"\s*[\w.]*[\[(]")


@dataclass(frozen=True)
class _Layout:
    encoding: str
    separator: str
    header: Header
    width: int
    """The number of cells in a usual row, with any empty ones at its end."""


def read_csv(path: Path, choices: ColumnChoices) -> LogTable:
    layout, name = _layout_of(path, choices), str(path)
    check_size(name, columns=layout.width)
    by_commas, body = layout.separator == ",", TableBody(name, layout.header)
    try:
        with closing(_blocks(path, layout)) as blocks:
            heeded = [not choices.ignores(title) for title in body.titles]
            texts = (list(compress(block, heeded)) for block in blocks)
            mark, remarks = decimal_mark_of(name, texts, choices, by_commas=by_commas)
        with read_ahead(body.batches(_blocks(path, layout))) as batches:
            columns, rows = gathered(name, batches, choices, mark)
    except (csv.Error, pa.ArrowInvalid, UnicodeError) as error:
        raise GrayboxError(
            f"{path} cannot be read as CSV: {str(error).splitlines()[0][:200]}. "
            "Check that each quote is closed, and save it again as UTF-8."
        ) from error
    return LogTable(
        name, columns, rows, layout.header.line + 1, body.skipped, remarks=(*remarks, *body.remarks)
    )


def _layout_of(path: Path, choices: ColumnChoices) -> _Layout:
    encoding = encoding_of(path)
    with opened(path, "rt", encoding=encoding, errors="replace", newline="") as file:
        text = file.read(_BLOCK_BYTES).removeprefix("\ufeff")
    layouts: list[_Layout] = []
    for separator in _SEPARATORS:
        rows: list[Row] = []
        with suppress(csv.Error):
            lines = enumerate(_split(StringIO(text, newline=""), separator), 1)
            rows += islice((row for row in lines if trimmed(row[1])), FIRST_ROWS)
        if separator == " ":
            # Any sentence has spaces, so they separate cells only where nothing else does.
            rows = [] if layouts else [(line, cells[cells[0] == "#" :]) for line, cells in rows]
        if header := header_among(rows, choices):
            below = [cells for line, cells in rows if line > header.line]
            header = _over_row_names(header, below, text)
            [(width, _)] = Counter(map(len, below)).most_common(1) or [(0, 0)]
            if separator != " " or any(len(trimmed(own)) == len(header.cells) for own in below):
                layouts.append(_Layout(encoding, separator, header, max(width, len(header.cells))))
    if not layouts:
        raise no_table(path)
    return max(layouts, key=lambda layout: layout.header.rank)


def _over_row_names(header: Header, below: Sequence[list[str]], text: str) -> Header:
    """R's `write.table` numbers each row in quotes, and gives that column no title."""
    is_numbered = [cells[0] for cells in below[:3]] == ["1", "2", "3"] and '\n"1"' in text
    if is_numbered and all(len(cells) == len(header.cells) + 1 for cells in below[:3]):
        return replace(header, cells=("", *header.cells))
    return header


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Yield each row's cells. An array that was written without quotes stays one cell."""
    for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        joined: list[str] = []
        for cell in cells:
            if joined and _is_open_array(joined[-1]):
                joined[-1] += f", {cell}"
            else:
                joined.append(cell)
        yield cells if joined and _is_open_array(joined[-1]) else joined


def _is_open_array(cell: str) -> bool:
    return bool(_BRACKETS.match(cell)) and sum(map(cell.count, "[(")) > sum(map(cell.count, "])"))


def _blocks(path: Path, layout: _Layout) -> Generator[list[pa.Array], None, None]:
    """Yield the cells of every line under the header, as text, some thousand rows at a time.

    Arrow hands over the rows that have more or fewer cells than usual, which are put back.
    """
    uneven: deque[tuple[int, str]] = deque()
    line, names = 1, list(map(str, range(layout.width)))

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append((row.number, row.text))
        return "skip"

    def completed(cells: list[pa.Array]) -> list[pa.Array]:
        rows: list[tuple[int, str]] = []
        while uneven and uneven[0][0] <= line + len(cells[0]) + len(rows):
            rows.append(uneven.popleft())
        return _with_rows(path, layout, cells, rows, line) if rows else cells

    stream = pa.input_stream(str(path), "gzip" if is_gzipped(path) else None)
    reading = pyarrow.csv.ReadOptions(
        use_threads=False,
        block_size=_BLOCK_BYTES,
        column_names=names,
        encoding=layout.encoding.replace("utf_8", "utf8"),
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=layout.separator,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=set_aside,
    )
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    last: list[pa.Array] = []
    with pyarrow.csv.open_csv(stream, reading, parsing, as_text) as batches:
        for batch in _then_empty(batches):
            cells = completed(batch.columns)
            above = max(0, layout.header.line + 1 - line)
            line += len(cells[0])
            if len(cells[0]) > above:
                yield (last := [column[above:] for column in cells])
    if any(str(column[-1]).count("\n") > 1 and "[" not in str(column[-1]) for column in last):
        raise csv.Error(f"a quote in line {line - 1} runs to the end of the file")


def _then_empty(batches: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """The last rows of a file may all have been set aside."""
    yield from batches
    yield pa.RecordBatch.from_arrays(
        [pa.nulls(0, pa.string())] * len(batches.schema), schema=batches.schema
    )


def _with_rows(
    path: Path, layout: _Layout, cells: list[pa.Array], uneven: list[tuple[int, str]], first: int
) -> list[pa.Array]:
    """Return the cells of the lines from `first` on, with the uneven rows in their places."""
    rows = []
    for line, text in uneven:
        is_step = line > layout.header.line
        row = trimmed(next(_split([text], layout.separator), [])) if is_step else []
        if len(row) > len(layout.header.cells):
            raise too_many_cells(str(path), line, len(row), len(layout.header.cells))
        rows.append(row + [""] * (layout.width - len(row)))
    is_uneven = np.zeros(len(cells[0]) + len(rows), bool)
    is_uneven[[line - first for line, _ in uneven]] = True
    order = np.argsort(np.argsort(is_uneven, kind="stable"))
    return [
        pa.concat_arrays([usual, pa.array(added, pa.string())]).take(order)
        for usual, added in zip(cells, zip(*rows, strict=True), strict=True)
    ]
