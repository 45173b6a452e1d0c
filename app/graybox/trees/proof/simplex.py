"""The simplex method in whole numbers, which decides without rounding whether comparisons meet.

Rules and trees share their thresholds, so the cases that matter lie exactly on a boundary, where
a solver in floating point can only guess within its tolerance.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm

from graybox.trees.linear_conditions import Comparison

_Row = list[int]
"""A row holds a weight for each column, a constant, the weight of an infinitesimal, and a divisor.

The infinitesimal stands for the gap that a strict comparison needs.
"""


def exact_solution(comparisons: Sequence[Comparison]) -> dict[int, Fraction] | None:
    """Return values that meet all comparisons, or None if there are none."""
    places = sorted(frozenset().union(*(own.places for own in comparisons)))
    columns = range(len(places))
    slacks = [_slack(own, places) for own in comparisons]
    variables = [[int(column == own) for column in columns] + [0, 0, 1] for own in columns]
    # Each column is now at 0. It holds a free variable, or the slack of the row with this number.
    held = [column - len(places) for column in columns]
    # Bland's rule takes the first row and the first column that fit, and so never cycles.
    while (broken := next((n for n, row in enumerate(slacks) if row[-3:-1] < [0, 0]), -1)) >= 0:
        pivot = slacks[broken]
        usable = [own for own in columns if pivot[own] > 0 or (pivot[own] and held[own] < 0)]
        if not usable:
            return None
        column = min(usable, key=held.__getitem__)
        held[column] = broken
        slacks = [_substituted(row, pivot, column) for row in slacks]
        variables = [_substituted(row, pivot, column) for row in variables]
    gap = min([Fraction(1), *(Fraction(row[-3], -2 * row[-2]) for row in slacks if row[-2] < 0)])
    return {
        place: (row[-3] + gap * row[-2]) / row[-1]
        for place, row in zip(places, variables, strict=True)
    }


def _slack(comparison: Comparison, places: list[int]) -> _Row:
    terms = dict(comparison.terms)
    numbers = [*(terms.get(place, 0) for place in places), -comparison.threshold]
    scale = lcm(*(number.denominator for number in numbers))
    whole = [number.numerator * (scale // number.denominator) for number in numbers]
    return [*whole, -max(map(abs, whole[:-1])) * comparison.strict, 0]


def _substituted(row: _Row, pivot: _Row, column: int) -> _Row:
    """Rewrite a row, given that the column holds the pivot row's slack from now on."""
    if not row[column]:
        return row
    scale, times = abs(pivot[column]), row[column] if pivot[column] > 0 else -row[column]
    changed = [scale * own - times * other for own, other in zip(row, pivot, strict=True)]
    changed[column] = times * scale
    common = gcd(*changed)
    return [number // common for number in changed]
