"""Reading JSON Lines, which hold one object for each step."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.json

from graybox.errors import GrayboxError
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.table_builder import gathered
from graybox.store.logs.readers.text_file import encoding_of, no_table, opened
from graybox.store.logs.table import LogTable

_BLOCK_BYTES = 4 * 2**20
_NOT_FINITE = re.compile(r"(?:NaN|-Infinity|Infinity)(?=\s*[,\]}])")
"""Python writes these words, which are no JSON."""


def read_json_lines(path: Path, choices: ColumnChoices) -> LogTable:
    columns, rows = gathered(str(path), _batches(path), choices, choices.decimal or ".")
    if not columns:
        raise no_table(path)
    return LogTable(str(path), columns, rows, first_line=1, line_word="record")


def _batches(path: Path) -> Iterator[pa.RecordBatch]:
    """Each block is read by itself, because a later one may have other keys or wider types."""
    first = 1
    with opened(path, "rt", encoding=encoding_of(path)) as file:
        for lines in iter(partial(file.readlines, _BLOCK_BYTES), []):
            lines = [line.lstrip("\ufeff") for line in lines if not line.isspace()]
            block = _NOT_FINITE.sub("null", "".join(lines)).encode() + b"\n"
            options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block))
            try:
                yield from pyarrow.json.read_json(pa.BufferReader(block), options).to_batches()
            except pa.ArrowInvalid as error:
                raise GrayboxError(
                    f"{path} cannot be read as JSON Lines: {_cause(lines, first, str(error))}. "
                    "Write one object on each line, and keep each key to one type."
                ) from error
            first += len(lines)


def _cause(lines: list[str], first: int, reported: str) -> str:
    """Arrow does not say where the syntax fails, and counts rows from the start of its block."""
    for number, line in enumerate(lines, first):
        with suppress(RecursionError, ValueError):
            if isinstance(json.loads(line), dict):
                continue
        return f"record {number} is no JSON object"
    cause, _, row = reported.removeprefix("JSON parse error: ").partition(" in row ")
    return cause.rstrip(".") + (f" in record {first + int(row)}" if row.isdigit() else "")
