"""Comparing the results that one search gives with several seeds."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from graybox.trees.tree import Tree

_MIN_AGREEMENT = 95
_MIN_INFLUENCE = 0.2


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Return Student's 95 % confidence interval for the mean of the values."""
    mean, half_width = np.mean(values), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return float(mean - half_width), float(mean + half_width)


def same_rules(tree: Tree, other: Tree) -> bool:
    """Tell whether two trees ask about the same features, and act alike on the examples.

    If `tree` has no examples, their weights must be equal.
    """
    if tree.examples is None:
        return bool(np.array_equal(tree.weights, other.weights))
    observations = tree.examples.observations
    rngs = [np.random.default_rng(0)] * len(observations)
    agreement = tree.env.action_space.agreement(
        other.decide(observations, rngs).actions, tree.decide(observations, rngs).actions
    )
    return (
        _features_by_question(tree) == _features_by_question(other) and agreement >= _MIN_AGREEMENT
    )


def _features_by_question(tree: Tree) -> list[list[int]]:
    influence = abs(tree.weights * tree.spread)
    return sorted(np.flatnonzero(row >= _MIN_INFLUENCE * row.max()).tolist() for row in influence)
