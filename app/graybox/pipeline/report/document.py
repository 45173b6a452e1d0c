"""A whole report, and its tables as CSV."""

import csv
from dataclasses import dataclass
from io import StringIO

from graybox.pipeline.report.current_names import with_current_names
from graybox.pipeline.report.figures import ReportFigure, figures_of
from graybox.pipeline.report.tables import Link, Probability, Table, TableCell, tables_of
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.study_results import Study, TaskResult, read_study

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "\n")


@dataclass(frozen=True)
class Chapter:
    """A chapter holds the tables and figures of one task."""

    task: TaskResult
    tables: dict[str, Table]
    figures: dict[str, ReportFigure]


@dataclass(frozen=True)
class Report:
    study: Study
    chapters: list[Chapter]

    def spreadsheets(self) -> dict[str, bytes]:
        """Return one CSV file for each kind of table, with the rows of all tasks."""
        joined: dict[str, Table] = {}
        for chapter in self.chapters:
            for key, table in chapter.tables.items():
                rows = joined.setdefault(key, Table(key, "", "", [])).rows
                rows += [{"Task": chapter.task.name, **row} for row in table.rows]
        return {key: _csv(table) for key, table in joined.items()}


def report_of(storage: Storage, profile: Profile) -> Report:
    study = with_current_names(storage, read_study(profile), profile)
    limit = study.max_nodes
    chapters = [Chapter(t, tables_of(t, limit), figures_of(t, limit)) for t in study.tasks]
    return Report(study, chapters)


def spell(cell: TableCell) -> str:
    """Format a cell for a person to read."""
    match cell:
        case None:
            return ""
        case Link():
            return cell.text
        case Probability():
            return "< 0.001" if cell < 0.001 else f"{cell:.3f}"
        case float():
            return f"{cell:z,.{3 if 0 < abs(cell) < 1 else 1}f}".replace("-", "\N{MINUS SIGN}")
        case int():
            return f"{cell:,}"
    return cell


def _csv(table: Table) -> bytes:
    text, columns = StringIO(), table.columns
    rows = ([_csv_value(row.get(column)) for column in columns] for row in table.rows)
    csv.writer(text).writerows([columns, *rows])
    return text.getvalue().encode("utf-8-sig")  # Excel needs the BOM to read UTF-8.


def _csv_value(cell: TableCell) -> str | float | None:
    """Return a cell's value for CSV. Text that a spreadsheet would run as a formula is escaped."""
    plain = cell.text if isinstance(cell, Link) else cell
    if isinstance(plain, str) and plain.lstrip(" ").startswith(_FORMULA_PREFIXES):
        return f"'{plain}"
    return float(f"{plain:.6g}") if isinstance(plain, float) else plain
