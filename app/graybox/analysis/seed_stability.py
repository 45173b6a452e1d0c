"""What several seeds of one search have in common."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from graybox.trees.tree import Tree

_SAME_ACTIONS = 95
_MATTERS = 0.2


def interval(values: Sequence[float]) -> tuple[float, float]:
    """Student's 95 % interval of their mean."""
    mean, reach = np.mean(values), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return float(mean - reach), float(mean + reach)


def same_rules(tree: Tree, other: Tree) -> bool:
    """Whether their questions rest on the same features, and they act alike on the examples."""
    if tree.examples is None:
        return bool(np.array_equal(tree.weights, other.weights))
    seen = tree.examples.observations
    rngs = [np.random.default_rng(0)] * len(seen)
    alike = tree.env.action_space.agreement(
        other.decide(seen, rngs).actions, tree.decide(seen, rngs).actions
    )
    return _questions(tree) == _questions(other) and alike >= _SAME_ACTIONS


def _questions(tree: Tree) -> list[list[int]]:
    sway = abs(tree.weights * tree.spread)
    return sorted(np.flatnonzero(row >= _MATTERS * row.max()).tolist() for row in sway)
