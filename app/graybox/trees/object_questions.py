"""A question on objects, read as one measurement against a limit that its other terms shift."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from graybox.spaces.arrays import Array
from graybox.trees.formulas import question_of
from graybox.trees.tree import Tree
from graybox.views.found_objects import as_object_view
from graybox.views.object_view import ObjectView

SWITCHES = ("seen", "last move x", "last move y", "last fire")
"""These quantities take two or three values, and have no place on the screen."""
_EXACT_PLACES = 9


class Measurement(NamedTuple):
    feature: int
    kind: int
    quantity: str


@dataclass(frozen=True)
class ObjectQuestion:
    """It asks whether its lead lies above `base`, less the other terms, or below that."""

    lead: Measurement
    weight: float
    """The lead's weight. The answer is yes above the limit if it is positive, and else below."""
    base: float
    others: tuple[tuple[Measurement, float], ...]
    """The other terms, with their weights in units of the lead."""

    @property
    def measurements(self) -> list[Measurement]:
        return [self.lead, *(other for other, _ in self.others)]

    @property
    def sum(self) -> object:
        """Two questions differ only in their limits if this is equal."""
        return self.lead, frozenset((m, round(w, _EXACT_PLACES)) for m, w in self.others)

    def limit(self, seen: Array) -> float:
        shift = sum(weight * seen.item(other.feature) for other, weight in self.others)
        return float(round(self.base - shift, _EXACT_PLACES)) + 0.0

    def is_above(self, *, yes: bool) -> bool:
        """Tell whether this answer puts the lead above the limit."""
        return yes == (self.weight > 0)


def objects_of(tree: Tree) -> ObjectView:
    view = as_object_view(tree.view)
    assert view
    return view


@lru_cache(maxsize=32)
def object_questions(tree: Tree) -> tuple[ObjectQuestion | None, ...]:
    """Return each question of a tree on objects. One that weighs nothing is None."""
    meanings = [Measurement(n, *meaning) for n, meaning in enumerate(objects_of(tree).meanings)]

    def read(node: int) -> ObjectQuestion | None:
        formula = question_of(tree, node)
        if not formula.terms:
            return None
        lead = min(formula.terms, key=lambda term: _unfitness(meanings[term.feature].quantity))
        others = tuple(
            (meanings[term.feature], term.weight / lead.weight)
            for term in formula.terms
            if term is not lead
        )
        base = formula.number / lead.weight + 0.0
        return ObjectQuestion(meanings[lead.feature], lead.weight, base, others)

    return tuple(map(read, range(tree.shape.inner)))


def _unfitness(quantity: str) -> int:
    """The lead is the first term that can be drawn as a length."""
    return 2 if quantity in SWITCHES else int(quantity in ("width", "height"))
