"""A region is a set of states that comparisons cut out of an environment's bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count
from math import ceil, floor, gcd, isfinite, lcm

from graybox.errors import LimitError
from graybox.spaces.state_bounds import OneHot, StateBounds
from graybox.trees.linear_conditions import Comparison, Condition, Point, equal, exact
from graybox.trees.proof.highs import deepest_point
from graybox.trees.proof.simplex import exact_solution

MOST_PROGRAMS = 100_000
_MOST_BRANCHES = 2_000
_FEW_FEATURES = 12
"""With no more features than this, the exact method is faster than one call of HiGHS."""


@dataclass(frozen=True)
class Region:
    """A region is never empty: it carries one of its states, and cutting it may give None."""

    bounds: StateBounds
    state: Point
    comparisons: tuple[Comparison, ...] = ()
    _programs: Iterator[int] = field(default_factory=count)

    @staticmethod
    def within(bounds: StateBounds) -> "Region":
        """Return all states within the bounds. Its parts share one limit on their work."""
        state = [exact(min(max(own.low, 0), own.high)) for own in bounds.spans]
        for own in bounds.one_hots:
            state[own.flags[0]] = Fraction(1)
            if own.number is not None:
                state[own.number] = exact(bounds.spans[own.number].low + own.may_be_off)
        return Region(bounds, state)

    def cut(self, comparison: Comparison) -> "Region | None":
        """Return the part in which the comparison holds, if there is one."""
        comparisons = (*self.comparisons, self._tightened(comparison))
        if comparison.holds_at(self.state):
            return replace(self, comparisons=comparisons)
        # Only comparisons that share features with the new one, however indirectly, can move.
        linked = self.with_limits(_linked(comparisons, self.bounds.one_hots))
        if (values := self._whole_solution(linked)) is None:
            return None
        state = [values.get(place, value) for place, value in enumerate(self.state)]
        return replace(self, state=state, comparisons=comparisons)

    def parts(self, condition: Condition) -> Iterator["Region"]:
        """Yield regions that together hold all of its states that meet the condition."""
        if isinstance(condition, Comparison):
            yield from filter(None, [self.cut(condition)])
        elif not condition.needs_all:
            for part in condition.parts:
                yield from self.parts(part)
        else:
            # Plain comparisons go first, because each "or" multiplies the work after it.
            parts = sorted(condition.parts, key=lambda part: not isinstance(part, Comparison))
            waiting = [(self, 0)]
            while waiting:
                region, done = waiting.pop()
                self._count_work()
                if done == len(parts):
                    yield region
                else:
                    waiting += [(own, done + 1) for own in region.parts(parts[done])][::-1]

    def meets(self, condition: Condition) -> bool:
        return condition.holds_at(self.state) or next(self.parts(condition), None) is not None

    def with_limits(self, comparisons: Sequence[Comparison]) -> list[Comparison]:
        """Add what the bounds say of the features that these comparisons use."""
        places = set().union(*(own.places for own in comparisons))
        limits = list(comparisons)
        for one_hot in self.bounds.one_hots:
            if places & (own := _places_of(one_hot)):
                limits += self._ties(one_hot)
                places |= own
        for place in sorted(places):
            span = self.bounds.spans[place]
            limits += [
                Comparison(((place, Fraction(sign)),), sign * exact(end), strict=False)
                for sign, end in ((1, span.low), (-1, span.high))
                if isfinite(end)
            ]
        return limits

    def _ties(self, one_hot: OneHot) -> Iterator[Comparison]:
        flags = tuple((flag, Fraction(1)) for flag in one_hot.flags)
        yield Comparison(flags, Fraction(1), strict=True).negated()
        yield Comparison(flags, Fraction(not one_hot.may_be_off), strict=False)
        if one_hot.number is not None:
            terms = {flag: Fraction(-n) for n, flag in enumerate(one_hot.flags, one_hot.may_be_off)}
            lowest = exact(self.bounds.spans[one_hot.number].low)
            yield from equal(terms | {one_hot.number: Fraction(1)}, lowest).comparisons()

    def _tightened(self, comparison: Comparison) -> Comparison:
        """Move the threshold of a sum of whole numbers onto the first value that it can take."""
        if not all(self.bounds.spans[place].whole for place in comparison.places):
            return comparison
        weights = [weight for _, weight in comparison.terms]
        step = Fraction(
            gcd(*(w.numerator for w in weights)), lcm(*(w.denominator for w in weights))
        )
        steps = comparison.threshold / step
        least = floor(steps) + 1 if comparison.strict else ceil(steps)
        return Comparison(comparison.terms, least * step, strict=False)

    def _whole_solution(self, comparisons: list[Comparison]) -> dict[int, Fraction] | None:
        """Solve the comparisons by branch and bound, so that whole features get whole values."""
        waiting, spans = [comparisons], self.bounds.spans
        for _ in range(_MOST_BRANCHES):
            if not waiting:
                return None
            if (values := self._solution(own := waiting.pop(0))) is None:
                continue
            broken = [at for at, value in values.items() if spans[at].whole and value % 1]
            if not broken:
                return values
            higher = Comparison(((broken[0], Fraction(1)),), values[broken[0]], strict=True)
            waiting += [[*own, self._tightened(side)] for side in (higher, higher.negated())]
        raise LimitError(
            f"This proof needs more than {_MOST_BRANCHES:,} tries of whole numbers. "
            "Give those features narrower bounds in the rule, after `when`."
        )

    def _solution(self, comparisons: list[Comparison]) -> dict[int, Fraction] | None:
        self._count_work()
        if len(set().union(*(own.places for own in comparisons))) > _FEW_FEATURES:
            values, tight = deepest_point(comparisons, len(self.state))
            point = [exact(values.get(place, 0)) for place in range(len(self.state))]
            if values and all(own.holds_at(point) for own in comparisons):
                return {place: point[place] for place in values}
            if exact_solution(tight) is None:
                return None
        return exact_solution(comparisons)

    def _count_work(self) -> None:
        if next(self._programs) > MOST_PROGRAMS:
            raise LimitError(
                f"This proof needs more than {MOST_PROGRAMS:,} linear programs. "
                "Split the rule into several, with fewer uses of `or` in each."
            )


def _places_of(one_hot: OneHot) -> set[int]:
    return {*one_hot.flags, one_hot.flags[0] if one_hot.number is None else one_hot.number}


def _linked(comparisons: Sequence[Comparison], one_hots: Sequence[OneHot]) -> list[Comparison]:
    """Return the comparisons that are tied to the last one by features which they share."""
    places, ties = set(comparisons[-1].places), [own.places for own in comparisons]
    ties += [frozenset(_places_of(own)) for own in one_hots]
    while more := [tie for tie in ties if tie & places and not tie <= places]:
        places = places.union(*more)
    return [own for own in comparisons if own.places & places]
