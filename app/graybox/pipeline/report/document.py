"""A whole report, and its tables as CSV."""

import csv
from dataclasses import dataclass
from io import StringIO
from typing import TypeVar

from msgspec import structs

from graybox.pipeline.report.figures import ReportFigure, figures_of
from graybox.pipeline.report.tables import Link, Probability, Table, TableCell, tables_of
from graybox.pipeline.study.step_cache import by_content
from graybox.store.profiles import Profile
from graybox.store.study_results import ModelResult, Study, TaskResult, read_study

_Model = TypeVar("_Model", bound=ModelResult)

_OPENS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


@dataclass(frozen=True)
class Chapter:
    task: TaskResult
    tables: dict[str, Table]
    figures: dict[str, ReportFigure]


@dataclass(frozen=True)
class Report:
    study: Study
    chapters: list[Chapter]

    def spreadsheets(self) -> dict[str, bytes]:
        """One CSV file for each kind of table, with the rows of all tasks."""
        joined: dict[str, Table] = {}
        for chapter in self.chapters:
            for key, table in chapter.tables.items():
                rows = joined.setdefault(key, Table(key, "", "", [])).rows
                rows += [{"Task": chapter.task.name, **row} for row in table.rows]
        return {key: _csv(table) for key, table in joined.items()}


def report_of(profile: Profile) -> Report:
    study = _with_todays_names(read_study(profile), profile)
    limit = study.max_nodes
    chapters = [Chapter(t, tables_of(t, limit), figures_of(t, limit)) for t in study.tasks]
    return Report(study, chapters)


def spell(cell: TableCell) -> str:
    """As a person reads it."""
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


def _with_todays_names(study: Study, profile: Profile) -> Study:
    """Models may have been renamed since, and so may the profile."""
    stored, refs = by_content(profile), {entry.ref for entry in profile.entries()}

    def todays(model: _Model) -> _Model:
        entry = stored.get((model.id, getattr(model, "mode", None)))
        return structs.replace(model, ref=entry.ref) if entry and model.ref not in refs else model

    tasks = [
        structs.replace(
            task,
            oracles=list(map(todays, task.oracles)),
            datasets=list(map(todays, task.datasets)),
            trees=list(map(todays, task.trees)),
        )
        for task in study.tasks
    ]
    return structs.replace(study, name=profile.name, tasks=tasks)


def _csv(table: Table) -> bytes:
    text, columns = StringIO(), table.columns
    rows = ([_as_data(row.get(column)) for column in columns] for row in table.rows)
    csv.writer(text).writerows([columns, *rows])
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8.


def _as_data(cell: TableCell) -> str | float | None:
    plain = cell.text if isinstance(cell, Link) else cell
    if isinstance(plain, str) and plain.lstrip(" ").startswith(_OPENS_A_FORMULA):
        return f"'{plain}"
    return float(f"{plain:.6g}") if isinstance(plain, float) else plain
