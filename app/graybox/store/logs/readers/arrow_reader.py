"""Reading Parquet and data frames, whose columns know their own types."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from graybox.errors import GrayboxError
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.table_builder import gathered
from graybox.store.logs.table import LogTable, check_size

_CELLS_AT_ONCE = 2_000_000
_FRAME = "The data frame"


def read_parquet(path: Path, choices: ColumnChoices) -> LogTable:
    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            chunks = [own.column(place) for own in groups for place in range(own.num_columns)]
            cells, rows = sum(chunk.num_values for chunk in chunks), file.metadata.num_rows
            unpacked = sum(chunk.total_uncompressed_size for chunk in chunks)
            check_size(str(path), rows, cells // max(rows, 1), max(cells, unpacked))
            batches = file.iter_batches(1 + _CELLS_AT_ONCE * rows // max(cells, 1))
            return LogTable(str(path), *gathered(str(path), batches, choices), 1, line_word="row")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise GrayboxError(
            f"{path} is no Parquet table, or it is damaged or incomplete. Write it again."
        ) from error


def read_frame(frame: Any, choices: ColumnChoices) -> LogTable:
    """Read a frame of pandas, or anything else that Arrow takes as a table, such as Polars's."""
    if hasattr(frame, "reset_index"):
        # An index that has a name, such as `episode`, is a column like any other.
        named = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        titles = [" ".join(map(str, t)) if isinstance(t, tuple) else str(t) for t in frame.columns]
        frame = pa.Table.from_arrays([_cells_of(cells) for _, cells in frame.items()], titles)
    table = pa.table(frame)
    batches = table.to_batches(1 + _CELLS_AT_ONCE // max(table.num_columns, 1))
    return LogTable(_FRAME, *gathered(_FRAME, batches, choices), 0, line_word="row")


def _cells_of(series: Any) -> pa.Array:
    """Cells that Arrow has no type for, such as tensors, are read as they are printed."""
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        cells = (cell.tolist() if hasattr(cell, "tolist") else cell for cell in series)
        return pa.array(list(map(str, cells)))
