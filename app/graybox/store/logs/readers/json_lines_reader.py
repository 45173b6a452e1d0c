"""Reading JSON Lines, which hold one object for each step."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.json

from graybox.errors import GrayboxError
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.table_builder import gathered
from graybox.store.logs.readers.text_file import encoding_of, no_table, opened
from graybox.store.logs.table import Table

_BLOCK_BYTES = 4 * 2**20


def read_json_lines(path: Path, choices: ColumnChoices) -> Table:
    columns, rows = gathered(str(path), _batches(path), choices, choices.decimal or ".")
    if not columns:
        raise no_table(path)
    return Table(str(path), columns, rows, first_line=1, line_word="record")


def _batches(path: Path) -> Iterator[pa.RecordBatch]:
    """Each block is read by itself, because a later one may have other keys or wider types."""
    first = 1
    with opened(path, "rt", encoding=encoding_of(path)) as file:
        for lines in iter(partial(file.readlines, _BLOCK_BYTES), []):
            block = "".join(lines).removeprefix("\ufeff").encode() + b"\n"
            options = pyarrow.json.ReadOptions(use_threads=False, block_size=len(block))
            try:
                yield from pyarrow.json.read_json(pa.BufferReader(block), options).to_batches()
            except pa.ArrowInvalid as error:
                cause, _, row = str(error).removeprefix("JSON parse error: ").partition(" in row ")
                place = f", at record {first + int(row)}" if row.isdigit() else ""
                raise GrayboxError(
                    f"{path} cannot be read as JSON Lines{place}: {cause.rstrip('.')}. Write one "
                    "object on each line, and keep each key to one type."
                ) from error
            first += sum(not line.isspace() for line in lines)
