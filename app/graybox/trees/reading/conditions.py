"""Reading sums of named features, and the conditions that compare them."""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from difflib import get_close_matches
from fractions import Fraction
from typing import NamedTuple, NoReturn

from graybox.errors import GrayboxError
from graybox.prose import listed
from graybox.spaces.features import Feature, flag_groups
from graybox.trees.linear_conditions import Condition, Terms, above, added, all_of, any_of, equal
from graybox.trees.reading.scanner import Lexicon, Scanner

_MOST_BRACKETS = 20
_TIMES = ("*", "·", "\N{MULTIPLICATION SIGN}", "\N{DOT OPERATOR}", "\N{BULLET}")
_SPELLINGS = {
    ">=": (">=", "=>", "≥", "is at least", "at least"),
    "<=": ("<=", "=<", "≤", "is at most", "at most"),
    "!=": ("!=", "<>", "≠", "is not"),
    ">": (">", "is above", "above"),
    "<": ("<", "is below", "below"),
    "=": ("==", "=", "is"),
}
_SIGNS = {word: sign for sign, words in _SPELLINGS.items() for word in words}
_WORDS_AFTER_A_NUMBER = (
    "and",
    "or",
    "when",
    "if",
    "unless",
    "then",
    "else",
    "elif",
    "otherwise",
    *_SIGNS,
)


class LinearSum(NamedTuple):
    terms: dict[int, Fraction]
    """The weight of each feature, in the order in which they were written."""
    constant: Fraction


