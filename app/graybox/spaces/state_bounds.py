"""What is known of the values that the numbers of a frame, or a model's features, can take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import ceil, floor, inf, isfinite

import numpy as np

from graybox.spaces.arrays import Array
from graybox.spaces.quantities import Quantity

_ENDLESS = 1e30
"""Some environments declare the largest float32 where they mean that there is no bound."""


@dataclass(frozen=True)
class ValueRange:
    low: float = -inf
    high: float = inf
    whole: bool = False

    @staticmethod
    def declared(low: float, high: float, *, whole: bool) -> "ValueRange":
        return ValueRange(low if low > -_ENDLESS else -inf, high if high < _ENDLESS else inf, whole)


FLAG = ValueRange(0, 1, whole=True)


@dataclass(frozen=True)
class OneHot:
    """These flags stand for the categories of one quantity, so no two are on together."""

    flags: tuple[int, ...]
    may_be_off: bool = False
    number: int | None = None
    """The place of a whole number that counts the same categories. It is lowest if all are off."""

    def moved(self, by: int) -> "OneHot":
        return replace(self, flags=tuple(flag + by for flag in self.flags))


@dataclass(frozen=True)
class StateBounds:
    spans: tuple[ValueRange, ...]
    one_hots: tuple[OneHot, ...] = ()

    @staticmethod
    def none(size: int) -> "StateBounds":
        return StateBounds((ValueRange(),) * size)

    @property
    def ends(self) -> Array:
        """The lowest values and then the highest, as (2, numbers)."""
        return np.array([(own.low, own.high) for own in self.spans], np.float64).T

    def outside(self, states: Array) -> Array:
        """Tell which numbers of a state, or of a batch, lie outside their bounds."""
        low, high = self.ends
        return np.asarray((states < low) | (states > high))

    def then(self, other: "StateBounds") -> "StateBounds":
        """Return the bounds of these numbers, followed by the other's."""
        moved = (own.moved(len(self.spans)) for own in other.one_hots)
        return StateBounds(self.spans + other.spans, (*self.one_hots, *moved))

    def or_blank(self) -> "StateBounds":
        """Allow zeros too, which is what a memory holds before the game has begun."""
        return StateBounds(
            tuple(ValueRange(min(own.low, 0), max(own.high, 0), own.whole) for own in self.spans),
            tuple(replace(own, may_be_off=True) for own in self.one_hots),
        )

    def decoded(self, quantities: Sequence[Quantity]) -> "StateBounds":
        """Return the bounds of the features that are read from such a frame."""
        codes = {own.flags[0]: own for own in self.one_hots}
        firsts = accumulate((len(own.features()) for own in quantities), initial=0)
        spans: list[ValueRange] = []
        one_hots, kept = [], {}
        for own, first in zip(quantities, firsts, strict=False):
            if own.width:
                may_be_off = own.at not in codes or codes[own.at].may_be_off
                count = min(own.modulus or own.width, ceil(own.width / own.divisor))
                span = ValueRange(own.start - may_be_off, own.start + count - 1, whole=True)
            else:
                span, may_be_off = self._span_of(own), self.spare_code(own) is not None
                kept[own.at] = first
            spans += [span] * own.ordered + [FLAG] * len(own.labels)
            if own.labels:
                flags = tuple(range(first + own.ordered, len(spans)))
                number = first if own.ordered and own.width else None
                one_hots.append(OneHot(flags, may_be_off, number))
        one_hots += [
            replace(own, flags=tuple(kept[flag] for flag in own.flags))
            for own in self.one_hots
            if kept.keys() >= set(own.flags)
        ]
        return StateBounds(tuple(spans), tuple(one_hots))

    def _span_of(self, quantity: Quantity) -> ValueRange:
        read = [self.spans[place] for place in quantity.terms()[0].tolist()]
        low, high = min(own.low for own in read), max(own.high for own in read)
        return ValueRange(low, high, quantity.whole and not quantity.patch)

    def spare_code(self, quantity: Quantity) -> int | None:
        """Return a number within a quantity's bounds that stands for none of its categories.

        Where nothing bounds it, as in a log, the categories are taken to be all that there are.
        """
        span = self.spans[quantity.at]
        if not (quantity.labels and isfinite(span.low) and isfinite(span.high)):
            return None
        numbers = range(ceil(span.low), floor(span.high) + 1)
        return next((number for number in numbers if number not in quantity.codes), None)
