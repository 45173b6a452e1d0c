"""Reading a text of rules: `if`, `elif` and `else`, down to the leaves.

Each `if` needs an `else`, so the words alone give the structure. Indents only show which `if`
lacks one.
"""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain
from math import ceil, floor

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.settings.verbs import MAX_DEPTH_BY_LEAVES, MAX_LEAVES
from graybox.trees.linear_conditions import Comparison, Condition
from graybox.trees.node_forms import LeafForm, QuestionForm
from graybox.trees.reading.conditions import ConditionReader
from graybox.trees.reading.leaves import LeafReader, as_float
from graybox.trees.reading.lines import ELIF, ELSE, IF, Place, RuleLines
from graybox.trees.reading.rule_names import RuleNames
from graybox.trees.reading.scanner import Scanner
from graybox.views.view import View

_MEANT_AS_A_RULE = re.compile(r"\w.*[<>=≤≥].*\w|\s(is|above|below|between)\s.*(:|\bthen\b)")
_LIMITS = (
    f"a tree has at most {MAX_LEAVES:,} leaves and a depth of {MAX_DEPTH_BY_LEAVES}, and these "
    "rules pass that here. Each elif, 'and' and 'or' asks one more question. Use fewer."
)


@dataclass(frozen=True)
class WrittenLeaf:
    form: LeafForm
    number: int | None = field(compare=False)
    leaves: int = 1
    depth: int = 0


@dataclass(frozen=True)
class WrittenQuestion:
    form: QuestionForm
    no: "WrittenNode"
    yes: "WrittenNode"
    number: int | None = field(compare=False)
    """The number that a comment gives it."""
    leaves: int
    depth: int


WrittenNode = WrittenLeaf | WrittenQuestion


@dataclass(frozen=True)
class WrittenRules:
    root: WrittenNode
    titles: tuple[int, ...] = ()
    """The lines before the rules that were taken for a title."""


class RulesReader:
    def __init__(self, env: EnvSpec, view: View) -> None:
        self.names = RuleNames.of(env, view)
        moves = [name for name in chain(*self.names.options) if name[0].isalpha()]
        self._conditions = ConditionReader(self.names.features, moves=moves)
        self._leaves = LeafReader(self.names, self._conditions, masked=env.masked)

    def read(self, text: str, source: str) -> WrittenRules:
        """Read the rules. An error names `source`, the line and the column."""
        lines, titles = RuleLines(text, source), []
        if lines.is_over:
            raise GrayboxError(f"{source} holds no rules. Write 'if FEATURE > 0:' and so on.")
        while not (lines.is_over or self._begins_rules(lines)):
            titles.append(lines.place.line)
            last = lines.scanner, lines.scanner.at
            lines.advance()
        if lines.is_over:
            # With no rule at all, the last line was meant as a move.
            lines.scanner, lines.scanner.at = last
        root = self._branch(lines, [], 0)
        if not lines.is_over:
            lines.scanner.fail(
                "the rules are complete before this, as each if has had its else. Remove it, "
                "turn an earlier else into an elif, or begin a remark with '#'."
            )
        return WrittenRules(root, tuple(titles))

    def _begins_rules(self, lines: RuleLines) -> bool:
        is_meant = _MEANT_AS_A_RULE.search(lines.scanner.rest.partition("#")[0])
        return bool(is_meant) or lines.sees_a_keyword() or self._leaves.begins(lines.scanner)

    def _branch(self, lines: RuleLines, open_ifs: list[Place], depth: int) -> WrittenNode:
        if not lines.scanner.rest or lines.scanner.sees(*ELIF, *ELSE):
            lines.scanner.fail(
                "a move or an 'if' must come here. Say what the branch above does."
                if open_ifs
                else "no 'if' comes before this. Did you mean 'if'?"
            )
        first = place = lines.place
        if not lines.scanner.take(*IF):
            return WrittenLeaf(*self._leaves.read(lines))
        cases = []
        while True:
            if (depth := depth + 1) > MAX_DEPTH_BY_LEAVES:
                lines.fail(place, _LIMITS)
            scanner, start = lines.scanner, lines.scanner.at
            condition, number = self._condition(scanner), self._open_branch(lines)
            yes = self._branch(lines, [*open_ifs, first], depth)
            cases.append((condition, yes, number, scanner, start))
            place = lines.place
            self._check_belongs(lines, first, open_ifs)
            if not lines.scanner.take(*ELIF):
                break
        lines.scanner.take(*ELSE)
        self._open_branch(lines, after_else=True)
        node = self._branch(lines, [*open_ifs, first], depth)
        for condition, yes, number, scanner, start in reversed(cases):
            node = _Asking(self.names, scanner, start, number).asked(condition, yes, node)
        return node

    def _condition(self, scanner: Scanner) -> Condition:
        # A question whose weights are all 0 is exported so.
        if found := re.match(r"0 > (-?[0-9]{1,100}(\.[0-9]{1,400})?)(?=:)", scanner.rest):
            scanner.at += found.end()
            return Comparison((), Fraction(found[1]), strict=True)
        return self._conditions.condition(scanner)

    def _open_branch(self, lines: RuleLines, *, after_else: bool = False) -> int | None:
        """Step over the end of a question or of an `else`, and return a question's number."""
        scanner = lines.scanner
        words = [scanner.take(","), scanner.take("then"), scanner.take(":")]
        if not (any(words[1:]) or lines.ends_here or after_else):
            scanner.fail_for_want_of(":", "and", "or", "then", remedy="End a question with ':'.")
        if after_else and not words[2] and re.search(r"[<>≤≥]", scanner.rest.partition("#")[0]):
            scanner.fail("an else asks nothing. Did you mean 'elif'?")
        number = lines.number_of("question")
        lines.advance_at_end()
        return number

    def _check_belongs(self, lines: RuleLines, own: Place, outer: list[Place]) -> None:
        """Refuse to go on unless an `elif` or an `else` of this `if` comes next."""
        place, scanner = lines.place, lines.scanner
        is_another_ifs = not place.lines_up_with(own) and any(map(place.lines_up_with, outer))
        # An `if` that follows `else:` on its line has no indent to go by.
        if lines.is_over or (is_another_ifs and own.indent is not None):
            lines.fail(own, "this if has no else. Add 'else:' and a move for all other states.")
        if scanner.sees(*IF):
            scanner.fail(f"the if in line {own.line} has had no else yet. Did you mean 'elif'?")
        if not scanner.sees(*ELIF, *ELSE):
            remedy = f"A branch makes one move, and the if in line {own.line} needs an 'else:'."
            scanner.fail_for_want_of("elif", "else", remedy=remedy)


