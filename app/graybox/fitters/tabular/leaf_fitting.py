"""The best leaves for a given division of the rows."""

import numpy as np

from graybox.envs.spec import Array
from graybox.fitters.tabular.scaled_samples import ScaledSamples

SATURATED = 0.98
"""An action this near its bound is met by any prediction beyond it, which is clipped."""

_RIDGE = 1e-3
_PRIOR = 1e-3
_FAINT = 0.1


def fit_leaves(
    table: ScaledSamples, leaf_of: Array, leaves: int, *, linear: bool, sparsity: float = 0
) -> Array:
    """(leaves, 1 or 1 + features, actions)"""
    parts = (table.subset(np.flatnonzero(leaf_of == leaf)) for leaf in range(leaves))
    return np.array([_line(part, sparsity) if linear else _constant(part) for part in parts])


def row_losses(table: ScaledSamples, leaves: Array, leaf_of: Array) -> Array:
    """(rows,): weighted squared error, or the weighted chance that the oracle acts otherwise."""
    losses = np.zeros(len(leaf_of))
    for number, leaf in enumerate(leaves):
        rows = np.flatnonzero(leaf_of == number)
        if table.is_continuous:
            predicted = (table.inputs[rows, : len(leaf)] @ leaf).clip(-1, 1)
            losses[rows] = np.square(predicted - table.targets[rows]).sum(axis=1)
        else:
            losses[rows] = 1 - table.targets[rows, leaf[0].argmax()]
    weighted: Array = losses * table.weights
    return weighted


def _constant(part: ScaledSamples) -> Array:
    total: Array = (part.weights @ part.targets)[None]
    if part.is_continuous:
        return total / max(float(part.weights.sum()), _PRIOR)
    logits: Array = np.log((total + _PRIOR) / (total + _PRIOR).sum())
    return logits


def _line(part: ScaledSamples, sparsity: float) -> Array:
    """Ridge regression for each control, without the terms that barely move it in this leaf."""
    line = np.zeros((part.inputs.shape[1], part.targets.shape[1]))
    if not len(part.inputs):
        return line
    mean = np.append(0, part.inputs[:, 1:].mean(axis=0))
    inputs = part.inputs - mean
    spread = inputs.std(axis=0)
    gram = inputs.T @ inputs + np.diag(_RIDGE * len(inputs) * spread**2 + _PRIOR)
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
