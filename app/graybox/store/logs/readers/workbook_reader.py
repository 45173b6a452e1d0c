"""Reading one sheet of a workbook. Its formulas count by the values that were saved with them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial, reduce
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from graybox.errors import GrayboxError, did_you_mean
from graybox.prose import listed
from graybox.safe_zip import Archive
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.decimal_mark import decimal_mark_of
from graybox.store.logs.readers.header import FIRST_ROWS, Header, TableBody, header_among, trimmed
from graybox.store.logs.readers.table_builder import gathered
from graybox.store.logs.readers.text_file import no_table
from graybox.store.logs.table import LogTable
from graybox.store.safe_files import reading

MAX_SHEET_CELLS = 30_000_000
_CELLS_AT_ONCE = 200_000
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')


def sheet_titles(path: Path) -> list[str]:
    with _opened(path) as workbook:
        return _titles_in(workbook)


def read_workbook(path: Path, choices: ColumnChoices) -> LogTable:
    with _opened(path) as workbook:
        sheet, header, remarks = _chosen_sheet(path, workbook, choices)
    name = str(path)
    # Only the cells that hold text can be in doubt.
    texts = (
        [pa.array([cell for cell in cells if isinstance(cell, str)], pa.string()) for cells in own]
        for own in _blocks(sheet, header)
    )
    mark, doubts = decimal_mark_of(name, texts, choices, by_commas=False)
    blocks = (
        [pa.array([_spelt(cell, mark) for cell in cells], pa.string()) for cells in own]
        for own in _blocks(sheet, header)
    )
    # A sheet has room for notes beside its table, which are shown as columns without a title.
    blanks = ("",) * (sheet.width - len(header.cells))
    body = TableBody(name, replace(header, cells=header.cells + blanks))
    columns, rows = gathered(name, body.batches(blocks), choices, mark)
    return LogTable(
        name,
        columns,
        rows,
        header.line + 1,
        body.skipped,
        "row",
        (*remarks, *doubts, *body.remarks),
    )


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    with reading(path, "Save it again."):
        _check_extents(path)
    try:
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as workbook,
        ):
            yield workbook
    except CalamineError as error:
        raise GrayboxError(
            f"{path} is no workbook, or it is damaged or has a password. Save it again."
        ) from error


def _titles_in(workbook: CalamineWorkbook) -> list[str]:
    return [own.name for own in workbook.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]


def _chosen_sheet(
    path: Path, workbook: CalamineWorkbook, choices: ColumnChoices
) -> tuple[CalamineSheet, Header, list[str]]:
    titles, option = _titles_in(workbook), choices.option("sheet")
    wanted = [own for own in titles if (choices.sheet or own).casefold() == own.casefold()]
    if choices.sheet and not wanted:
        raise GrayboxError(
            f"{path} has no sheet {choices.sheet!r}.{did_you_mean(choices.sheet, titles)} "
            f"Name {listed(titles, 'or')} with {option}."
        )
    # Parsing a sheet is slow, so the last one is kept. All of them together might not fit.
    sheet_of = lru_cache(1)(partial(workbook.get_sheet_by_name, load_merged_cells=False))
    headers = {title: own for title in wanted if (own := _header_of(sheet_of(title), choices))}
    headers = {title: own for title, own in headers.items() if own.has_action} or headers
    if not headers:
        raise no_table(path)
    if len(headers) > 1:
        raise GrayboxError(
            f"{path} has a table in each of the sheets {listed(list(headers))}. "
            f"Name the one that holds the log with {option}."
        )
    [(title, header)] = headers.items()
    remark = f"Of its {len(titles)} sheets, {title} is read. Choose another with {option}."
    return sheet_of(title), header, [remark] * (len(wanted) > 1)


def _header_of(sheet: CalamineSheet, choices: ColumnChoices) -> Header | None:
    lines = enumerate(sheet.iter_rows() if sheet.height else (), 1)
    rows = ((line, trimmed(_spelt(cell, ".") for cell in cells)) for line, cells in lines)
    return header_among(list(islice((row for row in rows if row[1]), FIRST_ROWS)), choices)


def _blocks(sheet: CalamineSheet, header: Header) -> Iterator[list[tuple[Any, ...]]]:
    rows = islice(sheet.iter_rows(), header.line, None)
    while block := list(islice(rows, 1 + _CELLS_AT_ONCE // sheet.width)):
        yield list(zip(*block, strict=True))


def _spelt(cell: object, decimal_mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal_mark)
    return str(cell)


def _check_extents(path: Path) -> None:
    """Calamine holds every cell up to a sheet's last one, so one far cell could fill the memory."""
    if not is_zipfile(path):
        return
    with Archive(path) as archive:
        for member in archive.namelist():
            with archive.open(member) as content:
                extent = _EXTENT.search(content.read(4_000))
            if not extent:
                continue
            width = reduce(lambda sum_, letter: 26 * sum_ + letter - ord("@"), extent[1], 0)
            if width * int(extent[2]) > MAX_SHEET_CELLS:
                raise GrayboxError(
                    f"{path} has a sheet that reaches to {(extent[1] + extent[2]).decode()}, over "
                    f"the limit of {MAX_SHEET_CELLS:,} cells. Delete the cells beyond its table, "
                    "or save the table as CSV."
                )
