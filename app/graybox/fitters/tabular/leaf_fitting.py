"""The best leaves for a given division of the rows."""

from functools import partial

import numpy as np

from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.spaces.arrays import Array


def fit_leaves(
    table: ScaledSamples, leaf_of: Array, leaves: int, *, linear: bool, sparsity: float = 0
) -> Array:
    """Return (leaves, 1 or 1 + features, actions)."""
    parts = (table.subset(np.flatnonzero(leaf_of == leaf)) for leaf in range(leaves))
    best_leaf = partial(table.scaling.loss.best_leaf, linear=linear, sparsity=sparsity)
    return np.array([best_leaf(part.inputs, part.targets, part.weights) for part in parts])


def row_losses(table: ScaledSamples, leaves: Array, leaf_of: Array) -> Array:
    """(rows,): weighted squared error, or the weighted chance that the oracle acts otherwise."""
    losses = np.zeros(len(leaf_of))
    for number, leaf in enumerate(leaves):
        rows = np.flatnonzero(leaf_of == number)
        losses[rows] = table.scaling.loss.of_leaf(leaf, table.inputs[rows], table.targets[rows])
    weighted: Array = losses * table.weights
    return weighted
