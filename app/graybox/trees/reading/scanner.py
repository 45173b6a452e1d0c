"""Stepping through one typed line, by names that may hold spaces and signs of their own."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from fractions import Fraction
from functools import cache, lru_cache
from typing import Generic, NoReturn, TypeVar
from unicodedata import normalize

from graybox.errors import GrayboxError
from graybox.prose import listed, some
from graybox.trees.linear_conditions import exact

Meaning = TypeVar("Meaning")

_SAME = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "-")
    | dict.fromkeys("\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}", "'")
    | dict.fromkeys("“”„", '"')
)
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_NUMBER_OR_SIGN = re.compile(rf"{_NUMBER.pattern}|[-+]")
_COMMA_NUMBER = re.compile(r"[0-9.]*[0-9](,[0-9]+)+(\.[0-9]+)?")
_QUOTED = re.compile(r"`((?:[^`]|``)+)`|\"([^\"]+)\"|'([^']+)'")
_WORDS = re.compile(r"\w[\w'.]*(\s+[^\W\d][\w'.]*)*|\S")
_KEYWORD = re.compile(
    r"\s+(and|or|when|if|unless|is|then|else|elif|otherwise|between|above|below)\b.*", re.I
)
_WITHIN_A_WORD = re.compile(r"\w\w")
_WORD_END = re.compile(r"\w+|\S")
_MILLI_OR_MEGA = re.compile(r"\b[mM][^\W\d]")
_LONGEST_NUMBER, LARGEST = 400, 1e100
_SHOWN = 60


@cache
def _pattern(word: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, word.split())), re.I)


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    plain = normalize("NFC", name).translate(_SAME).replace("_", " ")
    return " ".join(plain.casefold().split()) or name


class Lexicon(Generic[Meaning]):
    """A lexicon holds names of one kind, such as "feature", and what each stands for."""

    def __init__(self, what: str, entries: Iterable[tuple[str, Meaning]]) -> None:
        self.what, self.meanings = what, dict(entries)
        self._by_key: dict[str, list[str]] = {}
        for name in self.meanings:
            self._by_key.setdefault(_key(name), []).append(name)
        self.longest = max(map(len, self.meanings), default=0)

    def spelt_by(self, text: str) -> list[str]:
        """Return the name as it was typed, or else all that differ only in case and spacing."""
        return [text] if text in self.meanings else self._by_key.get(_key(text), [])

    def hint(self, text: str) -> str:
        """Return a sentence with the nearest name, or with all names if none is near."""
        key = _key(text)
        holding = [own for own in self._by_key if f" {key} " in f" {own} "]
        if nearest := get_close_matches(key, self._by_key, n=1, cutoff=0.6) or holding:
            return f"Did you mean {self._by_key[nearest[0]][0]!r}?"
        return f"Choose one of: {some(list(self.meanings))}."


class Scanner:
    """A scanner reads a line from left to right. Its errors begin with `place` and the column."""

    def __init__(self, text: str, place: str) -> None:
        self._typed, self._text, self._place = text, text.translate(_SAME), place
        self._move_to(0)

    def _move_to(self, at: int) -> None:
        while at < len(self._text) and self._text[at].isspace():
            at += 1
        self.at = at

    @property
    def rest(self) -> str:
        return self._typed[self.at :].strip()

    def _ends_a_word(self, end: int) -> bool:
        return not _WITHIN_A_WORD.match(self._text, max(end - 1, 0))

    def take(self, *words: str) -> str | None:
        """Step over the first of these words or signs that comes next, in any letter case."""
        for word in words:
            found = _pattern(word).match(self._text, self.at)
            if found and self._ends_a_word(found.end()):
                self._move_to(found.end())
                return word
        return None

    def sees(self, *words: str) -> bool:
        at, found = self.at, self.take(*words)
        self.at = at
        return found is not None

    def expect(self, *words: str) -> str:
        return self.take(*words) or self.fail_for_want_of(*words)

    def take_unit(self, unit: str) -> bool:
        """Step over this unit. Letter case counts where it could tell milli from mega."""
        end = self.at + len(unit)
        typed = self._typed[self.at : end]
        is_same = typed == unit or (_key(typed) == _key(unit) and not _MILLI_OR_MEGA.search(unit))
        goes_on = self._text[end : end + 1] in ("/", "^") or not self._ends_a_word(end)
        if found := bool(unit) and is_same and not goes_on:
            self._move_to(end)
        return found

    def number(self) -> Fraction | None:
        """Read a number without a sign, if one comes next."""
        if commas := _COMMA_NUMBER.match(self._text, self.at):
            self.fail(
                f"the comma in {commas[0]} could mark decimals or thousands. "
                "Write decimals with a point, and thousands with nothing."
            )
        if not (found := _NUMBER.match(self._text, self.at)):
            return None
        # A huge exponent would take minutes to expand.
        is_wild = len(found[0]) > _LONGEST_NUMBER or abs(int((found[2] or "e0")[1:])) > 400
        if is_wild or float(found[0]) > LARGEST:
            self.fail(f"{found[0][:_SHOWN]} is out of range. Keep numbers under {LARGEST:g}.")
        self._move_to(found.end())
        return exact(float(found[0]))

    def name(self, known: Lexicon[Meaning], *, or_number: bool = False) -> Meaning | None:
        """Read the longest known name that comes next. Any name may stand in quotes.

        With `or_number`, a name that is also a number or a sign needs its quotes.
        """
        quoted = _QUOTED.match(self._text, self.at)
        inside = self._typed[self.at + 1 : quoted.end() - 1].replace("``", "`") if quoted else ""
        if quoted and (names := known.spelt_by(inside)):
            return self._only(known, names, quoted.end())
        if quoted and quoted[1]:
            return None
        number = _NUMBER_OR_SIGN.match(self._text, self.at) if or_number else None
        furthest = min(len(self._text), self.at + 2 * known.longest)
        words = _WORD_END.finditer(self._text, self.at, furthest)
        for end in reversed([word.end() for word in words]):
            is_whole = self._ends_a_word(end) and end > (number.end() if number else 0)
            if is_whole and (names := known.spelt_by(self._typed[self.at : end])):
                return self._only(known, names, end)
        return None

    def _only(self, known: Lexicon[Meaning], names: list[str], end: int) -> Meaning:
        if len(names) > 1:
            self.fail(f"this could be {listed(list(map(repr, names)), 'or')}. Type one exactly.")
        self._move_to(end)
        return known.meanings[names[0]]

    def expect_name(self, known: Lexicon[Meaning]) -> Meaning:
        """Read a name that no stray word follows, as one does in a misspelt longer name."""
        start, meaning = self.at, self.name(known)
        if meaning is None or self.continues_a_name(known, start):
            self.fail_at_unknown(known, start)
        return meaning

    def continues_a_name(self, known: Lexicon[Meaning], start: int) -> bool:
        """Tell whether the words from `start` on are near a longer name than the one just read."""
        read, words = self._text[start : self.at].strip(), self._words(start)
        if len(words) <= len(read):
            return False
        longer = [_key(name) for name in known.meanings if len(name) > len(read)]
        return bool(get_close_matches(_key(words), longer, 1, 0.75))

    def _words(self, at: int) -> str:
        if quoted := _QUOTED.match(self._text, at):
            return quoted[0][1:-1][:_SHOWN]
        found = _WORDS.match(self._text, at)
        return _KEYWORD.sub("", found[0])[:_SHOWN] if found else ""

    def fail(self, message: str, at: int | None = None) -> NoReturn:
        raise GrayboxError(
            f"{self._place}, column {(self.at if at is None else at) + 1}: {message}"
        )

    def fail_at_unknown(self, known: Lexicon[Meaning], at: int | None = None) -> NoReturn:
        words = self._words(self.at if at is None else at)
        if not re.search(r"\w", words):
            found = f"not {words!r}" if words else "but the text ends"
            self.fail(f"a {known.what} must come here, {found}. {known.hint('')}", at)
        self.fail(f"there is no {known.what} {words!r}. {known.hint(words)}", at)

    def fail_for_want_of(self, *words: str, remedy: str = "") -> NoReturn:
        """Report that none of these words or signs comes next."""
        wanted = listed([repr(word) for word in words], "or")
        if not (found := self._words(self.at).split()):
            self.fail(f"the text ends too soon. Go on with {wanted}. {remedy}".strip())
        nearest = get_close_matches(found[0].lower(), words, n=1, cutoff=0.6)
        remedy = f"Did you mean {nearest[0]!r}?" if nearest else remedy
        self.fail(f"{wanted} must come here, not {found[0]!r}. {remedy}".strip())
