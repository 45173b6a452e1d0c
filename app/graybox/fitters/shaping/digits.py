"""Rounding the numbers that a tree prints. `states` are (rows, features)."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from graybox.fitters.rounding import significant
from graybox.fitters.shaping.terms import SumPlace, rows_at, sums_of, weights_at
from graybox.spaces.arrays import Array
from graybox.trees.formulas import least_whole
from graybox.trees.tree import Tree

_MOST_DIGITS = 4


def rounded(tree: Tree, digits: int, states: Array, pinned: Collection[int]) -> Tree:
    """Give every number at most so many significant digits, but those of `pinned` questions."""
    for place in _places(tree, pinned):
        tree = _rounded_sum(tree, place, (digits, digits), rows_at(tree, place.node, states))
    return tree


def rounded_within(tree: Tree, share: float, states: Array, pinned: Collection[int]) -> Tree:
    """Give each sum the fewest digits that change no more than a share of what it says."""
    pairs = [(w, b) for w in range(1, _MOST_DIGITS) for b in range(_MOST_DIGITS)]
    for place in _places(tree, pinned):
        rows = rows_at(tree, place.node, states)
        change = _change_from(tree, place, rows)
        tries = (_rounded_sum(tree, place, pair, rows) for pair in sorted(pairs, key=sum))
        tree = next((other for other in tries if change(other) <= share), tree)
    return tree


def _places(tree: Tree, pinned: Collection[int]) -> Iterator[SumPlace]:
    yield from (own for own in sums_of(tree) if own.output is None and own.node not in pinned)
    if not tree.has_fixed_choices:
        for leaf, output in np.ndindex(tree.values.shape):
            yield SumPlace(tree.shape.inner + leaf, output)


def _change_from(tree: Tree, place: SumPlace, rows: Array) -> Callable[[Tree], float]:
    """Return a measure of the share of answers, or of a control's range, that a tree changes."""
    leaf = place.node - tree.shape.inner

    def says(own: Tree) -> Array:
        if place.output is None:
            return np.asarray(rows @ own.weights[place.node] + own.bias[place.node] > 0, float)
        sums = 0 if own.slopes is None else rows @ weights_at(own, place)
        return np.asarray(sums + own.values[leaf, place.output])

    before, bounds = says(tree), tree.env.action_space.bounds
    size = 1 if place.output is None or not bounds else np.ptp(bounds[place.output]) or 1
    return lambda other: float(abs(says(other) - before).mean() / size)


def _rounded_sum(tree: Tree, place: SumPlace, digits: tuple[int, int], rows: Array) -> Tree:
    """Round a sum's weights, and its offset after that has made up for them. 0 digits give 0."""
    node, leaf = place.node, place.node - tree.shape.inner

    def short(number: float) -> float:
        return float(significant(np.asarray(number), digits[1])) if digits[1] else 0.0

    if place.output is not None and tree.slopes is None:
        values = tree.values.copy()
        values[leaf, place.output] = short(values[leaf, place.output])
        return replace(tree, values=values)
    old = weights_at(tree, place)
    new = significant(old, digits[0])
    if place.output is not None and tree.slopes is not None:
        values, slopes = tree.values.copy(), tree.slopes.copy()
        shift = np.median(rows @ (old - new))
        values[leaf, place.output] = short(values[leaf, place.output] + shift)
        slopes[leaf, place.output] = new
        return replace(tree, values=values, slopes=slopes)
    weights, bias = tree.weights.copy(), tree.bias.copy()
    if (least := least_whole(tree, node)) is not None:
        bias[node] = 0.5 - short(least)
    else:
        # Only the close calls can change their answer, so the threshold moves as they do.
        close = rows[np.argsort(abs(rows @ old + bias[node]))[: 1 + len(rows) // 10]]
        weights[node], bias[node] = new, short(bias[node] + np.median(close @ (old - new)))
    return replace(tree, weights=weights, bias=bias)
