"""What a rule claims of a tree's action, and in which states a leaf breaks that claim.

A claim is a condition on the features, followed by the action space's `scores_of` the action.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graybox.spaces.actions import ActionSpace
from graybox.spaces.arrays import Array, Floats, Legal
from graybox.spaces.features import Feature
from graybox.trees.linear_conditions import (
    Condition,
    exact,
    exact_terms,
)
from graybox.trees.nested import LeafNode
from graybox.trees.reading.conditions import LinearSum
from graybox.trees.reading.scanner import Scanner

Breach = tuple[Condition, Legal]
"""The states in which a leaf breaks a claim, and the mask under which it does."""


class NearbyPlay(NamedTuple):
    """This is what is known of play around a region in which a leaf is to be repaired."""

    state: Floats
    """A usual state of the region."""
    scores: Floats
    """The `scores_of` the tree's actions in real states, nearest first. There may be none."""


class Claim(ABC):
    condition: Condition

    def __init__(self, space: ActionSpace, features: Sequence[Feature], masked: bool) -> None:
        self._space, self._features, self._masked = space, features, masked

    @abstractmethod
    def read(self, scanner: Scanner, keyword: str | None) -> None:
        """Read the claim, which follows "always", "never" or neither."""

    @abstractmethod
    def breaches(self, leaf: LeafNode) -> list[Breach]: ...

    @abstractmethod
    def repairs(
        self, leaf: LeafNode, nearby: NearbyPlay, claims: Sequence["Claim"]
    ) -> Iterator[LeafNode]:
        """Yield leaves that may keep all these claims, first those most like `leaf`."""

    def broken_by(self, states: Floats, actions: Array, legal: Legal) -> Array:
        """Tell which of these decisions break it, as (batch,)."""
        return ~self.condition.where(np.hstack([states, self._space.scores_of(actions)]))

    def spell(self, action: Array) -> str:
        """Name an action closely enough to see that it breaks the claim."""
        return self._space.spell(action)

    @property
    def features(self) -> frozenset[int]:
        return frozenset(place for place in self.condition.places if place < len(self._features))

    @property
    def outputs(self) -> list[int]:
        """The scores that it speaks of."""
        first = len(self._features)
        return sorted(place - first for place in self.condition.places if place >= first)


def formula_of(leaf: LeafNode, output: int) -> LinearSum:
    terms = {} if leaf.slopes is None else exact_terms(leaf.slopes[output])
    return LinearSum(terms, exact(leaf.values[output]))
