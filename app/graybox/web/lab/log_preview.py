"""The table of a log's columns, which the Lab shows before it imports the log."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Lock

import msgspec
from msgspec import Struct

from graybox.errors import GrayboxError
from graybox.pipeline.importing.logs import log_of, reader_of, summary_of, within_memory
from graybox.pipeline.importing.options import ImportOptions
from graybox.play.worker_process import Worker
from graybox.progress import Progress, no_progress
from graybox.store.logs.column_choices import ColumnChoices, Role
from graybox.store.logs.column_roles import roles_of
from graybox.store.logs.readers.formats import is_log, sheets_of
from graybox.store.logs.role_table import ColumnRole, role_table

_ONE_AT_A_TIME = Lock()
"""A log may take gigabytes to read."""


class ColumnForm(Struct, frozen=True, forbid_unknown_fields=True):
    roles: dict[str, Role] = {}
    """The roles that the user has changed, by the columns' names."""
    continuous: bool = False
    sheet: str = ""
    decimal: str = ""


class LogPreview(Struct, frozen=True):
    columns: list[ColumnRole]
    sheets: list[str]
    remarks: list[str]
    problem: str
    """The reason why it cannot be imported as it stands, if there is one."""


def column_choices(columns: str) -> ColumnChoices:
    """Return the choices in the field `columns` of an upload."""
    try:
        form = msgspec.json.decode(columns or "{}", type=ColumnForm)
    except (msgspec.DecodeError, RecursionError) as error:
        raise GrayboxError(f"The field columns cannot be read: {error}.") from None
    roles = tuple(form.roles.items())
    return ColumnChoices(
        roles, False, form.continuous, form.sheet or None, form.decimal or None, "lab"
    )


def log_preview(
    path: Path, options: ImportOptions, reworded: Callable[[str], str]
) -> LogPreview | None:
    """Return what an import would make of a log, or None if the path holds none."""
    if not is_log(path):
        return None
    with _ONE_AT_A_TIME:
        worker = Worker()
        try:
            preview = worker.call(partial(_read, path, options), no_progress)
        finally:
            worker.close()
    remarks, problem = [*map(reworded, preview.remarks)], reworded(preview.problem)
    return msgspec.structs.replace(preview, remarks=remarks, problem=problem)


def _read(path: Path, options: ImportOptions, _: Progress) -> LogPreview:
    columns, sheets = [], []
    try:
        with within_memory(path.name):
            read, sheets = reader_of(path), sheets_of(path)
            roles = roles_of(read(options.columns), options.columns)
            columns = role_table(roles)
            log = log_of(roles, options)
    except GrayboxError as error:
        return LogPreview(columns, sheets, [], str(error))
    return LogPreview(role_table(log.roles), sheets, [*log.remarks, *summary_of(log)], "")
