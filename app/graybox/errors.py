"""The errors that users are meant to read, and helpers that word them."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import TypeVar

Word = TypeVar("Word", bound=str)


class GrayboxError(Exception):
    """A GrayboxError reports bad input.

    Its message names the cause and the remedy, and is shown without a traceback.
    """


class LimitError(GrayboxError):
    """A LimitError reports input that exceeds what Graybox reads.

    The code that opened the file puts the file's name before the message.
    """


def did_you_mean(word: str, known: Iterable[str], spell: Callable[[str], str] = str) -> str:
    """Return a sentence that suggests the nearest known word, with a space before it.

    The result is empty if no word is near.
    """
    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), spellings, n=1, cutoff=0.7)
    return f" Did you mean {spell(spellings[nearest[0]])}?" if nearest else ""


def one_of(word: str, known: Iterable[Word], what: str) -> Word:
    """Return the entry of `known` that `word` spells, in any letter case, or raise an error."""
    names = list(known)
    for name in names:
        if name.lower() == word.lower():
            return name
    raise GrayboxError(f"Unknown {what} {word!r}. Choose one of: {', '.join(names)}.")
