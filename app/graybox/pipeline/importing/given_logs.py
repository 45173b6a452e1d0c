"""Telling which Python objects hold a log, and how each is read."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from graybox.pipeline.importing.logs import Read, reader_of
from graybox.store.logs.readers.formats import is_log, log_name

_READERS = "graybox.store.logs.readers"


def given_log(given: Any) -> tuple[Read, str] | None:
    """Return the reader of a path, a data frame, arrays or a Minari dataset, and a name for it."""
    if callable(given) or hasattr(given, "predict"):
        return None
    if type(given).__name__ == "MinariDataset":
        given = given.storage.data_path
    if isinstance(given, str | PathLike):
        return (reader_of(Path(given)), log_name(Path(given))) if is_log(Path(given)) else None
    if hasattr(given, "columns") and (
        hasattr(given, "__arrow_c_stream__") or hasattr(given, "index")
    ):
        return partial(import_module(f"{_READERS}.arrow_reader").read_frame, given), "log"
    if isinstance(given, tuple) and len(given) == 2:
        given = dict(zip(("observations", "actions"), given, strict=True))
    is_rows = isinstance(given, list) and given and isinstance(given[0], Mapping)
    if (
        is_rows
        or isinstance(given, Mapping)
        or getattr(getattr(given, "dtype", None), "names", None)
    ):
        return partial(import_module(f"{_READERS}.array_reader").read_arrays, given), "log"
    return None
