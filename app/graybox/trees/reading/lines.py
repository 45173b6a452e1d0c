"""Stepping through the lines of a text of rules, past blank lines and comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

from graybox.errors import GrayboxError
from graybox.trees.reading.scanner import Scanner

IF, ELIF, ELSE = (
    ("if",),
    ("elif", "else if", "elseif", "elsif", "otherwise if"),
    ("else", "otherwise"),
)
LONGEST_LINE = 50_000

_COMMENT = re.compile(r"[.;]?\s*($|#|//)")
_NOTE = r"\((Actions are clipped|This is the hard path)\b.*\)"
_NO_RULE = re.compile(rf"\s*($|#|//|({_NOTE}|```\w*)\s*$)", re.I)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\N{ZERO WIDTH SPACE}"), " ")
_NUMBER = re.compile(r"(?:#|//)\s*(question|leaf)\s+([0-9]{1,4})\b", re.I)
_TAB_WIDTHS = (2, 4, 8)


@dataclass(frozen=True)
class Place:
    line: int
    column: int
    indent: str | None
    """The white space before it, if nothing else stands there."""

    def lines_up_with(self, other: "Place") -> bool:
        own, theirs = self.indent, other.indent
        if own is None or theirs is None:
            return False
        return any(len(own.expandtabs(n)) == len(theirs.expandtabs(n)) for n in _TAB_WIDTHS)


class RuleLines:
    """`scanner` reads the current line. It stays at the end of the last one."""

    def __init__(self, text: str, source: str) -> None:
        self._source, self._number, self._text = source, 1, ""
        self._waiting = self._lines(text)
        self.scanner, self.is_over = Scanner("", f"{source}, line 1"), False
        self.advance()

    def _lines(self, text: str) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(re.split(r"\r\n?|\n", text.translate(_INVISIBLE)), 1):
            if len(line) > LONGEST_LINE:
                message = f"a line has at most {LONGEST_LINE:,} characters. Use fewer terms."
                self.fail(Place(number, LONGEST_LINE, None), message)
            if not _NO_RULE.match(line):
                yield number, line

    @property
    def place(self) -> Place:
        before = self._text[: self.scanner.at]
        return Place(self._number, self.scanner.at, None if before.strip() else before)

    @property
    def ends_here(self) -> bool:
        """Whether nothing but a comment is left of the line."""
        return bool(_COMMENT.match(self.scanner.rest))

    def number_of(self, what: str) -> int | None:
        """Return the number that a comment here gives to a "question" or a "leaf"."""
        found = _NUMBER.search(self.scanner.rest) if self.ends_here else None
        return int(found[2]) if found and found[1].lower() == what else None

    def advance(self) -> None:
        if line := next(self._waiting, None):
            self._number, self._text = line
            self.scanner = Scanner(self._text, f"{self._source}, line {self._number}")
        else:
            self.scanner.at, self.is_over = len(self._text), True

    def advance_at_end(self) -> None:
        if self.ends_here:
            self.advance()

    def sees_a_keyword(self) -> bool:
        return self.scanner.sees(*IF, *ELIF, *ELSE)

    def fail(self, place: Place, message: str) -> NoReturn:
        raise GrayboxError(
            f"{self._source}, line {place.line}, column {place.column + 1}: {message}"
        )
