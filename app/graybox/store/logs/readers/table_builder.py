"""Gathering batches of Arrow's arrays into a table, within the limits on its size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from graybox.errors import GrayboxError
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.column_builders import ColumnBuilder, builder_for
from graybox.store.logs.readers.printed_values import records_in
from graybox.store.logs.table import Column, check_size
from graybox.store.logs.titles import is_the_observation, normalised_name, title_of

_Path = tuple[str, ...]


def gathered(
    name: str, batches: Iterable[pa.RecordBatch], choices: ColumnChoices, decimal_mark: str = "."
) -> tuple[tuple[Column, ...], int]:
    """Return the columns and the number of rows. A batch need not have every column."""
    builders: dict[_Path, ColumnBuilder | None] = {}
    rows = 0
    for batch in batches:
        if not rows:
            _check_titles(name, batch.schema.names)
        leaves = dict(_leaves((), batch.schema.names, batch.columns))
        check_size(name, rows + len(batch), len(builders | leaves))
        for path, cells in leaves.items():
            if builders.get(path) is None:
                builders[path] = builder = builder_for(cells, decimal_mark, " ".join(path), choices)
                if builder:
                    builder.skip(rows)
        for path, builder in builders.items():
            if builder and path in leaves:
                builder.add(leaves[path])
            elif builder:
                builder.skip(len(batch))
        rows += len(batch)
        check_size(name, held_bytes=sum(own.held_bytes for own in builders.values() if own))
    columns = [column for path, own in builders.items() for column in _finished(path, own)]
    check_size(name, columns=len(columns))
    return tuple(columns), rows


def _check_titles(name: str, titles: Sequence[str]) -> None:
    seen: set[str] = set()
    for key in filter(None, map(normalised_name, titles)):
        if key in seen:
            raise GrayboxError(f"{name} has two columns called {key}. Rename or remove one.")
        seen.add(key)


def _leaves(
    path: _Path, titles: Sequence[str], arrays: Sequence[pa.Array]
) -> Iterator[tuple[_Path, pa.Array]]:
    """Yield the columns, with one for each key of a record."""
    for title, cells in zip(titles, arrays, strict=True):
        own = (*path, " ".join(title.split()))
        if isinstance(cells, pa.ExtensionArray):
            cells = cells.storage
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if pa.types.is_large_string(cells.type) or pa.types.is_string_view(cells.type):
            cells = cells.cast(pa.string())
        if is_the_observation(title) and pa.types.is_string(cells.type):
            cells = records_in(cells)
        if pa.types.is_struct(cells.type):
            yield from _leaves(own, [field.name for field in cells.type], cells.flatten())
        else:
            yield own, cells


def _finished(path: _Path, builder: ColumnBuilder | None) -> list[Column]:
    is_observation = is_the_observation(path[0])
    title, keys = title_of(path, is_observation=is_observation), path[1:]
    columns = builder.finish(title) if builder else [Column.unread(title, "it is empty")]
    source = path[0] if keys else ""
    return [
        replace(own, source=source or own.source, is_observation=is_observation and own.is_read)
        for own in columns
    ]
