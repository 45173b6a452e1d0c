"""A rule is a small tree in a form that is easy to change, to compare and to play."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graybox.spaces.arrays import Array, Ints
from graybox.trees.formulas import question_of
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.object_view import ObjectView

Terms = tuple[tuple[int, float], ...]
"""Terms are the features of a sum with their weights. Questions with equal terms share a sum."""

_SUM_PLACES = ObjectView.sum_places
_LEAF_LOGIT, _SHARPNESS = 8.0, 16.0


class Ask(NamedTuple):
    """An ask follows `yes` if its sum is above its threshold."""

    terms: Terms
    threshold: float
    no: "Rule"
    yes: "Rule"


Rule = Ask | int
"""A plain number is a leaf that takes that action."""


def act(rule: Rule, features: Sequence[float]) -> int:
    while isinstance(rule, Ask):
        total = sum(features[feature] * weight for feature, weight in rule.terms)
        rule = rule.yes if round(total, _SUM_PLACES) > rule.threshold else rule.no
    return rule


def act_on_all(rule: Rule, states: Array) -> Ints:
    """Return the action for each of (states, features)."""
    if not isinstance(rule, Ask):
        return np.full(len(states), rule)
    is_yes = sum_of(rule.terms, states) > rule.threshold
    return np.where(is_yes, act_on_all(rule.yes, states), act_on_all(rule.no, states))


def short_weight(weight: float) -> float:
    """Round to two digits, or to a whole number from 5 on."""
    return float(round(weight) if abs(weight) >= 5 else f"{weight:.2g}")


def sum_of(terms: Terms, states: Array) -> Array:
    features, weights = zip(*terms, strict=True)
    total: Array = (states[:, features] @ np.array(weights)).round(_SUM_PLACES)
    return total


def asks(rule: Rule) -> list[Ask]:
    """Return the questions, each before those below it."""
    return [rule, *asks(rule.no), *asks(rule.yes)] if isinstance(rule, Ask) else []


def numbers_in(rule: Rule) -> int:
    return 1 + sum(len(ask.terms) + 2 for ask in asks(rule))


def map_asks(rule: Rule, change: Callable[[Ask], Ask]) -> Rule:
    """Change the sum or the threshold of each question, in the order of `asks`."""
    if not isinstance(rule, Ask):
        return rule
    changed = change(rule)
    return changed._replace(no=map_asks(rule.no, change), yes=map_asks(rule.yes, change))


def map_leaves(rule: Rule, change: Callable[[int], int]) -> Rule:
    if not isinstance(rule, Ask):
        return change(rule)
    return rule._replace(no=map_leaves(rule.no, change), yes=map_leaves(rule.yes, change))


def branches(rule: Rule) -> Iterator[tuple[Rule, Callable[[Rule], Rule]]]:
    """Yield each branch and leaf, with a function that gives the whole rule with another there."""
    yield rule, lambda other: other
    if isinstance(rule, Ask):
        for side in ("no", "yes"):
            for branch, put in branches(getattr(rule, side)):
                yield branch, _within(rule, side, put)


def _within(ask: Ask, side: str, put: Callable[[Rule], Rule]) -> Callable[[Rule], Rule]:
    return lambda other: (
        ask._replace(no=put(other)) if side == "no" else ask._replace(yes=put(other))
    )


def simplified(rule: Rule, states: Array) -> Rule:
    """Drop the questions whose answers lead to the same, or that these states all answer alike."""
    if not isinstance(rule, Ask):
        return rule
    is_yes = sum_of(rule.terms, states) > rule.threshold
    if is_yes.all() or not is_yes.any():
        return simplified(rule.yes if is_yes.all() else rule.no, states)
    no, yes = simplified(rule.no, states[~is_yes]), simplified(rule.yes, states[is_yes])
    return no if no == yes else rule._replace(no=no, yes=yes)


def rule_of(tree: Tree, node: int = 0) -> Rule:
    """Read a tree whose leaves each take one action."""
    if node >= tree.shape.inner:
        return int(tree.values[node - tree.shape.inner].argmax())
    question, (no, yes) = question_of(tree, node), tree.shape.children[node].tolist()
    terms = tuple((term.feature, term.weight) for term in question.terms)
    return Ask(terms, question.number, rule_of(tree, no), rule_of(tree, yes))


def tree_of(rule: Rule, like: Tree, states: Array) -> Tree:
    """Return the rule as a tree with the game and the view of another."""
    questions = asks(rule)
    children, actions = np.zeros((len(questions), 2), np.int64), list[int]()
    numbers = iter(range(len(questions)))

    def number(node: Rule) -> int:
        if not isinstance(node, Ask):
            actions.append(node)
            return len(questions) + len(actions) - 1
        own = next(numbers)
        children[own] = number(node.no), number(node.yes)
        return own

    number(rule)
    weights = np.zeros((len(questions), states.shape[1]))
    for row, ask in zip(weights, questions, strict=True):
        for feature, weight in ask.terms:
            row[feature] = weight
    # In the soft modes, a question is sure of itself a quarter of a deviation from its threshold.
    deviations = (states @ weights.T).std(axis=0)
    return replace(
        like,
        shape=TreeShape(children),
        weights=weights,
        bias=0.0 - np.array([ask.threshold for ask in questions], np.float64),
        sharpness=_SHARPNESS / np.where(deviations > 0, deviations, 1),
        values=_LEAF_LOGIT * np.eye(like.env.action_space.size)[actions],
        slopes=None,
    )
