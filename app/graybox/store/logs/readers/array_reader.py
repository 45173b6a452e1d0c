"""Reading named arrays, from NumPy's NPZ files or from Python."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.spaces.names import key_of
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.column_builders import TIME_STAMP, builder_for, split_array
from graybox.store.logs.readers.side_by_side import Grid, grid_of
from graybox.store.logs.table import SMALLER, Column, LogTable, check_size
from graybox.store.logs.titles import (
    END,
    EPISODE,
    OBSERVATION,
    REWARD,
    START,
    is_the_observation,
    title_of,
)
from graybox.store.safe_files import DamageError, reading

_PICKLED = "Save plain arrays of numbers again with numpy.savez; pickled objects are not read."
_BESIDE = "it is not among the observations"


def read_npz(path: Path, choices: ColumnChoices) -> LogTable:
    arrays, unread = {}, []
    with reading(path, _PICKLED), path.open("rb") as file:
        archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
        for title in archive.files:
            try:
                with reading(path, _PICKLED):
                    arrays[title] = np.asarray(archive[title])
            except DamageError as error:
                if isinstance(error.__cause__, MemoryError):
                    raise GrayboxError(
                        f"{path} is too large for this machine's memory, or damaged. {SMALLER}"
                    ) from error
                if _is_needed(title, choices):
                    raise
                unread.append(Column.unread(title, "it is pickled or damaged"))
    table = read_arrays(arrays, choices, str(path))
    return replace(table, columns=(*table.columns, *unread))


def read_arrays(given: Any, choices: ColumnChoices, name: str = "The log") -> LogTable:
    """Read arrays that have a row for each step. A dictionary of arrays is a Dict observation."""
    arrays = dict(_leaves(name, (), given))
    names = next((arrays.pop(p) for p in list(arrays) if key_of(p[0]) == "feature_names"), None)
    tops = list(dict.fromkeys(path[0] for path in arrays))
    states = list(filter(is_the_observation, tops))
    observed = min(states, key=lambda top: OBSERVATION.index(key_of(top)), default=None)
    actions = [array for path, array in arrays.items() if choices.names_an_action(path[0])]
    if len(arrays) < 2 or not (actions or observed):
        raise GrayboxError(
            f"{name} holds {', '.join(tops) or 'nothing'}. "
            "It needs arrays called observations and actions, with a row for each step."
        )
    observations = [array for path, array in arrays.items() if path[0] == observed]
    flags = [array for path, array in arrays.items() if _is_one_a_step(path[0])]
    grid = grid_of([*actions, *observations][0], observations, flags, choices)
    columns = []
    for path, array in arrays.items():
        is_observation = path[0] == observed
        is_one_flag = array.size == 1 and key_of(path[0]) in END
        rows = grid.rows_of(array, may_run_over=is_observation)
        if rows is not None and (rows.shape[1] == 1 or not _is_one_a_step(path[0])):
            check_size(name, len(rows), rows.shape[1] * is_observation)
            own = _columns_of(path, rows, choices, is_observation=is_observation)
            aside = _BESIDE if observed and not is_observation else ""
            columns += [replace(column, aside=column.aside or aside) for column in own]
        elif is_observation or (_is_needed(path[0], choices) and not is_one_flag):
            raise GrayboxError(
                f"In {name}, {' '.join(path)} has shape {array.shape} beside {grid}. "
                "Give each array one row for each step, and at least one step."
            )
        else:
            columns.append(Column.unread(" ".join(path), "it has no row for each step"))
    columns = _with_names(name, columns, names) + _environment_column(grid)
    return LogTable(name, tuple(columns), grid.rows, remarks=grid.remarks)


def _leaves(
    name: str, path: tuple[str, ...], given: Any
) -> Iterator[tuple[tuple[str, ...], Array]]:
    if isinstance(given, list) and given and isinstance(given[0], Mapping):
        given = {key: [step.get(key) for step in given] for key in given[0]}
    if isinstance(given, Mapping):
        for key, value in given.items():
            yield from _leaves(name, (*path, str(key)), value)
        return
    try:
        array = np.atleast_1d(given)
    except (RuntimeError, TypeError, ValueError) as error:
        raise GrayboxError(
            f"In {name}, {' '.join(path)} is no array: its rows differ in length or in kind. "
            "Join the episodes with numpy.concatenate, and number them in an array called episode."
        ) from error
    if array.dtype.names:
        yield from _leaves(name, path, {field: array[field] for field in array.dtype.names})
    else:
        yield path, array


def _is_one_a_step(title: str) -> bool:
    key = key_of(title)
    return key in (*REWARD, *START, *END) or bool(EPISODE.fullmatch(key))


def _is_needed(title: str, choices: ColumnChoices) -> bool:
    plain = (*OBSERVATION, *REWARD, *START, *END, "episode", "episodes", "feature_names")
    return key_of(title) in plain or (choices.names_an_action(title) and "_" not in key_of(title))


def _columns_of(
    path: tuple[str, ...], rows: Array, choices: ColumnChoices, *, is_observation: bool
) -> list[Column]:
    """Name the numbers of an observation as an environment would: by their keys, or x0, x1, ..."""
    title, keys = title_of(path, is_observation=is_observation), path[1:]
    if rows.dtype.kind in "biuf":
        rows = rows.view(np.int8) if rows.dtype.kind == "b" else rows
        columns = split_array(Column(title, rows, first_gap="NaN or infinite"))
    elif rows.dtype.kind in "mM":
        columns = [Column.unread(title, TIME_STAMP)]
    else:
        titles = [own.title for own in split_array(Column(title, rows))]
        columns = [
            column
            for own, cells in zip(titles, rows.T, strict=True)
            for column in _text_columns(own, cells, choices)
        ]
    if is_observation and not keys:
        columns = [replace(own, title=f"x{place}") for place, own in enumerate(columns)]
    source = path[0] if len(columns) > 1 or keys or is_observation else ""
    return [replace(own, source=source, is_observation=is_observation) for own in columns]


def _text_columns(title: str, values: Array, choices: ColumnChoices) -> list[Column]:
    texts = values.tolist()
    cells = pa.array(
        [c.decode(errors="replace") if isinstance(c, bytes) else str(c) for c in texts]
    )
    if builder := builder_for(cells, choices.decimal or ".", title, choices):
        builder.add(cells)
        return builder.finish(title)
    return [Column.unread(title, "it is empty")]


def _with_names(name: str, columns: list[Column], names: Array | None) -> list[Column]:
    if names is None:
        return columns
    count = sum(column.is_observation for column in columns)
    if names.size != count:
        raise GrayboxError(f"{name} needs {count} feature_names, one for each.")
    titles = iter(names.astype(str).ravel().tolist())
    return [replace(own, title=next(titles)) if own.is_observation else own for own in columns]


def _environment_column(grid: Grid) -> list[Column]:
    if grid.environments == 1:
        return []
    numbers = np.arange(grid.environments, dtype=np.int32).repeat(grid.steps)
    return [Column("environment", numbers)]
