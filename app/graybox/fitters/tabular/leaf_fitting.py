"""Fitting a tree's leaves to the rows that reach them, and measuring their loss."""

from functools import partial

import numpy as np

from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.spaces.arrays import Array


def fit_leaves(
    samples: ScaledSamples, leaf_of: Array, leaves: int, *, linear: bool, sparsity: float = 0
) -> Array:
    """Return the best leaves for the rows that `leaf_of` assigns to them.

    The result is (leaves, terms, actions), with 1 term if constant and 1 + features if linear.
    """
    usual = samples.scaling.usual
    if linear and len(usual.wild_features):
        # A few wild rows would flatten the slopes of a leaf, so they do not count there.
        is_wild = (usual.tamed(samples.observations) != samples.observations).any(axis=1)
        are_few = 2 * np.bincount(leaf_of, is_wild, leaves) < np.bincount(leaf_of, None, leaves)
        leaf_of = np.where(is_wild & are_few[leaf_of], -1, leaf_of)
    parts = (samples.subset(np.flatnonzero(leaf_of == leaf)) for leaf in range(leaves))
    best_leaf = partial(samples.scaling.loss.best_leaf, linear=linear, sparsity=sparsity)
    return np.array([best_leaf(part.inputs, part.targets, part.weights) for part in parts])


def row_losses(samples: ScaledSamples, leaves: Array, leaf_of: Array) -> Array:
    """Return each row's weighted loss, as (rows,).

    The loss is the squared error, or the chance that the oracle takes another action.
    """
    losses = np.zeros(len(leaf_of))
    for number, leaf in enumerate(leaves):
        rows = np.flatnonzero(leaf_of == number)
        losses[rows] = samples.scaling.loss.leaf_losses(
            leaf, samples.inputs[rows], samples.targets[rows]
        )
    weighted: Array = losses * samples.weights
    return weighted
