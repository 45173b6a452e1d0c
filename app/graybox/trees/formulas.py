"""A tree's questions and leaves in words and formulas, in the environment's own units."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from graybox.play.policy import Floats
from graybox.spaces.action_labels import action_labels
from graybox.trees.tree import Tree


class Term(Struct, frozen=True):
    feature: int
    weight: float


class Formula(Struct, frozen=True):
    """The weighted sum of its terms, with the most influential first, and a number.

    A question compares the sum with that number. A leaf adds it.
    """

    terms: list[Term]
    number: float


def question_of(tree: Tree, node: int) -> Formula:
    terms = _terms(tree.weights[node], tree.spread)
    terms.sort(key=lambda term: term.weight != 1)
    return Formula(terms, 0.0 - float(tree.bias[node]))


def controls_of(tree: Tree, leaf: int) -> list[Formula]:
    """One for each continuous control, or for each action's logit. `leaf` counts from 0."""
    slopes = np.zeros((len(tree.env.actions), 0)) if tree.slopes is None else tree.slopes[leaf]
    pairs = zip(slopes, tree.values[leaf].tolist(), strict=True)
    return [Formula(_terms(row, tree.spread), value) for row, value in pairs]


def spell_number(number: float) -> str:
    """Exactly, and without an exponent."""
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


def spell_question(tree: Tree, node: int) -> str:
    if not tree.features:
        return f"map {node + 1} says right"
    question = question_of(tree, node)
    lead = next((term for term in question.terms if term.weight == 1), None)
    unit = tree.features[lead.feature].unit if lead else ""
    total = spell_sum(question.terms, [feature.name for feature in tree.features])
    return f"{total} > {spell_number(question.number)} {unit}".rstrip()


def spell_leaf(tree: Tree, leaf: int) -> list[str]:
    """Its action's name, or a line for each control or logit."""
    if not tree.env.is_continuous and tree.slopes is None:
        return [action_labels(tree.env)[int(tree.values[leaf].argmax())].name]
    if not tree.features:
        return [f"the action whose map in leaf {leaf + 1} scores highest"]
    names = [feature.name for feature in tree.features]
    return ["the highest of"] * (not tree.env.is_continuous) + [
        f"{control} = {spell_sum(formula.terms, names, formula.number)}"
        for control, formula in zip(tree.env.actions, controls_of(tree, leaf), strict=True)
    ]


def spell_node(tree: Tree, node: int) -> list[str]:
    inner = tree.shape.inner
    return [spell_question(tree, node)] if node < inner else spell_leaf(tree, node - inner)


def _terms(weights: Floats, spread: Floats) -> list[Term]:
    used = sorted(np.flatnonzero(weights).tolist(), key=lambda i: -abs(weights[i] * spread[i]))
    return [Term(feature, float(weights[feature])) for feature in used]
