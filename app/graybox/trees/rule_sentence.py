"""The whole rule of a short tree on objects, in one sentence."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from graybox.prose import listed
from graybox.trees.object_phrases import SIDES, Phrases, spell_amount, with_article
from graybox.trees.object_question_words import ObjectQuestionWords
from graybox.trees.object_questions import ObjectQuestion, object_questions, objects_of
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of
from graybox.views.found_objects import as_object_view

_MOST_LEAVES = 4
_SIDES_OF_MOVES = dict(zip(("last move x", "last move y"), SIDES, strict=True))


class RuleSentence(Struct, frozen=True):
    sentence: str
    small_print: str
    """These sentences say what shifts the limits, and what stands in for a measurement."""
    questions: tuple[str, ...]
    """Each question, in words that may take the answers above it for granted."""


class _Case(NamedTuple):
    """The tree makes this move if the question has this answer."""

    asked: ObjectQuestion
    yes: bool
    move: str

    @property
    def is_above(self) -> bool:
        return self.asked.is_above(yes=self.yes)


def rule_sentence(tree: Tree) -> RuleSentence | None:
    """Say all that a tree does, or return None if one sentence cannot say it truly.

    It can if each question measures an offset or a speed, and one of its answers is a move.
    """
    is_short = 1 < tree.leaves <= _MOST_LEAVES and tree.has_fixed_choices and tree.mode == "hard"
    if not (is_short and as_object_view(tree.view)):
        return None
    return _RuleWords(tree).rule()


class _RuleWords(ObjectQuestionWords):
    def __init__(self, tree: Tree) -> None:
        view = objects_of(tree)
        super().__init__(view, view.finder.names)
        self._tree, self._questions = tree, object_questions(tree)

    def rule(self) -> RuleSentence | None:
        tree, inner = self._tree, self._tree.shape.inner
        moves = [listed(wording_of(tree).leaf(leaf)) for leaf in range(tree.leaves)]
        cases, node = [], 0
        while node < inner:
            asked, children = self._questions[node], tree.shape.children[node].tolist()
            ends = [yes for yes in (True, False) if children[yes] >= inner]
            if not (asked and ends and self._has_sides(asked)):
                return None
            # Of two moves, it names the one that lies beyond the limit as seen from zero.
            yes = min(ends, key=lambda yes: asked.is_above(yes=yes) != (asked.base >= 0))
            cases.append(_Case(asked, yes, moves[children[yes] - inner]))
            node = children[not yes]
        clauses = ", ".join(self._clauses(cases))
        sentence = f"It chooses {clauses}, and otherwise {moves[node - inner]}."
        questions = [case.asked for case in cases]
        notes = [self._allowance(questions), *(n for q in questions for n in self._stand_ins(q))]
        small_print = " ".join(dict.fromkeys(filter(None, notes)))
        # In a chain, the nodes are numbered in the order in which they are asked.
        in_turn = (self._ask_after(cases[:count], q) for count, q in enumerate(questions))
        return RuleSentence(sentence, small_print, tuple(in_turn))

    def _ask_after(self, passed: list[_Case], asked: ObjectQuestion) -> str:
        """Once one side is ruled out, a question on the other side asks about the middle."""
        words, outside = self._words(asked.lead), _Case(asked, yes=False, move="")
        mirrored = (case for case in passed if case.asked.base == -asked.base)
        if not (words.is_relative and any(_are_apart(outside, case) for case in mirrored)):
            return self.ask(asked)
        amount = f"within {spell_amount(abs(asked.base), 'px')} of {with_article(self._names[0])}"
        return f"{self._fill(words.question, asked.lead, amount=amount)}?"

    def _has_sides(self, asked: ObjectQuestion) -> bool:
        """Other measurements are far from zero as a rule, and so leave a bare limit no meaning."""
        others = (m for m, _ in asked.others if not m.quantity.startswith("last"))
        return all(self._words(measurement).sides for measurement in (asked.lead, *others))

    def _clauses(self, cases: list[_Case]) -> Iterator[str]:
        for count, case in enumerate(cases):
            lead, words = case.asked.lead, self._words(case.asked.lead)
            fact = self._fill(words.fact, lead, amount=self._range(case, words), lands="will land")
            stands_alone = all(_are_apart(case, earlier) for earlier in cases[:count])
            yield f"{'' if stands_alone else 'else '}{case.move} if {fact}"

    def _range(self, case: _Case, words: Phrases) -> str:
        """A value on the limit answers no, so only the range of a no includes its limit."""
        base = case.asked.base
        if not base:
            side = self._side(words, case.is_above)
            return side if case.yes else f"anything but {self._side(words, not case.is_above)}"
        is_beyond = (base > 0) == case.is_above
        relations = ("more than", "at least") if is_beyond else ("less than", "at most")
        return f"{relations[not case.yes]} {self._amount(base, words)}"

    def _allowance(self, questions: list[ObjectQuestion]) -> str:
        shifts = {asked.others for asked in questions}
        if not (others := [other for asked in questions for other, _ in asked.others]):
            return ""
        if len(shifts) == 1 and len(questions[0].others) == 1:
            (other, weight), player = questions[0].others[0], with_article(self._names[0])
            if weight < 0 and all(self._is_along(other.quantity, asked) for asked in questions):
                ahead = spell_amount(-weight, "px")
                return f"Just after a move, it takes {player} to be {ahead} further that way."
        nouns = dict.fromkeys(self._fill(self._words(other).noun, other) for other in others)
        return f"Its limits shift with {listed([*nouns])}."

    def _stand_ins(self, asked: ObjectQuestion) -> Iterator[str]:
        if (lead := asked.lead).quantity == "landing" and self._measurer.can_land(lead.kind):
            yield self._fill("While {it} is not coming, it goes by where {it} is now.", lead)
        if lead.kind:
            yield "What is out of sight measures 0."

    def _is_along(self, quantity: str, asked: ObjectQuestion) -> bool:
        """Tell whether this is the last move on the axis of a question's offset from the player."""
        words = self._words(asked.lead)
        return words.is_relative and words.sides == _SIDES_OF_MOVES.get(quantity)


def _are_apart(one: _Case, other: _Case) -> bool:
    """Tell whether two cases can never both hold, so that their order does not matter."""
    if one.asked.sum != other.asked.sum or one.is_above == other.is_above:
        return False
    above, below = (one, other) if one.is_above else (other, one)
    return above.asked.base > below.asked.base
