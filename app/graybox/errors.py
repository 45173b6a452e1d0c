"""The one error that users are meant to read."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import TypeVar

Word = TypeVar("Word", bound=str)


class GrayboxError(Exception):
    """Bad input. The message names the cause and the remedy, and is shown without a traceback."""


class LimitError(GrayboxError):
    """Input past what Graybox reads. Whoever opened the file puts its name before the message."""


def did_you_mean(word: str, known: Iterable[str], spell: Callable[[str], str] = str) -> str:
    """A sentence that suggests the nearest known word, with a space before it; or nothing."""
    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), spellings, n=1, cutoff=0.7)
    return f" Did you mean {spell(spellings[nearest[0]])}?" if nearest else ""


def one_of(word: str, known: Iterable[Word], what: str) -> Word:
    """The entry of `known` that `word` spells, in any letter case."""
    names = list(known)
    for name in names:
        if name.lower() == word.lower():
            return name
    raise GrayboxError(f"Unknown {what} {word!r}. Choose one of: {', '.join(names)}.")
