"""A tree's questions and leaves as formulas, in the environment's own units."""

from collections.abc import Sequence
from math import floor

import numpy as np
from msgspec import Struct

from graybox.spaces.arrays import Floats
from graybox.trees.tree import Tree


class Term(Struct, frozen=True):
    feature: int
    weight: float


class Formula(Struct, frozen=True):
    """A formula is a weighted sum of terms, with the most influential first, and a number.

    A question compares the sum with that number. A leaf adds it.
    """

    terms: list[Term]
    number: float

    def negated(self) -> "Formula":
        terms = (Term(term.feature, -term.weight) for term in self.terms)
        return Formula(sorted(terms, key=lambda term: term.weight != 1), 0.0 - self.number)


def question_of(tree: Tree, node: int) -> Formula:
    terms = _terms(tree.weights[node], tree.spread)
    terms.sort(key=lambda term: term.weight != 1)
    return Formula(terms, 0.0 - float(tree.bias[node]))


def asks_if_below(tree: Tree, node: int) -> bool:
    """Tell whether a question reads better negated: `x < 3` is stored as `-x > -3`."""
    return bool(-1 in tree.weights[node] and 1 not in tree.weights[node])


def question_as_read(tree: Tree, node: int) -> tuple[Formula, bool]:
    """Return a question as it is printed, and whether it asks if its sum is below the number."""
    question, is_below = question_of(tree, node), asks_if_below(tree, node)
    return question.negated() if is_below else question, is_below


def category_test(tree: Tree, node: int) -> list[int]:
    """Return the flags for which a question says yes, if it only asks about one category."""
    used, features = np.flatnonzero(tree.weights[node]).tolist(), tree.features
    is_plain = bool(used and features and tree.bias[node] == -0.5 and not tree.centre.any())
    if not (is_plain and (tree.weights[node, used] == 1).all()):
        return []
    return (
        used if {features[place].group for place in used} == {features[used[0]].group or ""} else []
    )


def least_whole(tree: Tree, node: int) -> int | None:
    """Return the least number for which a question says yes, if it asks about one whole number."""
    used, features = np.flatnonzero(tree.weights[node]).tolist(), tree.features
    if len(used) != 1 or tree.weights[node, used[0]] != 1 or tree.centre.any() or not features:
        return None
    feature = features[used[0]]
    return floor(-tree.bias[node]) + 1 if feature.whole and not feature.group else None


def controls_of(tree: Tree, leaf: int) -> list[Formula]:
    """Return a formula for each continuous control, or for each action's logit.

    `leaf` counts from 0.
    """
    slopes = np.zeros((tree.env.action_space.size, 0)) if tree.slopes is None else tree.slopes[leaf]
    pairs = zip(slopes, tree.values[leaf].tolist(), strict=True)
    return [Formula(_terms(row, tree.spread), value) for row, value in pairs]


def spell_number(number: float) -> str:
    """Spell a number exactly, and without an exponent."""
    return np.format_float_positional(number + 0.0, trim="-")


def spell_sum(terms: list[Term], names: Sequence[str], plus: float = 0, times: str = "·") -> str:
    parts = [
        (
            weight,
            names[feature]
            if abs(weight) == 1
            else f"{spell_number(abs(weight))} {times} {names[feature]}",
        )
        for feature, weight in ((term.feature, term.weight) for term in terms)
    ]
    if plus or not parts:
        parts.append((plus, spell_number(abs(plus))))
    (first_sign, first), *rest = parts
    return (
        "-" * (first_sign < 0) + first + "".join(f" {'-+'[sign > 0]} {text}" for sign, text in rest)
    )


def _terms(weights: Floats, spread: Floats) -> list[Term]:
    used = sorted(np.flatnonzero(weights).tolist(), key=lambda i: -abs(weights[i] * spread[i]))
    return [Term(feature, float(weights[feature])) for feature in used]


def spell_roughly(number: float) -> str:
    """Spell a number with two significant digits."""
    return np.format_float_positional(number, 2, unique=False, fractional=False, trim="-")