class ConditionReader:
    """A reader knows the features of one tree, and reads from a scanner for as long as it can."""

    def __init__(
        self,
        features: Sequence[Feature],
        what: str = "feature",
        moves: Sequence[str] = (),
        aliases: Mapping[str, int] | None = None,
    ) -> None:
        """The `moves` may follow a condition, and so are not taken for a wrong unit."""
        self._features, self._moves = features, moves
        terms = {own.term: at for at, own in enumerate(features)}
        self._terms = Lexicon(what, (terms | {**(aliases or {})}).items())
        self._groups = Lexicon(what, ((name, name) for name in flag_groups(features)))
        self._labels = {
            name: Lexicon(f"category of {name}", ((str(features[at].label), at) for at in flags))
            for name, flags in flag_groups(features).items()
        }
        self._names = Lexicon(what, ((own.quantity_name, 0) for own in features))

    def condition(self, scanner: Scanner) -> Condition:
        """Read tests that are joined by `and`, `or`, `not` and brackets."""
        return joined_tests(scanner, self.test)

    def test(self, scanner: Scanner) -> Condition:
        """Read a test of a category, or a comparison, which may be a chain: `1 < x < 2`."""
        if category := self._category_test(scanner):
            return category
        start, left = scanner.at, self.sum(scanner)
        tests, seen, units = [], {*left.terms}, self._units(left.terms)
        if scanner.take("is between", "between"):
            low = self.sum(scanner, units)
            scanner.expect("and")
            tests = [_compared(left, ">=", low), _compared(left, "<=", self.sum(scanner, units))]
        while word := scanner.take(*_SIGNS):
            right = self.sum(scanner, units)
            seen, units = seen | {*right.terms}, units | self._units(right.terms)
            tests.append(_compared(left, _SIGNS[word], right))
            left = right
        if not tests:
            scanner.fail_for_want_of(">", ">=", "<", "<=", "=", remedy="Compare it with a number.")
        if not seen:
            scanner.fail(f"this compares only numbers. {self._names.hint('')}", start)
        return all_of(tests)

    def sum(self, scanner: Scanner, units: Set[str] = frozenset()) -> LinearSum:
        """Read a sum. A number may bear the sum's own unit, or one of `units`."""
        terms: dict[int, Fraction] = {}
        constant, sign = Fraction(0), self._sign(scanner) or "+"
        while sign:
            weight, place = self._term(scanner, terms, units)
            weight *= -1 if sign == "-" else 1
            if place is None:
                constant += weight
            else:
                terms[place] = terms.get(place, 0) + weight
            if (sign := scanner.take("+", "-") or "") and self._sign(scanner) == "-":
                sign = "+" if sign == "-" else "-"
        return LinearSum(terms, constant)

    def _units(self, terms: Terms) -> set[str]:
        """Return the unit that a sum's features share, or else those of the ones with no factor."""
        units = {self._features[at].unit for at in terms}
        bare = {self._features[at].unit for at, weight in terms.items() if abs(weight) == 1}
        return units if len(units) == 1 else bare | ({""} if terms else set())

    def _sign(self, scanner: Scanner) -> str | None:
        """Read a sign, unless it is the first letter of a feature's name."""
        start, place = scanner.at, scanner.name(self._terms, or_number=True)
        scanner.at = start
        return scanner.take("+", "-") if place is None else None

    def _term(
        self, scanner: Scanner, before: Terms, given: Set[str]
    ) -> tuple[Fraction, int | None]:
        if (place := self._feature(scanner)) is not None:
            if not (operation := scanner.take(*_TIMES, "/")):
                return Fraction(1), place
            if not (factor := scanner.number()):
                scanner.fail("a rule is linear, so a number other than 0 must come here.")
            return 1 / factor if operation == "/" else factor, place
        if (number := scanner.number()) is None:
            self._fail_at_feature(scanner, scanner.at)
        if scanner.take(*_TIMES):
            if (place := self._feature(scanner)) is None:
                self._fail_at_feature(scanner, scanner.at)
            return number, place
        beside = self._units(before) | given
        units = sorted(beside - {""}, key=len, reverse=True)
        is_over = scanner.sees("#", "//") or any(map(scanner.take_unit, units))
        if not (is_over or scanner.sees(*_WORDS_AFTER_A_NUMBER)):
            start, place = scanner.at, self._feature(scanner)
            if place is None and beside and not scanner.sees(*self._moves):
                self._check_no_unit(scanner, units, start)
        return number, place

    def _feature(self, scanner: Scanner) -> int | None:
        start, place = scanner.at, scanner.name(self._terms, or_number=True)
        if place is not None and scanner.continues_a_name(self._names, start):
            self._fail_at_feature(scanner, start)
        return place

    def _fail_at_feature(self, scanner: Scanner, start: int) -> NoReturn:
        scanner.at = start
        if (group := scanner.name(self._groups)) and not self._terms.spelt_by(group):
            example = f"{group} is {next(iter(self._labels[group].meanings))}"
            scanner.fail(f"{group} has categories. Ask about one, as in {example!r}.", start)
        scanner.at = start
        if move := scanner.take(*self._moves):
            hint = self._names.hint("")
            scanner.fail(f"{move!r} is what the tree does, and no feature. {hint}", start)
        scanner.fail_at_unknown(self._names, start)

    def _check_no_unit(self, scanner: Scanner, units: list[str], start: int) -> None:
        """Refuse what could only be another unit. A slip in a keyword is for the caller to name."""
        word = re.match(r"(?:[^\W\d]|[%°€$])[^\s:#,()]*", scanner.rest)
        is_slip = word and get_close_matches(word[0].lower(), _WORDS_AFTER_A_NUMBER, 1, 0.6)
        if word and (not is_slip or any(word[0] == own.unit for own in self._features)):
            own = f"is in {listed(units, 'or')}" if units else "has no unit"
            remedy = f"Convert the number to {units[0]}." if units else "Leave it out."
            scanner.fail(f"this number {own}, so {word[0]!r} cannot follow it. {remedy}", start)

    def _category_test(self, scanner: Scanner) -> Condition | None:
        start, group = scanner.at, scanner.name(self._groups)
        word = group and scanner.take(
            *("is one of", "is none of", "is not one of", "is not", "is", "==", "=", "!=", "≠")
        )
        if group and word:
            labels, is_number = self._labels[group], bool(self._terms.spelt_by(group))
            at, label = scanner.at, scanner.name(labels)
            # A whole number has its values as categories, and may be compared with any sum too.
            is_sum = label is None or scanner.sees("+", "-", "/", ".", *_TIMES)
            if not (is_number and is_sum and not word.endswith("of")):
                scanner.at = at
                flags = [scanner.expect_name(labels)]
                while word.endswith("of") and scanner.take(","):
                    flags.append(scanner.expect_name(labels))
                test = above(dict.fromkeys(flags, Fraction(1)), Fraction(1, 2))
                return test.negated() if re.search("no|!|≠", word) else test
        scanner.at = start
        return None


def joined_tests(
    scanner: Scanner, test: Callable[[Scanner], Condition], depth: int = 0
) -> Condition:
    """Read tests that are joined by `and`, `or`, `not` and brackets. `and` binds before `or`."""

    def operand(depth: int) -> Condition:
        if depth > _MOST_BRACKETS:
            scanner.fail(f"brackets go at most {_MOST_BRACKETS} deep. Use fewer.")
        start = scanner.at
        try:
            # A name may itself begin with a bracket, or with "not".
            return test(scanner)
        except GrayboxError:
            scanner.at = start
            if not scanner.sees("not", "("):
                raise
        if scanner.take("not"):
            return operand(depth + 1).negated()
        scanner.take("(")
        inside = joined_tests(scanner, test, depth + 1)
        scanner.expect(")")
        return inside

    alternatives = [[operand(depth)]]
    while word := scanner.take("and", "&&", "&", "or", "||", "|"):
        if word in ("or", "||", "|"):
            alternatives.append([])
        alternatives[-1].append(operand(depth))
    return any_of(map(all_of, alternatives))


def _compared(left: LinearSum, sign: str, right: LinearSum) -> Condition:
    terms, threshold = added(left.terms, right.terms, -1), right.constant - left.constant
    if sign in ("=", "!="):
        test = equal(terms, threshold)
    else:
        test = above(terms, threshold, strict=sign in (">", "<="))
    return test.negated() if sign in ("<", "<=", "!=") else test
