"""Claims that limit continuous controls, such as "power <= 0"."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, islice

import numpy as np

from graybox.prose import listed
from graybox.spaces.arrays import Array, Floats, Legal
from graybox.spaces.features import Feature
from graybox.spaces.state_bounds import StateBounds, ValueRange
from graybox.trees.linear_conditions import (
    NEVER,
    Comparison,
    Condition,
    above,
    added,
    all_of,
    any_of,
    exact,
)
from graybox.trees.nested import LeafNode
from graybox.trees.proof.claims import Breach, Claim, NearbyPlay, formula_of
from graybox.trees.proof.plain_states import plain_states, shortest
from graybox.trees.proof.region import Region
from graybox.trees.reading.conditions import ConditionReader, LinearSum
from graybox.trees.reading.scanner import Scanner

_Setting = dict[int, LinearSum]
"""A new formula for each of some controls."""

MOST_CONTROLS = 4
_PARTS_TRIED = 4
_STRICT_GAP = Fraction(1, 100)
"""A control that must stay strictly inside a limit is set this share of its range away from it."""


class ControlClaim(Claim):
    """A claim is about the controls as they are played, which is after clipping."""

    def read(self, scanner: Scanner, keyword: str | None) -> None:
        controls = [Feature.parse(name) for name in self._space.names]
        named, first = [*self._features, *controls], len(self._features)
        # A tree prints a control with its unit in brackets, and people type it without.
        printed = {name: place for place, name in enumerate(self._space.names, first)}
        reader = ConditionReader(named, "control or feature", aliases=printed)
        start, stated = scanner.at, reader.condition(scanner)
        self.condition = stated.negated() if keyword == "never" else stated
        if not 0 < len(self.outputs) <= MOST_CONTROLS:
            scanner.fail(
                f"a rule limits 1 to {MOST_CONTROLS} controls, as in "
                f"'{controls[0].name} <= 0 when ...'.",
                start,
            )

    def breaches(self, leaf: LeafNode) -> list[Breach]:
        condition = self.condition.negated().mapped(lambda own: self._at_leaf(own, leaf))
        return [(condition, None)] * (condition != NEVER)

    def _at_leaf(self, comparison: Comparison, leaf: LeafNode) -> Condition:
        """Return the states in which a leaf's controls meet the comparison."""
        first, terms = len(self._features), dict(comparison.terms)
        if (place := max(terms)) < first:
            return comparison
        weight, formula = terms.pop(place), formula_of(leaf, place - first)
        low, high = self._ends[place - first]

        def with_control(control: LinearSum) -> Condition:
            rest = above(
                added(terms, control.terms, weight),
                comparison.threshold - weight * control.constant,
                strict=comparison.strict,
            )
            return rest.mapped(lambda own: self._at_leaf(own, leaf))

        # Clipping keeps the order of values, so the comparison is easiest to meet at one bound.
        hardest, easiest = (low, high) if weight > 0 else (high, low)
        at_hardest, at_easiest = (with_control(LinearSum({}, end)) for end in (hardest, easiest))
        return any_of([at_hardest, all_of([at_easiest, with_control(formula)])])

    def broken_by(self, states: Floats, actions: Array, legal: Legal) -> Array:
        ends = zip(np.array(self._space.bounds).T, np.array(self._ends, float).T, strict=True)
        for stored, declared in ends:
            actions = np.where(actions == stored, declared, actions)
        return ~self.condition.where(np.hstack([states, actions]))

    @cached_property
    def _ends(self) -> list[list[Fraction]]:
        """The bounds of each control as they were declared, which single precision has rounded."""
        return [[exact(shortest(end)) for end in ends] for ends in self._space.bounds]

    def repairs(
        self, leaf: LeafNode, nearby: NearbyPlay, claims: Sequence[Claim]
    ) -> Iterator[LeafNode]:
        state, wanted = nearby.state, all_of(claim.condition for claim in claims)
        slopes = np.zeros((self._space.size, len(state))) if leaf.slopes is None else leaf.slopes
        now = self._space.clip(leaf.values + slopes @ state)

        def change(setting: _Setting) -> float:
            """Return how far it moves the controls in the usual state, as shares of their range."""
            return sum(
                abs(float(constant + sum(w * exact(state[at]) for at, w in terms.items())) - now[n])
                / float(self._range(n))
                for n, (terms, constant) in setting.items()
            )

        single = [*self._on_limits(wanted, leaf, now)]
        pairs = [a | b for a, b in combinations(single, 2) if a.keys().isdisjoint(b)]
        controls = sorted({output for claim in claims for output in claim.outputs})
        constants = self._constants(wanted, controls, np.concatenate([state, now]))
        on_limits = sorted(single + pairs, key=lambda setting: (len(setting), change(setting)))
        for setting in chain(on_limits, sorted(constants, key=change)):
            values, changed = leaf.values.astype(np.float64), slopes.astype(np.float64)
            for control, (terms, constant) in setting.items():
                values[control], changed[control] = constant, 0
                changed[control, list(terms)] = list(terms.values())
            yield LeafNode(values, changed if changed.any() else None)

    def _on_limits(self, wanted: Condition, leaf: LeafNode, now: Floats) -> Iterator[_Setting]:
        """Yield ways to put one control where it just meets a comparison.

        The comparison's other controls keep their formulas, or else are held where they are now.
        """
        first = len(self._features)
        for comparison in wanted.comparisons():
            controls = [place - first for place in sorted(comparison.places) if place >= first]
            for control in controls:
                others = [own for own in controls if own != control]
                formulas = {own: formula_of(leaf, own) for own in others}
                yield {control: self._solved(comparison, control, formulas)}
                if held := {own: LinearSum({}, exact(float(f"{now[own]:.3g}"))) for own in others}:
                    yield held | {control: self._solved(comparison, control, held)}

    def _constants(self, wanted: Condition, controls: list[int], now: Floats) -> Iterator[_Setting]:
        """Yield constant controls near those of `now` that meet the claims in some state."""
        first = len(self._features)
        ends = (ValueRange(float(low), float(high)) for low, high in self._ends)
        every = Region.within(StateBounds((*[ValueRange()] * first, *ends)))
        freedom = np.array([*[1e-6] * first, *map(self._range, range(self._space.size))], float)
        for part in islice(every.parts(wanted), _PARTS_TRIED):
            for state in islice(plain_states(part, now, freedom / 100), 1):
                yield {own: LinearSum({}, exact(state[first + own])) for own in controls}
            yield {own: LinearSum({}, part.state[first + own]) for own in controls}

    def spell(self, action: Array) -> str:
        names = self._space.names
        return listed([f"{names[control]} = {action[control]:.6g}" for control in self.outputs])

    def _range(self, control: int) -> Fraction:
        low, high = self._space.bounds[control]
        return exact(float(f"{high - low:.3g}")) or Fraction(1)

    def _solved(self, comparison: Comparison, control: int, others: _Setting) -> LinearSum:
        """Return the formula at which a control just meets the comparison, given the others."""
        first, terms, rest = len(self._features), dict(comparison.terms), comparison.threshold
        weight = terms.pop(first + control)
        for other, formula in others.items():
            times = terms.pop(first + other)
            terms, rest = added(terms, formula.terms, times), rest - times * formula.constant
        gap = _STRICT_GAP * self._range(control) * comparison.strict
        return LinearSum(added({}, terms, -1 / weight), (rest + gap * abs(weight)) / weight)
