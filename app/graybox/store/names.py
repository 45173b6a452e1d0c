"""Names of profiles and models. Each becomes a file name, on any system."""

import re

from graybox.errors import GrayboxError

MAX_NAME_LENGTH = 100
_NAME = re.compile(r"\w([\w .+-]*[\w+-])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def is_name(text: str) -> bool:
    return (
        len(text.encode(errors="replace")) <= MAX_NAME_LENGTH
        and _NAME.fullmatch(text) is not None
        and _WINDOWS_DEVICE.fullmatch(text) is None
    )


def check_name(text: str, what: str) -> str:
    if not is_name(text):
        raise GrayboxError(
            f"{text[:MAX_NAME_LENGTH]!r} cannot name a {what}. Use a plain name, not a path: up to "
            f"{MAX_NAME_LENGTH} letters, digits, spaces and . _ + -, with a letter or digit first."
        )
    return text
