"""The best leaves for a given division of the rows."""

import numpy as np

from graybox.fitters.tabular.losses import PRIOR, SATURATED
from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.spaces.arrays import Array

_RIDGE = 1e-3
_FAINT = 0.1


def fit_leaves(
    table: ScaledSamples, leaf_of: Array, leaves: int, *, linear: bool, sparsity: float = 0
) -> Array:
    """Return (leaves, 1 or 1 + features, actions). Only continuous actions get `linear` leaves."""
    parts = (table.subset(np.flatnonzero(leaf_of == leaf)) for leaf in range(leaves))
    loss = table.scaling.loss
    if linear and loss.is_regression:
        return np.array([_line(part, sparsity) for part in parts])
    return np.array([loss.best_constant(part.targets, part.weights) for part in parts])


def row_losses(table: ScaledSamples, leaves: Array, leaf_of: Array) -> Array:
    """(rows,): weighted squared error, or the weighted chance that the oracle acts otherwise."""
    losses = np.zeros(len(leaf_of))
    for number, leaf in enumerate(leaves):
        rows = np.flatnonzero(leaf_of == number)
        losses[rows] = table.scaling.loss.of_leaf(leaf, table.inputs[rows], table.targets[rows])
    weighted: Array = losses * table.weights
    return weighted


def _line(part: ScaledSamples, sparsity: float) -> Array:
    """Ridge regression for each control, without the terms that barely move it in this leaf."""
    line = np.zeros((part.inputs.shape[1], part.targets.shape[1]))
    if not len(part.inputs):
        return line
    mean = np.append(0, part.inputs[:, 1:].mean(axis=0))
    inputs = part.inputs - mean
    spread = inputs.std(axis=0)
    gram = inputs.T @ inputs + np.diag(_RIDGE * len(inputs) * spread**2 + PRIOR)
    for control, wanted in enumerate(part.targets.T):
        full = _clipped_regression(inputs, gram, wanted)
        sway = abs(full) * spread
        used = sway >= _FAINT * sparsity * min(sway.max(), 1) / 2
        used[0] = True
        line[used, control] = _clipped_regression(inputs[:, used], gram[used][:, used], wanted)
    line[0] -= mean @ line
    return line


def _clipped_regression(inputs: Array, gram: Array, wanted: Array) -> Array:
    inverse, goal = np.linalg.inv(gram), wanted
    saturated = abs(wanted) > SATURATED
    for _ in range(8 if saturated.any() else 1):
        weights: Array = inverse @ (goal @ inputs)
        predicted = inputs @ weights
        goal = np.where(saturated & (predicted * wanted > wanted**2), predicted, wanted)
    return weights
