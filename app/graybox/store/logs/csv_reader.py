"""This module reads logged play from CSV, as programs write it and as spreadsheets save it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.store.logs import column_roles
from graybox.store.logs.log_to_dataset import Log, normalised_name

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 50
_CONTROL = re.compile(r"actions?(_.+|\W*\d+\W*)")
_BOOKKEEPING = re.compile(
    r"|t|step|steps|timestep|time_step|index|seed|return|unnamed:_\d+|next_.+"
)
_BOOLEANS = {"true": "1", "false": "0"}
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null"}
_NUMBER = re.compile(r"\W*\d.*|true|false|[-+]?(nan|inf)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class _Column:
    title: str
    cells: list[str]

    @property
    def key(self) -> str:
        return normalised_name(self.title)

    @property
    def has_numbers(self) -> bool:
        return any(_NUMBER.fullmatch(cell) for cell in self.cells)


def read_csv(path: Path) -> Log:
    lines, columns = _read_table(path)
    decimal_comma = _has_decimal_commas(path, columns)

    def numbers(chosen: list[_Column]) -> Array:
        parsed = [_parse_numbers(path, column, lines, decimal_comma) for column in chosen]
        return np.array(parsed).reshape(len(chosen), len(lines)).T

    actions = [c for c in columns if c.key in column_roles.ACTION] or [
        c for c in columns if _CONTROL.fullmatch(c.key)
    ]
    rewards = [c for c in columns if c.key in column_roles.REWARD and c.has_numbers]
    episode_columns = {
        c.key: numbers([c])[:, 0] for c in columns if c.key in column_roles.START + column_roles.END
    }
    episode_columns |= {c.key: np.array(c.cells) for c in columns if c.key in column_roles.EPISODE}
    others = [
        column
        for column in columns
        if column not in actions + rewards
        and column.key not in episode_columns
        and not _BOOKKEEPING.fullmatch(column.key)
        and not _CONTROL.fullmatch(column.key)
    ]
    features = [column for column in others if column.has_numbers]
    words = [
        cell for cell in actions[0].cells if cell.lower() not in _MISSING and cell[0].isalpha()
    ]
    has_named_actions = len(actions) == 1 and len(words) == len(lines)
    return Log(
        observations=numbers(features),
        actions=np.array(words) if has_named_actions else numbers(actions),
        rewards=numbers(rewards[:1])[:, 0] if rewards else None,
        begins=column_roles.episode_begins(episode_columns),
        feature_names=tuple(column.title for column in features),
        control_names=tuple(column.title for column in actions),
        left_out=tuple(column.title for column in others if not column.has_numbers),
    )


def _read_table(path: Path) -> tuple[list[int], list[_Column]]:
    """Return each row's line number, and the columns under the header."""
    text = str(from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS).best() or "")
    try:
        found = [
            (line, separator, row)
            for separator in _SEPARATORS
            for line, row in islice(_rows(text, separator), _ROWS_ABOVE_HEADER)
            if _is_header(row)
        ]
        if not found:
            raise GrayboxError(
                f"{path} has no header with a column called action. Name each column: the "
                "features, action (or action_0, action_1, ...), and if you like reward and episode."
            )
        # A title above the table may also say "action", so the widest such row is the header.
        first, separator, header = max(
            found, key=lambda entry: (sum(map(bool, entry[2])), -entry[0])
        )
        rows = [
            (line, row) for line, row in _rows(text, separator) if line > first and row != header
        ]
    except csv.Error as error:
        raise GrayboxError(f"{path} cannot be read as CSV: {error}. Save it again.") from error
    if not rows:
        raise GrayboxError(f"{path} has a header and no rows. Log one row for each step.")
    for line, row in rows:
        if len(row) > len(header):
            raise GrayboxError(
                f"{path}, line {line}, has {len(row)} cells under {len(header)} titles. Give each "
                "column a title; if numbers have decimal commas, separate cells with semicolons."
            )
    table = zip_longest(header, *(row for _, row in rows), fillvalue="")
    columns = [_Column(" ".join(title.split()), cells) for title, *cells in table]
    keys = [column.key for column in columns if column.key]
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise GrayboxError(f"{path} has two columns called {twice}. Rename or remove one.")
    return [line for line, _ in rows], [column for column in columns if column.key]


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and cells of each row, skipping empty rows and trailing empty cells."""
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield reader.line_num, cells


def _is_header(row: list[str]) -> bool:
    keys = [normalised_name(cell) for cell in row if cell]
    return len(keys) > 1 and any(
        key in column_roles.ACTION or _CONTROL.fullmatch(key) for key in keys
    )


def _has_decimal_commas(path: Path, columns: list[_Column]) -> bool:
    """Tell whether the file marks decimals with commas.

    One number that can be read in only one way settles that for the whole file.
    """
    with_separators = [
        cell
        for column in columns
        for cell in column.cells
        if re.fullmatch(r"[-+\u2212]?[\d.,\s]*[.,]\d+([eE][-+]?\d+)?", cell)
    ]
    certain = {
        "," if cell.rfind(",") > cell.rfind(".") else ".": cell
        for cell in with_separators
        if not _GROUPED.fullmatch(cell) and not re.search(r"([.,])\d+\1", cell)
    }
    doubtful = next((cell for cell in with_separators if "," in cell), None)
    if len(certain) > 1 or (not certain and doubtful):
        shown = " beside ".join(certain.values()) or doubtful
        raise GrayboxError(
            f"{path} has numbers such as {shown}, so a comma may mark decimals or thousands. "
            "Save it with one decimal mark, and no separator of thousands."
        )
    return "," in certain


def _parse_numbers(
    path: Path, column: _Column, lines: list[int], decimal_comma: bool
) -> list[float]:
    grouping, point = ".," if decimal_comma else ",."
    numbers = []
    for line, cell in zip(lines, column.cells, strict=True):
        text = _BOOLEANS.get(cell.lower(), cell).replace("\N{MINUS SIGN}", "-")
        try:
            number = float(
                re.sub(rf"[{grouping}\s](?=\d{{3}}(\D|$))", "", text).replace(point, ".")
            )
        except ValueError:
            number = np.nan
        if not np.isfinite(number):
            raise GrayboxError(
                f"{path}, line {line}, has {repr(cell) if cell else 'nothing'} under "
                f"{column.title}, which is no finite number. Fill it in, or remove that row."
            )
        numbers.append(number)
    return numbers
