"""A log as named columns of one length, whatever it was read from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np

from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.spaces.names import key_of
from graybox.spaces.observations import MAX_FRAME

MAX_ROWS = 30_000_000
MAX_HELD_BYTES = 1_100_000_000
"""The most memory that a table's values take. A packed file may hold far more than its size."""
MAX_COLUMNS = MAX_FRAME + 100
MOST_STRAYS = 1_000
SMALLER = "Import a part of it: a few thousand steps are often enough."

TRUTH = {
    **dict.fromkeys(("true", "t", "wahr", "vrai", "verdadero", "np.true_"), 1),
    **dict.fromkeys(("false", "f", "falsch", "faux", "falso", "np.false_"), 0),
}
_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
_FLAG_WORDS = TRUTH | {"yes": 1, "y": 1, "no": 0, "n": 0}


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    values: Array
    """Its numbers, which are not finite where a cell is missing. Or else places among `words`."""
    words: tuple[str, ...] | None = None
    """The different cells of a column of text. A missing cell has the place -1."""
    source: str = ""
    """The title of the array or the record of which it is a part."""
    is_observation: bool = False
    """Whether the log itself says that it belongs to the observation."""
    aside: str = ""
    """The reason, if the reader knows one, why it is no feature."""
    first_gap: str = "nothing"
    """What its first missing cell holds, for a message."""
    strays: Mapping[int, str] = field(default_factory=dict)
    """The first cells, by their rows, that are neither numbers nor missing."""

    @staticmethod
    def unread(title: str, why: str) -> "Column":
        """Return a column whose cells can have no role, and so were not kept."""
        return Column(title, np.zeros(0), aside=why)

    @cached_property
    def key(self) -> str:
        return key_of(self.title)

    @cached_property
    def source_key(self) -> str:
        return key_of(self.source) if self.source else self.key

    @property
    def is_read(self) -> bool:
        return len(self.values) > 0

    @property
    def is_text(self) -> bool:
        return self.words is not None

    @property
    def is_true_or_false(self) -> bool:
        spelt = {word.casefold() for word in self.words or ()}
        return bool(spelt) and spelt <= TRUTH.keys() and spelt not in ({"t"}, {"f"})

    @cached_property
    def missing(self) -> Array:
        """The rows in which it has no value."""
        return np.flatnonzero(self.values < 0 if self.is_text else ~np.isfinite(self.values))

    @cached_property
    def is_whole(self) -> bool:
        return not self.is_text and are_whole(self.values)

    def as_numbers(self) -> "Column":
        """Read its words, such as `TRUE` or `3`, as numbers. Any other word is a stray."""
        if self.words is None:
            return self
        numbers = np.array([*map(_number_of, self.words), np.nan])[self.values]
        rows = np.flatnonzero(np.isnan(numbers) & (self.values >= 0))[:MOST_STRAYS].tolist()
        strays = {row: self.words[self.values[row]] for row in rows}
        return replace(self, values=compact(numbers), words=None, strays=strays)

    def as_text(self) -> "Column":
        """Take each of its numbers as a label."""
        if self.words is not None:
            return self
        numbers, places = np.unique(self.values, return_inverse=True)
        places[self.missing] = -1
        words = tuple(str(number).removesuffix(".0") for number in numbers.tolist())
        return replace(self, values=compact(places), words=words)

    def recoded(self, codes: Mapping[str, int], labels: tuple[str, ...]) -> "Column":
        """Give its words their `codes` among other labels. A missing cell is the word ""."""
        places = np.array([codes.get(word, -1) for word in (*(self.words or ()), "")])
        return replace(self, values=compact(places)[self.values], words=labels)

    @cached_property
    def codes(self) -> tuple[float, ...]:
        """The number that stands for each word. A word that is a number stands for itself."""
        own = [float(word) if _NUMBER.fullmatch(word) else None for word in self.words or ()]
        if len(set(own) - {None}) < len(own) - own.count(None):
            own = [None] * len(own)
        free = (number for number in count() if number not in own)
        return tuple(next(free) if n is None else n if n % 1 else int(n) for n in own)

    def numbers_at(self, rows: Array | slice) -> Array:
        return np.take(self.codes, self.values[rows]) if self.is_text else self.values[rows]

    def used_words(self) -> list[str]:
        counts = np.bincount(self.values[self.values >= 0], minlength=len(self.words or ()))
        return [word for word, used in zip(self.words or (), counts, strict=True) if used]


@dataclass(frozen=True)
class LogTable:
    name: str
    """What a message calls it."""
    columns: tuple[Column, ...]
    rows: int
    first_line: int | None = None
    """The number of its first row in the file. Arrays have none, and count from 0."""
    skipped: Array = field(default_factory=lambda: np.zeros(0))
    """For each empty line of the file, the row that follows it."""
    line_word: str = "line"
    remarks: tuple[str, ...] = ()
    """What the reader assumed."""
    env_id: str | None = None
    """The environment in which it was played, if the log says so."""
    has_controls: bool = False
    """Whether the log says that its actions are continuous."""

    def __post_init__(self) -> None:
        if not self.rows:
            raise GrayboxError(f"{self.name} has a header and no rows. Log one row for each step.")

    def cell(self, column: Column, row: int, content: str) -> str:
        """Say what one cell holds, and where it is."""
        if self.first_line is None:
            return f"In {self.name}, {column.source or column.title}[{row}] is {content}"
        line = self.first_line + row + int(np.searchsorted(self.skipped, row, "right"))
        return f"{self.name}, {self.line_word} {line}, has {content} under {column.title}"


def check_size(name: str, rows: int = 0, columns: int = 0, held_bytes: int = 0) -> None:
    if columns > MAX_COLUMNS:
        raise GrayboxError(
            f"{name} has {columns:,} numbers a step, over the limit of {MAX_FRAME:,}. "
            "A log holds named features, and no pictures."
        )
    if rows > MAX_ROWS:
        raise GrayboxError(f"{name} has more rows than the limit of {MAX_ROWS:,}. {SMALLER}")
    if held_bytes > MAX_HELD_BYTES:
        raise GrayboxError(
            f"{name} is too large for memory: its values take more than the limit of "
            f"{MAX_HELD_BYTES:,} bytes. {SMALLER}"
        )


def are_whole(numbers: Array) -> bool:
    """Missing numbers do not count. The first few rows settle it for most fractions."""
    if numbers.dtype.kind != "f":
        return True
    return not any((some > np.floor(some)).any() for some in (numbers[:9], numbers))


def compact(numbers: Array) -> Array:
    """Return whole numbers in the smallest type that holds them exactly."""
    if not numbers.size or not are_whole(numbers):
        return numbers
    is_complete = np.isfinite(numbers).all()
    largest = np.fmax.reduce(abs(numbers.astype(np.float64)), axis=None)
    kinds = ((np.int8, 127), (np.int16, 32_767), (np.int32, 2**31 - 1))
    for kind, limit in kinds if is_complete else ((np.float32, 2**24),):
        if not largest > limit:
            return numbers.astype(kind)
    return numbers


def _number_of(word: str) -> float:
    try:
        return float(_FLAG_WORDS.get(word.casefold(), word))
    except ValueError:
        return np.nan
