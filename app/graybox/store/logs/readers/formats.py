"""The kinds of file that hold a log. A reader is imported only when it is needed."""

import os
import zlib
from collections.abc import Callable
from gzip import BadGzipFile
from importlib import import_module
from pathlib import Path

from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.table import LogTable
from graybox.store.rules_file import holds_rules
from graybox.store.safe_files import DamageError

MINARI_CARD = "metadata.json"
_WORKBOOK = "workbook_reader.read_workbook"
_TEXT = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), "csv_reader.read_csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "json_lines_reader.read_json_lines"),
}
_READERS = {
    **_TEXT,
    **{f"{suffix}.gz": reader for suffix, reader in _TEXT.items()},
    **dict.fromkeys((".parquet", ".pq"), "arrow_reader.read_parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _WORKBOOK),
    ".npz": "array_reader.read_npz",
}
LOG_SUFFIXES = tuple(_READERS)


def log_suffix(path: Path) -> str:
    """Return the end of a name that makes it that of a log, or "" if it has none."""
    return next((suffix for suffix in _READERS if path.name.lower().endswith(suffix)), "")


def minari_folder(path: Path) -> Path | None:
    """Return the folder `data` of the Minari dataset at `path`, or of the file in that folder."""
    is_inside = path.name in (MINARI_CARD, "main_data.hdf5")
    for folder in (path.parent,) if is_inside else (path / "data", path):
        has_episodes = (folder / "main_data.hdf5").is_file() or (folder / "0").is_dir()
        if has_episodes and (folder / MINARI_CARD).is_file():
            return folder
    return None


def is_log(path: Path) -> bool:
    is_file = os.path.isfile(path) and log_suffix(path) and not holds_rules(path)
    return bool(is_file or (os.path.exists(path) and minari_folder(path)))


def log_name(path: Path) -> str:
    if folder := minari_folder(path):
        folder = folder.resolve()
        return folder.parent.name if folder.name == "data" else folder.name
    return path.name[: -len(log_suffix(path))]


def sheets_of(path: Path) -> list[str]:
    """Return the titles of a workbook's sheets. Any other log has none."""
    if _READERS.get(log_suffix(path)) != _WORKBOOK:
        return []
    from graybox.store.logs.readers.workbook_reader import sheet_titles

    return sheet_titles(path)


def read_table(path: Path, choices: ColumnChoices) -> LogTable:
    module, _, name = _READERS.get(log_suffix(path), "minari_reader.read_minari").partition(".")
    read: Callable[[Path, ColumnChoices], LogTable] = getattr(
        import_module(f"{__package__}.{module}"), name
    )
    try:
        return read(path, choices)
    except (BadGzipFile, EOFError, UnicodeError, zlib.error) as error:
        raise DamageError(f"{path} is damaged or incomplete. Save or copy it again.") from error
