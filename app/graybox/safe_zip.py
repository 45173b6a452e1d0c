"""Safe reading of a zip file that anyone may have made."""

from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from graybox.errors import LimitError

MAX_GROWTH = 1_000_000_000
"""The number of bytes by which a zip's unpacked size may exceed its own."""


class Archive(ZipFile):
    """An archive is a zip file that is refused if it could unpack to too many bytes."""

    def __init__(self, file: Path | IO[bytes]) -> None:
        super().__init__(file)
        try:
            self._check()
        except BaseException:
            self.close()
            raise

    @property
    def unpacked_size(self) -> int:
        return sum(member.file_size for member in self.infolist())

    def unpack(self, name: str) -> bytes:
        """Return a member's bytes, and check its CRC.

        Unlike `read`, this stops at the size that the member declares.
        """
        with self.open(name) as member:
            return member.read(self.getinfo(name).file_size + 1)

    def _check(self) -> None:
        assert self.fp
        if self.unpacked_size > self.fp.seek(0, 2) + MAX_GROWTH:
            raise LimitError(
                f"It unpacks to {self.unpacked_size:,} bytes, and a zip may grow by at most "
                f"{MAX_GROWTH:,}. Check where it came from."
            )
        if any(member.header_offset < 0 for member in self.infolist()):
            raise BadZipFile("bytes are missing before its directory")
        # Python unpacks the other methods without any bound.
        if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in self.infolist()):
            raise LimitError("It is packed by another method than Deflate. Zip it again with that.")
