"""Fitting one linear leaf to continuous actions, which are clipped to their bounds."""

import numpy as np

from graybox.spaces.arrays import Array

SATURATED = 0.98
"""An action this near its bound is met by any prediction beyond it, which is clipped."""


PRIOR = 1e-3
_RIDGE = 1e-3


_FAINT = 0.1


def fit_line(rows: Array, targets: Array, sparsity: float) -> Array:
    """Ridge regression for each control, without the terms that barely move it in this leaf."""
    line = np.zeros((rows.shape[1], targets.shape[1]))
    if not len(rows):
        return line
    mean = np.append(0, rows[:, 1:].mean(axis=0))
    inputs = rows - mean
    spread = inputs.std(axis=0)
    gram = inputs.T @ inputs + np.diag(_RIDGE * len(inputs) * spread**2 + PRIOR)
    for control, wanted in enumerate(targets.T):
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
