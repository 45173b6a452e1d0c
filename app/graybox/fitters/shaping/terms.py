"""Giving a question or a leaf's formula other terms, so that it answers much as before.

Every function here keeps the numbering of the tree's nodes, and its `states` are (rows, features).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graybox.fitters.rounding import significant, to_nearest
from graybox.spaces.arrays import Array
from graybox.spaces.outliers import tamed
from graybox.trees.formulas import category_test
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape

_DIGITS = 3
_FEWEST_ROWS = 20
_RIDGE = 1e-4
_NEWTON_STEPS, _STEEPNESS = 6, 8
_CLIPPED_WEIGHT = 0.05
"""A row whose control is at its bound says little about the slopes."""


class SumPlace(NamedTuple):
    """A sum is a question, or one formula of a leaf."""

    node: int
    output: int | None = None


def sums_of(tree: Tree) -> Iterator[SumPlace]:
    """Yield each sum with terms. A question that names categories is no sum."""
    inner = tree.shape.inner
    yield from (SumPlace(node) for node in range(inner) if not category_test(tree, node))
    if tree.slopes is not None:
        for leaf, output in np.argwhere(tree.slopes.any(axis=2)).tolist():
            yield SumPlace(inner + leaf, output)


def weights_at(tree: Tree, place: SumPlace) -> Array:
    if place.output is None or tree.slopes is None:
        weights: Array = tree.weights[place.node]
        return weights
    slopes: Array = tree.slopes[place.node - tree.shape.inner, place.output]
    return slopes


def rows_at(tree: Tree, node: int, states: Array) -> Array:
    """Return the states that reach a node or, if too few do, all of them."""
    reached = np.ones(len(states), bool)
    path = tree.shape.path_to(node)
    for above, below in pairwise(path):
        is_yes = states @ tree.weights[above] + tree.bias[above] > 0
        reached &= is_yes == (tree.shape.children[above, 1] == below)
    return states[reached] if reached.sum() >= _FEWEST_ROWS else states


def weakest_first(weights: Array, rows: Array) -> list[int]:
    """Order a sum's features by backward elimination: the others best make up for the first."""
    used = np.flatnonzero(weights)
    inputs, spread = _standardised(rows[:, used])
    inverse = np.linalg.inv(inputs.T @ inputs / len(rows) + _RIDGE * np.eye(len(used)))
    left, scaled, order = np.arange(len(used)), weights[used] * spread, []
    while len(left):
        weakest = int((scaled**2 / inverse.diagonal()).argmin())
        order.append(int(used[left[weakest]]))
        share, rest = inverse[weakest] / inverse[weakest, weakest], left != left[weakest]
        inverse = (inverse - np.outer(inverse[weakest], share))[rest][:, rest]
        scaled, left = (scaled - scaled[weakest] * share)[rest], left[rest]
    return order


def with_terms(tree: Tree, place: SumPlace, features: Sequence[int], rows: Array) -> Tree:
    """Return the tree in which a sum has just these features. `rows` are the states at it."""
    if place.output is None:
        return _with_question(tree, place.node, list(features), rows)
    return _with_formula(tree, place.node - tree.shape.inner, place.output, list(features), rows)


def with_answer(tree: Tree, node: int, *, yes: bool) -> Tree:
    """Return the tree in which a question has no terms, and so always gives one answer."""
    weights, bias = tree.weights.copy(), tree.bias.copy()
    weights[node], bias[node] = 0, 1 if yes else -1
    return replace(tree, weights=weights, bias=bias)


def _with_question(tree: Tree, node: int, features: list[int], rows: Array) -> Tree:
    margins = rows @ tree.weights[node] + tree.bias[node]
    inputs, spread = _standardised(rows[:, features])
    slopes = _logistic_slopes(inputs, margins) if spread.any() else np.zeros(0)
    if not slopes.any():
        return with_answer(tree, node, yes=bool(np.median(margins) > 0))
    lead = int(abs(slopes).argmax())
    own = np.divide(slopes, spread, out=np.zeros_like(slopes), where=spread > 0)
    weights, bias, sharpness = tree.weights.copy(), tree.bias.copy(), tree.sharpness.copy()
    weights[node] = 0
    weights[node, features] = significant(own / own[lead], _DIGITS)
    children, is_flipped = tree.shape.children.copy(), own[lead] < 0
    if is_flipped:
        children[node] = children[node, ::-1].copy()
    size = np.asarray(np.linalg.norm(weights[node, features] * spread))
    bias[node] = -to_nearest(_best_cut(rows @ weights[node], (margins > 0) != is_flipped), size)
    old_size, new_size = (np.linalg.norm(w[node] * tree.spread) for w in (tree.weights, weights))
    sharpness[node] = significant(np.asarray(sharpness[node] * old_size / (new_size or 1)), _DIGITS)
    shape = TreeShape(children)
    return replace(tree, shape=shape, weights=weights, bias=bias, sharpness=sharpness)


def _logistic_slopes(inputs: Array, margins: Array) -> Array:
    """Fit the old answers by logistic regression, in which close calls count as half-sure."""
    usual = float(np.median(abs(margins))) or 1
    targets = 0.5 + np.tanh(_STEEPNESS / 2 * margins / usual) / 2
    inputs = np.insert(inputs, 0, 1, axis=1)
    weights, ridge = np.zeros(inputs.shape[1]), _RIDGE * len(inputs)
    for _ in range(_NEWTON_STEPS):
        chances = 0.5 + np.tanh(inputs @ weights / 2) / 2
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + ridge * np.eye(len(weights))
        weights += np.linalg.solve(curvature, (targets - chances) @ inputs - ridge * weights)
    return weights[1:]


def _best_cut(sums: Array, is_yes: Array) -> Array:
    """Return the threshold on the sums that gives the most rows their answer."""
    values, which = np.unique(sums, return_inverse=True)
    if len(values) == 1:
        return np.asarray(values[0])
    errors = np.bincount(which, np.where(is_yes, 1, -1)).cumsum()[:-1]
    return np.asarray(values[errors.argmin() :][:2].mean())


def _with_formula(tree: Tree, leaf: int, output: int, features: list[int], rows: Array) -> Tree:
    assert tree.slopes is not None
    outputs = rows @ tree.slopes[leaf].T + tree.values[leaf]
    clipped = outputs if tree.has_scored_choices else tree.env.action_space.clip(outputs)
    wanted = (outputs if features else clipped)[:, output]
    weights = np.where(np.isclose(wanted, clipped[:, output]), 1, _CLIPPED_WEIGHT)
    columns = tamed(rows[:, features])
    mean = np.average(columns, axis=0, weights=weights)
    root = np.sqrt(weights)
    inputs = (columns - mean) * root[:, None] * (np.ptp(columns, axis=0) > 0)
    slopes, values = tree.slopes.copy(), tree.values.copy()
    slopes[leaf, output] = 0
    own = significant(np.linalg.lstsq(inputs, wanted * root, rcond=1e-8)[0], _DIGITS)
    slopes[leaf, output, features] = own
    offset = np.asarray(np.average(wanted, weights=weights) - mean @ own)
    values[leaf, output] = to_nearest(offset, np.asarray(abs(clipped[:, output]).max() or 1))
    return replace(tree, values=values, slopes=slopes)


def _standardised(columns: Array) -> tuple[Array, Array]:
    """Return the columns in standard deviations from their means, and those deviations."""
    columns = tamed(columns)
    spread = columns.std(axis=0) * (np.ptp(columns, axis=0) > 0)
    return (columns - columns.mean(axis=0)) / np.where(spread > 0, spread, np.inf), spread