@dataclass(frozen=True)
class _Asking:
    """This turns the condition at one place in a line into questions."""

    names: RuleNames
    scanner: Scanner
    start: int
    number: int | None

    def asked(self, condition: Condition, yes: WrittenNode, no: WrittenNode) -> WrittenNode:
        if isinstance(condition, Comparison):
            return self._question(condition, yes, no)
        if not condition.parts:
            always = "always" if condition.needs_all else "never"
            self.scanner.fail(f"its terms cancel, so this {always} holds. Mend it.", self.start)
        for part in reversed(condition.parts):
            node = self.asked(part, yes, no)
            yes, no = (node, no) if condition.needs_all else (yes, node)
        return node

    def _question(self, test: Comparison, yes: WrittenNode, no: WrittenNode) -> WrittenQuestion:
        test = self._between_whole_numbers(test)
        if not test.strict:
            test, yes, no = test.negated(), no, yes
        leaves, depth = yes.leaves + no.leaves, 1 + max(yes.depth, no.depth)
        if leaves > MAX_LEAVES or depth > MAX_DEPTH_BY_LEAVES:
            self.scanner.fail(_LIMITS, self.start)
        terms = tuple((at, as_float(own, self.scanner, self.start)) for at, own in test.terms)
        form = QuestionForm(
            tuple(sorted(terms)), as_float(test.threshold, self.scanner, self.start)
        )
        return WrittenQuestion(form, no, yes, self.number, leaves, depth)

    def _between_whole_numbers(self, test: Comparison) -> Comparison:
        """A fitter asks `count ≥ 3` as `count > 2.5`, and so the branches keep their sides."""
        if [weight for _, weight in test.terms] != [1]:
            return test
        feature = self.names.features[test.terms[0][0]]
        if feature.group or not feature.whole:
            return test
        least = floor(test.threshold) + 1 if test.strict else ceil(test.threshold)
        return Comparison(test.terms, least - Fraction(1, 2), strict=True)
