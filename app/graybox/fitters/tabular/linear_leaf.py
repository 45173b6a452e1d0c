"""Fitting one linear leaf to continuous actions, which are clipped to their bounds."""

import numpy as np

from graybox.spaces.arrays import Array

SATURATED = 0.98
"""A scaled action beyond this size counts as being at its bound.

Any larger prediction then fits it, because predictions are clipped.
"""
PRIOR = 1e-3
"""A small regulariser that keeps the fit of a leaf defined when few rows reach it."""
_RIDGE = 1e-3
_SMALL_INFLUENCE = 0.1
_ROUNDING_ERROR = 1e-9


def fit_line(rows: Array, targets: Array, sparsity: float) -> Array:
    """Fit each control by ridge regression, and return the weights as (1 + features, actions).

    Terms that barely move a control in this leaf are left out.
    """
    line = np.zeros((rows.shape[1], targets.shape[1]))
    if not len(rows):
        return line
    mean = np.append(0, rows[:, 1:].mean(axis=0))
    inputs = rows - mean
    inputs[:, _repeated(inputs)] = 0
    spread = inputs.std(axis=0)
    gram = inputs.T @ inputs + np.diag(_RIDGE * len(inputs) * spread**2 + PRIOR)
    for control, target in enumerate(targets.T):
        full = _clipped_regression(inputs, gram, target)
        influence = abs(full) * spread
        used = influence >= _SMALL_INFLUENCE * sparsity * min(influence.max(), 1) / 2
        used &= influence > _ROUNDING_ERROR
        used[0] = True
        line[used, control] = _clipped_regression(inputs[:, used], gram[used][:, used], target)
    line[0] -= mean @ line
    return line


def _repeated(inputs: Array) -> list[int]:
    """List the columns that a later one repeats, as a goal environment repeats its position."""
    last = {column.tobytes(): place for place, column in enumerate(inputs.T)}
    return sorted(set(range(inputs.shape[1])) - set(last.values()))


def _clipped_regression(inputs: Array, gram: Array, target: Array) -> Array:
    """Solve the regression so that overshooting a saturated target costs nothing."""
    inverse, goal = np.linalg.inv(gram), target
    saturated = abs(target) > SATURATED
    for _ in range(8 if saturated.any() else 1):
        weights: Array = inverse @ (goal @ inputs)
        predicted = inputs @ weights
        goal = np.where(saturated & (predicted * target > target**2), predicted, target)
    return weights
