"""Opening a file of text, which may be gzipped."""

import gzip
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from charset_normalizer import from_bytes

from graybox.errors import GrayboxError
from graybox.store.logs.table import SMALLER

MAX_TEXT_BYTES = 500_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK_BYTES = 2**20


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def opened(path: Path, mode: str, **options: Any) -> IO[Any]:
    return cast(IO[Any], (gzip.open if is_gzipped(path) else open)(path, mode, **options))


def encoding_of(path: Path) -> str:
    """Return the encoding, which only a block that is not ASCII can show. Check the size too."""
    sample, size = b"", 0
    with opened(path, "rb") as file:
        for block in iter(partial(file.read, _BLOCK_BYTES), b""):
            if (size := size + len(block)) > MAX_TEXT_BYTES:
                raise GrayboxError(
                    f"{path} unpacks to more than the limit of {MAX_TEXT_BYTES:,} bytes. {SMALLER}"
                )
            if not (sample or block.isascii()):
                sample = block + file.readline(_BLOCK_BYTES) * (b"\0" not in block)
    if not (found := from_bytes(sample, cp_isolation=_ENCODINGS).best()):
        raise no_table(path)
    return found.encoding


def no_table(name: object) -> GrayboxError:
    return GrayboxError(
        f"{name} is no table of steps: it has no header with a column called action. Log a row "
        "for each step, under a row that names the features, action (or action_0, action_1, ...), "
        "and if you like reward and episode."
    )
