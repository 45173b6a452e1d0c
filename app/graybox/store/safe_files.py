"""This module writes a file whole or not at all, and reports a file that cannot be read."""

import os
import shutil
import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from gzip import BadGzipFile
from pathlib import Path
from pickle import UnpicklingError
from uuid import uuid4
from zipfile import BadZipFile

import msgspec
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from zstandard import ZstdError

from graybox.errors import GrayboxError, LimitError

DRAFT = ".draft-"
_DRAFTS = DRAFT + "[0-9a-f]" * 32
"""Only the names that `draft_in` gives are swept, as an export goes to a folder of the user's."""
LOCK = ".lock"
"""The name of each folder's lock file.

The lock is held while a name is being taken, or a file is being read and rewritten.
"""
_ABANDONED_SECONDS = 24 * 3600
_SIGNS_OF_DAMAGE = (
    AssertionError,
    AttributeError,
    BadGzipFile,
    BadZipFile,
    EOFError,
    IndexError,
    KeyError,
    MemoryError,
    msgspec.DecodeError,
    OverflowError,
    RuntimeError,
    SafetensorError,
    struct.error,
    TypeError,
    UnpicklingError,
    ValueError,
    zlib.error,
    ZstdError,
)


class DamageError(GrayboxError):
    pass


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """Yield a hidden path for a file or a folder, and remove that unless it was published."""
    folder.mkdir(parents=True, exist_ok=True)
    _sweep_drafts(folder)
    draft = folder / f"{DRAFT}{uuid4().hex}"
    try:
        yield draft
    finally:
        _remove(draft)


def _sweep_drafts(folder: Path) -> None:
    """Remove the old drafts that killed processes left behind."""
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(draft)


def _remove(draft: Path) -> None:
    if draft.is_dir() and not draft.is_symlink():
        shutil.rmtree(draft)
    else:
        draft.unlink(missing_ok=True)


def publish(draft: Path, target: Path) -> None:
    """Flush a draft to disk, and move it to `target` in one atomic step."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)


def write_atomically(target: Path, content: bytes) -> None:
    with draft_in(target.parent) as draft:
        draft.write_bytes(content)
        publish(draft, target)


@contextmanager
def claimed(lock: Path, refusal: str) -> Iterator[None]:
    """Hold a lock file for this process, or raise `refusal` at once if it is held already."""
    try:
        held = FileLock(lock).acquire(timeout=0)
    except Timeout:
        raise GrayboxError(refusal) from None
    with held:
        yield


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(
            f"It holds {size:,} bytes, over the limit of {limit:,}. Check where it came from."
        )


@contextmanager
def reading(
    path: Path, remedy: str = "Restore it from a copy, or make it again."
) -> Iterator[None]:
    """Turn every way in which parsing `path` can fail into one message."""
    try:
        yield
    except LimitError as error:
        raise GrayboxError(f"{path}: {error}") from error
    except _SIGNS_OF_DAMAGE as error:
        raise DamageError(f"{path} is damaged or incomplete. {remedy}") from error
