"""Reading what a leaf does: a move, an option of each choice, or a formula for each output."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from fractions import Fraction
from typing import TypeVar

from graybox.spaces.features import Feature
from graybox.trees.node_forms import LeafForm, OutputForm
from graybox.trees.reading.conditions import ConditionReader
from graybox.trees.reading.lines import ELIF, ELSE, IF, RuleLines
from graybox.trees.reading.rule_names import RuleNames
from graybox.trees.reading.scanner import LARGEST, Lexicon, Scanner

HIGHEST = "the highest of"
_Setting = TypeVar("_Setting")


def _vocabulary(what: str, names: list[str]) -> Lexicon[int]:
    return Lexicon(what, ((name, place) for place, name in enumerate(names)))


def as_float(number: Fraction, scanner: Scanner, start: int) -> float:
    if abs(number) > LARGEST:
        scanner.fail(f"this comes to a number over {LARGEST:g}. Use smaller ones.", start)
    return float(number)


class LeafReader:
    def __init__(self, names: RuleNames, sums: ConditionReader, *, masked: bool) -> None:
        self._names, self._sums, self._masked = names, sums, masked
        self._choices = _vocabulary("choice", names.choices)
        kinds = [f"option of {choice}" for choice in names.choices] or ["move"]
        self._options = list(map(_vocabulary, kinds, names.options))
        # A control such as `power (kW)` is known without its unit too.
        short = [Feature.parse(name).name for name in names.outputs]
        entries = [(name, at) for at, name in enumerate(short) if short.count(name) == 1]
        entries += [(name, at) for at, name in enumerate(names.outputs)]
        self._outputs = Lexicon("move" if names.options else "control", entries)
        self._openers = self._outputs
        if names.options:
            self._openers = self._choices if names.choices else self._options[0]

    def begins(self, scanner: Scanner) -> bool:
        """Tell whether the line is, or is meant as, the first of a leaf."""
        start = scanner.at
        begins = scanner.take(HIGHEST, "return") is not None or (
            scanner.name(self._openers) is not None and not re.match(r"\w", scanner.rest)
        )
        scanner.at = start
        return begins

    def read(self, lines: RuleLines) -> tuple[LeafForm, int | None]:
        """Read a leaf, and return it with the number that a comment gives it."""
        numbers: list[int | None] = []
        scanner, is_inline = lines.scanner, lines.place.indent is None
        start = scanner.at
        if scanner.name(self._openers) is None:
            scanner.take("return")
            start = scanner.at
            self._check_no_slip_in_a_keyword(scanner)
        scanner.at = start

        def close_line() -> None:
            numbers.append(lines.number_of("leaf"))
            lines.advance_at_end()

        def each(
            known: Lexicon[int], names: list[str], read: Callable[[Scanner, int], _Setting]
        ) -> tuple[_Setting, ...]:
            first, found = lines.place, dict[int, _Setting]()
            while missing := [name for at, name in enumerate(names) if at not in found]:
                if found and (lines.is_over or lines.sees_a_keyword()):
                    lines.fail(
                        first, f"this leaf sets no {missing[0]!r}. Add '{missing[0]} = ...'."
                    )
                own, at = lines.scanner, lines.scanner.at
                if (place := own.expect_name(known)) in found:
                    own.fail(f"this leaf sets {names[place]!r} twice. Keep one.", at)
                own.expect("=")
                found[place] = read(own, place)
                if len(found) < len(names):
                    if not own.take(",", ";", "and"):
                        self._check_end(lines)
                    close_line()
            return tuple(found[at] for at in range(len(names)))

        def ranking(own: Scanner, choice: int) -> tuple[int, ...]:
            return self._ranking(own, self._options[choice], is_inline=is_inline)

        if not self._options or scanner.take(HIGHEST):
            scanner.take(":")
            close_line()
            form = LeafForm(outputs=each(self._outputs, self._names.outputs, self._formula))
        elif self._names.choices:
            form = LeafForm(ranking=each(self._choices, self._names.choices, ranking))
        else:
            form = LeafForm(ranking=(ranking(scanner, 0),))
        self._check_end(lines)
        close_line()
        return form, next(filter(None, numbers), None)

    def _check_no_slip_in_a_keyword(self, scanner: Scanner) -> None:
        """A line that compares something, or ends in a colon, was not meant as a move."""
        line = scanner.rest.partition("#")[0].strip()
        if re.search(r"[<>≤≥]|:$", line) and not scanner.sees(HIGHEST):
            scanner.fail_for_want_of(
                *IF, remedy="Begin a question with 'if', and a remark with '#'."
            )

    def _check_end(self, lines: RuleLines) -> None:
        scanner = lines.scanner
        if lines.ends_here:
            return
        start = scanner.at
        scanner.take(",", ";")
        if not scanner.sees(*ELIF, *ELSE):
            word = scanner.rest.split()[0][:60] if scanner.rest else ","
            near = get_close_matches(word.lower(), ["else"], cutoff=0.6)
            hint = "Did you mean 'else'?" if near else "Begin a remark with '#'."
            scanner.fail(f"the line must end here, before {word!r}. {hint}", start)

    def _ranking(
        self, scanner: Scanner, options: Lexicon[int], *, is_inline: bool
    ) -> tuple[int, ...]:
        """Read an option, and those to fall back on. After `if ...:`, an `else` may be the if's."""
        ranking = [scanner.expect_name(options)]
        while True:
            start, has_comma = scanner.at, scanner.take(",")
            is_own = not is_inline or (has_comma and self._masked)
            if not (is_own and scanner.take(*ELSE)) or (is_inline and scanner.sees(":")):
                scanner.at = start
                return tuple(ranking)
            if not self._masked:
                scanner.fail(
                    "this environment has no masks, so a leaf needs nothing to fall back on. "
                    "Put the else of an if on a line of its own.",
                    start,
                )
            start = scanner.at
            if (option := scanner.expect_name(options)) in ranking:
                scanner.fail("this leaf names that twice. Keep the first.", start)
            ranking.append(option)

    def _formula(self, scanner: Scanner, output: int) -> OutputForm:
        start, unit = scanner.at, Feature.parse(self._names.outputs[output]).unit
        terms, constant = self._sums.sum(scanner, {unit})
        weights = [(at, as_float(weight, scanner, start)) for at, weight in terms.items() if weight]
        return OutputForm(tuple(weights), as_float(constant, scanner, start))
