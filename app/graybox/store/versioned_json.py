"""This module holds the format version of stored files, content ids and checksummed JSON files."""

import json
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from graybox.errors import LimitError
from graybox.store.safe_files import check_size, reading, write_atomically

Stored = TypeVar("Stored", bound=Struct)

FORMAT = 1
CHECKSUM = "checksum"
MAX_JSON_BYTES = 100_000_000


class Versioned(Struct):
    format: int


def content_id(parts: Iterable[bytes]) -> str:
    digest = sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:16]


def check_format(stored: int) -> None:
    if stored > FORMAT:
        raise LimitError(
            f"It has format {stored}, and this Graybox reads up to {FORMAT}. "
            "Upgrade Graybox to open it."
        )


def decode_versioned(text: bytes | str, kind: Any) -> Any:
    """Decode JSON as `kind`.

    The format version is checked first, as a newer file may differ in any other way.
    """
    check_format(msgspec.json.decode(text, type=Versioned).format)
    return msgspec.json.decode(text, type=kind)


def write_record(path: Path, record: Struct, indent: int = 2) -> None:
    """A negative indent writes one line."""
    fields = msgspec.json.decode(msgspec.json.encode(record))
    content = msgspec.json.encode(fields | {CHECKSUM: _checksum(fields)})
    write_atomically(path, msgspec.json.format(content, indent=indent) + b"\n")


def read_record(path: Path, kind: type[Stored], remedy: str) -> Stored:
    """Read a JSON file as `kind`, and verify its checksum.

    A file without a checksum is accepted as it is, so that a user can edit one by hand.
    """
    with reading(path, remedy):
        check_size(path.stat().st_size, MAX_JSON_BYTES)
        text = path.read_text("utf-8-sig")
        record: Stored = decode_versioned(text, kind)
        fields = msgspec.json.decode(text)
        if fields.pop(CHECKSUM, None) not in (None, _checksum(fields)):
            raise ValueError("the content does not match its checksum")
    return record


def _checksum(fields: dict[str, Any]) -> str:
    # Python's own encoder is used, as it spells a number the same way in every release.
    return content_id([json.dumps(fields, sort_keys=True).encode()])
