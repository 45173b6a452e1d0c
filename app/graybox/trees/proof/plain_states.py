"""Choosing a state of a region that a person can read, and naming its values."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from graybox.spaces.arrays import Floats
from graybox.spaces.features import Feature
from graybox.trees.formulas import spell_number
from graybox.trees.linear_conditions import equal, exact
from graybox.trees.proof.highs import nearest_inside
from graybox.trees.proof.region import Region

NO_CATEGORY = "none"
_EDGE_TRIES = 30


def plain_states(region: Region, usual: Floats, spread: Floats) -> Iterator[Floats]:
    """Yield states of the region, first those that are near `usual` and have few digits."""
    spans, own = region.bounds.spans, np.array(region.state, np.float64)
    limits, whole = region.with_limits(region.comparisons), np.array([s.whole for s in spans])
    used = np.isin(range(len(own)), list(set().union(*(limit.places for limit in limits))))
    start = np.where(used & whole, own, usual).clip(*region.bounds.ends)
    spread = np.where(spread > 0, spread, 1)
    for state in (nearest_inside(limits, start, spread, whole), np.where(used, own, start), own):
        for digits in (*range(2, 9), 17):
            short = np.where(whole, state, [float(f"{value:.{digits}g}") for value in state]) + 0.0
            point = list(map(exact, short))
            is_inside = all(limit.holds_at(point) for limit in limits)
            if is_inside and not region.bounds.outside(short).any():
                yield short
    yield from _on_edge(region, np.flatnonzero(used).tolist())


def _on_edge(region: Region, places: list[int]) -> Iterator[Floats]:
    """Yield states of a region with no inside, in which rounding can push any one over the edge."""
    rng = np.random.default_rng(0)
    for _ in range(_EDGE_TRIES):
        part = region
        for place in rng.permutation(places).tolist():
            # Halves, quarters and so on are exact in floating point.
            step = Fraction(1, 2 ** int(rng.integers(8)))
            value = (round(part.state[place] / step) + int(rng.integers(-1, 2))) * step
            part = next(part.parts(equal({place: Fraction(1)}, value)), part)
        yield np.array(part.state, np.float64)


def named_values(features: Sequence[Feature], state: Floats) -> dict[str, float | str]:
    """Return each feature's number. A quantity that has only categories gets its category."""
    numbers = {own.name for own in features if not own.group}
    values: dict[str, float | str] = {}
    for own, value in zip(features, state.tolist(), strict=True):
        if not own.group:
            values[own.name] = int(value) if own.whole else value
        elif own.group not in numbers and (value or own.group not in values):
            values[own.group] = str(own.label) if value else NO_CATEGORY
    return values


def spell_values(values: dict[str, float | str], features: Sequence[Feature]) -> list[str]:
    units = {own.name: own.unit for own in features}
    return [
        f"{name} is {value}"
        if isinstance(value, str)
        else f"{name} = {spell_number(value)} {units[name]}".rstrip()
        for name, value in values.items()
    ]


def shortest(value: float) -> float:
    """Return the short decimal that a number in single precision stands for, or the number."""
    is_single = abs(value) < np.finfo(np.float32).max.item() and float(np.float32(value)) == value
    return float(str(np.float32(value))) if is_single else value
