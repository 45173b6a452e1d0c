"""Writing a file whole or not at all, and saying so when one cannot be read."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from pickle import UnpicklingError
from uuid import uuid4
from zipfile import BadZipFile

import msgspec
from safetensors import SafetensorError
from zstandard import ZstdError

from graybox.errors import GrayboxError

DRAFT = ".draft-"
_SIGNS_OF_DAMAGE = (
    BadGzipFile,
    BadZipFile,
    EOFError,
    IndexError,
    KeyError,
    msgspec.DecodeError,
    RuntimeError,
    SafetensorError,
    UnpicklingError,
    ValueError,
    zlib.error,
    ZstdError,
)


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A hidden path to write to. Whatever was not published from it is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{DRAFT}{uuid4().hex}"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def publish(draft: Path, target: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)


def write_whole(target: Path, content: bytes) -> None:
    with draft_in(target.parent) as draft:
        draft.write_bytes(content)
        publish(draft, target)


@contextmanager
def reading(
    path: Path, remedy: str = "Restore it from a copy, or make it again."
) -> Iterator[None]:
    """Turn every way in which parsing `path` can fail into one message."""
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        raise GrayboxError(f"{path} is damaged or incomplete. {remedy}") from error
