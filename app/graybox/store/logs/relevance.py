"""Telling whether the action depends on a column that would otherwise be left out."""

from collections.abc import Sequence

import numpy as np

from graybox.spaces.arrays import Array
from graybox.store.logs.table import Column

_ROWS = 4_000
_BINS = 12
_CLEAR_LINK = 40
"""Rows times the share of variance explained. By chance, that is about the number of bins."""
_LEAVES = 16
_LEAST_GAIN = 0.03


def goes_with_action(values: Array, actions: Sequence[Column]) -> bool:
    """Tell whether the action differs between the values, by far more than chance."""
    if not actions:
        return False
    rows = _some_rows(len(values))
    targets, values = _targets(actions, rows), np.nan_to_num(values[rows].astype(np.float64))
    edges = np.unique(np.quantile(values, np.linspace(0, 1, _BINS + 1), method="nearest"))
    bins = np.searchsorted(edges, values)
    sums = np.array([np.bincount(bins, target) for target in targets.T])
    return bool((sums**2 / np.maximum(np.bincount(bins), 1)).sum(axis=1).max() > _CLEAR_LINK)


def action_needs(column: Column, features: Sequence[Column], actions: Sequence[Column]) -> bool:
    """Tell whether a small tree errs less than half as much once it may ask about the column."""
    if not goes_with_action(column.values, actions):
        return False

    from sklearn.tree import DecisionTreeRegressor  # Few logs get here, and it is slow to load.

    rows = _some_rows(len(column.values))
    targets, half = _targets(actions, rows), len(rows) // 2

    def error(columns: Sequence[Column]) -> float:
        each = [np.zeros(len(rows)), *(own.values[rows] for own in columns)]
        ranks = np.array([np.unique(own, return_inverse=True)[1] for own in each]).T
        tree = DecisionTreeRegressor(max_leaf_nodes=_LEAVES, random_state=0)
        guesses = tree.fit(ranks[:half], targets[:half]).predict(ranks[half:])
        return float(np.square(guesses.reshape(targets[half:].shape) - targets[half:]).mean())

    without, with_it = error(features), error([*features, column])
    return 2 * with_it < without and without - with_it > _LEAST_GAIN


def _some_rows(count: int) -> Array:
    return np.random.default_rng(0).choice(count, min(count, _ROWS), replace=False)


def _targets(actions: Sequence[Column], rows: Array) -> Array:
    """Return the actions as standardised numbers, with a flag for each one of a few."""
    parts = []
    for action in actions[:_BINS]:
        values = np.nan_to_num(action.values[rows].astype(np.float64), posinf=0, neginf=0)
        options = np.unique(values)
        parts.append(values[:, None] == options if len(options) <= _BINS else values[:, None])
    targets = np.hstack(parts).astype(np.float64)
    standardised: Array = (targets - targets.mean(axis=0)) / np.maximum(targets.std(axis=0), 1e-12)
    return standardised
