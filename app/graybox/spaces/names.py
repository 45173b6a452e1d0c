"""Checking and comparing the names that users give to features, categories and actions."""

import re
from collections.abc import Sequence

from graybox.errors import GrayboxError
from graybox.spaces.features import Feature

EMPTY = "empty"
MISSING_WORDS = ("", "nan", "na", "n/a", "#n/a", "<na>", "nat", "null")
"""These mean "missing" in any column of a log. `None` or a dash does so only among numbers."""
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)")


def key_of(title: str) -> str:
    """Return a title's words alone: `EpisodeID` and `episode.id (#)` are both `episode_id`."""
    name = Feature.parse(title).name
    spaced = _WORD_BREAK.sub(" ", title if title.removeprefix(name)[2:-1].isdigit() else name)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold())) or name


def category_key(word: str) -> str:
    """Return what all spellings of a category share. Single letters, as `k` and `K`, stay apart."""
    word = word.strip()
    return word if len(word) == 1 else word.casefold()


def checked_names(names: Sequence[str], count: int, what: str) -> tuple[str, ...]:
    """Return exactly `count` different names, with their white space tidied."""
    plain = tuple(" ".join(str(name).split()) for name in names)
    if isinstance(names, str) or len(plain) != count:
        raise GrayboxError(f"There are {count} {what}s. Give a list of {count} {what} names.")
    if len(set(plain)) < count or not all(plain):
        raise GrayboxError(f"Each {what} needs a name of its own, not {', '.join(plain)}.")
    return plain


def split_labels(text: str) -> tuple[str, tuple[str, ...]]:
    """Split `weather=sun/rain` into its name and its labels. A plain name has no labels."""
    name, _, rest = text.partition("=")
    labels = re.split(r"[/|]", rest)
    if len(labels) < 2:
        return text, ()
    return name.strip(), checked_names(labels, len(labels), "category")
