"""This module checks the names of profiles and models, which must be file names on any system."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import TypeVar

from graybox.errors import GrayboxError

_Item = TypeVar("_Item")

MAX_NAME_LENGTH = 100
AT = "@"
"""`car@7` names the tree of 7 numbers on the curve of the search that made `car`."""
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


def called(name: str, items: Sequence[_Item], name_of: Callable[[_Item], str]) -> list[_Item]:
    """Return the items of exactly this name, or else those that differ only in letter case.

    Letter case may differ, because some file systems ignore it.
    """
    alike = [item for item in items if name_of(item).casefold() == name.casefold()]
    return [item for item in alike if name_of(item) == name] or alike


def with_suffix(name: str, suffix: str) -> str:
    """Add a suffix, and cut the name as far as the greatest length requires."""
    room = MAX_NAME_LENGTH - len(suffix)
    return name.encode()[:room].decode(errors="ignore") + suffix


def free_name(name: str, is_taken: Callable[[str], object]) -> str:
    """Return `name`, with a number added if it is taken, and cut to the greatest length."""
    name = name.replace(AT, "-")  # It may have been made from the name of a tree on a curve.
    suffixes = chain([""], (f"-{number}" for number in count(2)))
    names = (with_suffix(name, suffix) for suffix in suffixes)
    return next(free for free in names if not is_taken(free))
