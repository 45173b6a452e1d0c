"""Text measured in columns, so that wide scripts stay within the room that a figure gives them."""

import re
import textwrap
import unicodedata
from typing import Any

_FILLER = "\0"
_JOINERS = "\u200c\u200d"
_NARROW = (range(0x0590), range(0x0600, 0x0700), range(0x1D00, 0x2300))
"""What a typewriter font has: the alphabets of Europe, Arabic, and the signs of arithmetic."""
_LIGATURES = range(0xFDF0, 0xFDFE)
"""Each of these is a whole Arabic phrase."""


def columns(text: str) -> int:
    """Count the columns that a line takes at most. Its font is not known, so doubt counts two."""
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def wrapped(text: str, width: int, **options: Any) -> list[str]:
    """Wrap text to a number of columns, with the options of `textwrap.wrap`."""
    padded = "".join(letter + _FILLER * (_columns_of(letter) - 1) for letter in text)
    lines = (line.replace(_FILLER, "") for line in textwrap.wrap(padded, width, **options))
    return list(filter(None, lines))


def printable(text: str) -> str:
    """Drop what no font draws, but for the joiners by which Persian and emoji are spelt."""
    spaced = re.sub(r"\s", " ", text)
    return "".join(letter for letter in spaced if letter.isprintable() or letter in _JOINERS)


def cut(text: str, width: int) -> str:
    """Return the text, or as much of its start as fits with an ellipsis."""
    if columns(text) <= width:
        return text
    start = text[:width]
    while columns(start) >= width:
        start = start[:-1]
    return f"{start}…"


def _columns_of(letter: str) -> int:
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0
    if ord(letter) in _LIGATURES:
        return 12
    return 1 if any(ord(letter) in block for block in _NARROW) else 2
