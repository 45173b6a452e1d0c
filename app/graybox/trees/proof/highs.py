"""The linear programs that HiGHS solves in floating point. What they find is then checked."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graybox.spaces.arrays import Array, Floats
from graybox.trees.linear_conditions import Comparison

_DEEP_ENOUGH = 0.1
"""A state this many standard deviations from every boundary is plainly inside."""
_DEPTH_FIRST = 1e3


class Attempt(NamedTuple):
    values: dict[int, float]
    tight: list[Comparison]
    """The comparisons that keep the point from lying deeper. If none meets all, these show it."""


def _solved(costs: list[Any], rows: Floats, limits: Floats, bounds: list[Any]) -> Any:
    # Every figure and video imports proofs, and few of them need SciPy, which is slow to import.
    from scipy import optimize

    return optimize.linprog(costs, rows, limits, bounds=bounds)


def _program(comparisons: Sequence[Comparison], size: int) -> tuple[Array, Floats, Floats]:
    """Return the places in use, and weights and thresholds for which `weights · x >= threshold`."""
    weights = np.array([own.weights(size) for own in comparisons])
    places = np.flatnonzero(weights.any(axis=0))
    return places, weights[:, places], np.array([float(own.threshold) for own in comparisons])


def deepest_point(comparisons: Sequence[Comparison], size: int) -> Attempt:
    """Find the point that lies furthest inside all comparisons, or least outside."""
    places, weights, thresholds = _program(comparisons, size)
    lengths = np.linalg.norm(weights, axis=1)
    result = _solved(
        [*[0] * len(places), -1],
        np.column_stack([-weights / lengths[:, None], np.ones(len(weights))]),
        -thresholds / lengths,
        bounds=[*[(None, None)] * len(places), (None, 1)],
    )
    if not result.success:
        return Attempt({}, [])
    prices = zip(comparisons, result.ineqlin.marginals, strict=True)
    values = dict(zip(places.tolist(), result.x[:-1].tolist(), strict=True))
    return Attempt(values, [own for own, price in prices if price])


def nearest_inside(
    comparisons: Sequence[Comparison], usual: Floats, spread: Floats, fixed: Array
) -> Floats:
    """Return the state nearest to `usual` that lies a little inside all comparisons.

    The `fixed` features keep their usual values, and so do all if no such state is found.
    """
    weights = np.array([own.weights(len(usual)) for own in comparisons]).reshape(-1, len(usual))
    room = weights @ usual - [float(own.threshold) for own in comparisons]
    free = np.flatnonzero(weights.any(axis=0) & ~fixed)
    scaled = weights[:, free] * spread[free]
    rows = (lengths := np.linalg.norm(scaled, axis=1)) > 0
    if not rows.any():
        return usual
    # The variables are each feature's rise, each feature's fall, and the depth.
    scaled = scaled[rows] / lengths[rows, None]
    result = _solved(
        [*[1] * 2 * len(free), -_DEPTH_FIRST],
        np.column_stack([-scaled, scaled, np.ones(len(scaled))]),
        room[rows] / lengths[rows],
        bounds=[*[(0, None)] * 2 * len(free), (0, _DEEP_ENOUGH)],
    )
    state = usual.copy()
    if result.success:
        rise, fall = result.x[:-1].reshape(2, -1)
        state[free] += (rise - fall) * spread[free]
    return state
