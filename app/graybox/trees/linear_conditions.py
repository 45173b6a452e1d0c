"""Linear comparisons in exact arithmetic, joined by "and" and "or"."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from graybox.spaces.arrays import Array, Floats

Terms = Mapping[int, Fraction]
Point = Sequence[Fraction]


def exact(number: float) -> Fraction:
    """Return the decimal that a number is printed as, so that 0.1 is a tenth."""
    return Fraction(repr(float(number)))


def exact_terms(weights: Floats) -> dict[int, Fraction]:
    return {place: exact(weights[place]) for place in np.flatnonzero(weights).tolist()}


def added(terms: Terms, others: Terms, times: Fraction | int = 1) -> dict[int, Fraction]:
    """Return `terms + times · others`."""
    return {**terms} | {at: terms.get(at, 0) + times * weight for at, weight in others.items()}


@dataclass(frozen=True)
class Comparison:
    """A comparison says that a weighted sum is above a threshold or, unless `strict`, on it."""

    terms: tuple[tuple[int, Fraction], ...]
    """The place and the weight of each variable, in the order in which they were written."""
    threshold: Fraction
    strict: bool

    def negated(self) -> "Comparison":
        terms = tuple((place, -weight) for place, weight in self.terms)
        return Comparison(terms, -self.threshold, not self.strict)

    def weights(self, size: int) -> Floats:
        weights = np.zeros(size)
        for place, weight in self.terms:
            weights[place] = weight
        return weights

    def holds_at(self, point: Point) -> bool:
        total = sum(weight * point[place] for place, weight in self.terms)
        return total > self.threshold if self.strict else total >= self.threshold

    def where(self, states: Floats) -> Array:
        """Tell in floating point which rows meet it, as (batch,)."""
        totals = sum(float(weight) * states[:, place] for place, weight in self.terms)
        return (np.greater if self.strict else np.greater_equal)(totals, float(self.threshold))

    def comparisons(self) -> Iterator["Comparison"]:
        yield self

    def mapped(self, change: Callable[["Comparison"], "Condition"]) -> "Condition":
        return change(self)

    @cached_property
    def places(self) -> frozenset[int]:
        return frozenset(place for place, _ in self.terms)


@dataclass(frozen=True)
class Junction:
    """A junction holds if all of its parts do or, unless `needs_all`, if any does."""

    parts: tuple["Condition", ...]
    needs_all: bool

    def negated(self) -> "Junction":
        return Junction(tuple(part.negated() for part in self.parts), not self.needs_all)

    def holds_at(self, point: Point) -> bool:
        return (all if self.needs_all else any)(part.holds_at(point) for part in self.parts)

    def where(self, states: Floats) -> Array:
        each = np.array([part.where(states) for part in self.parts], bool)
        each = each.reshape(len(self.parts), len(states))
        return np.asarray(each.all(axis=0) if self.needs_all else each.any(axis=0))

    def comparisons(self) -> Iterator[Comparison]:
        for part in self.parts:
            yield from part.comparisons()

    def mapped(self, change: Callable[[Comparison], "Condition"]) -> "Condition":
        """Return the condition with something else in place of each comparison."""
        return _joined((part.mapped(change) for part in self.parts), needs_all=self.needs_all)

    @cached_property
    def places(self) -> frozenset[int]:
        return frozenset().union(*(part.places for part in self.parts))


Condition = Comparison | Junction
ALWAYS, NEVER = Junction((), needs_all=True), Junction((), needs_all=False)


def above(terms: Terms, threshold: Fraction | int, *, strict: bool = True) -> Condition:
    """Compare a sum with a threshold. A sum of nothing gives ALWAYS or NEVER."""
    used = tuple((place, Fraction(weight)) for place, weight in terms.items() if weight)
    comparison = Comparison(used, Fraction(threshold), strict)
    return comparison if used else ALWAYS if comparison.holds_at(()) else NEVER


def equal(terms: Terms, value: Fraction | int) -> Condition:
    return all_of([above(terms, value, strict=False), above(terms, value).negated()])


def all_of(parts: Iterable[Condition]) -> Condition:
    return _joined(parts, needs_all=True)


def any_of(parts: Iterable[Condition]) -> Condition:
    return _joined(parts, needs_all=False)


def _joined(parts: Iterable[Condition], *, needs_all: bool) -> Condition:
    flat: list[Condition] = []
    for part in parts:
        if isinstance(part, Junction) and part.needs_all == needs_all:
            flat += part.parts
        elif part in (ALWAYS, NEVER):
            return part
        else:
            flat.append(part)
    return flat[0] if len(flat) == 1 else Junction(tuple(flat), needs_all)
