"""The trees that have fewer numbers than a given one, and that act most like it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from graybox.fitters.shaping.digits import rounded_within
from graybox.fitters.shaping.limits import TreeLimits
from graybox.fitters.shaping.terms import (
    SumPlace,
    rows_at,
    sums_of,
    weakest_first,
    weights_at,
    with_answer,
    with_terms,
)
from graybox.play.policy import decisions_of
from graybox.spaces.arrays import Array, Legal, legal_rows
from graybox.trees.complexity import numbers_of
from graybox.trees.pruning import without_dead_branches
from graybox.trees.tree import Tree
from graybox.trees.whole_questions import tidied

_ROWS = 1_500
_FEW = 8
_MOST_CHANGE = 30.0
"""A tree that changes more of a hundred moves is too far from the first to be worth a game."""
_SLIGHT_CHANGE = 0.5
_ROUNDINGS = (0.03, 0.01, 0.002)
"""The shares of a sum's answers that rounding may change, from the boldest try to the mildest."""


@dataclass(frozen=True)
class _Cut:
    """A cut takes a term from a sum, or a side from a question."""

    place: SumPlace
    made: Callable[[Tree], Tree]


class Shortener:
    """A shortener judges changes to a tree by the states that the tree itself meets."""

    def __init__(self, tree: Tree, states: Array, legal: Legal, limits: TreeLimits) -> None:
        rows = np.random.default_rng(0).permutation(len(states))[:_ROWS]
        self._tree, self._limits = tree, limits
        self._states, self._legal = states[rows], legal_rows(legal, rows)
        self._actions = self._actions_of(tree)

    def ladder(self, fewest: int | None = None) -> list[Tree]:
        """Return ever shorter trees, each of which has lost what mattered least in the last.

        They go on until one has `fewest` numbers or, without that, is far from the first.
        """
        rungs, tree = [], self._tree
        while cuts := self._cheapest_first(tree, choices=1):
            least, done = cuts[0][0], set()
            # Many cuts are made before they are all weighed again, which a wide tree needs.
            for change, cut in cuts:
                if change > least + _SLIGHT_CHANGE:
                    break
                if cut.place not in done:
                    done.add(cut.place)
                    shorter = cut.made(tree)
                    if len(done) == 1 or self._change(shorter) <= least + 2 * _SLIGHT_CHANGE:
                        rungs.append(tree := shorter)
            tree = without_dead_branches(tree)
            if numbers_of(tree) <= fewest if fewest else least > _MOST_CHANGE:
                break
        by_size = {numbers_of(without_dead_branches(rung)): rung for rung in reversed(rungs)}
        last = max((numbers for numbers in by_size if numbers <= (fewest or 0)), default=0)
        return [by_size[numbers] for numbers in sorted(by_size, reverse=True) if numbers >= last]

    def neighbours(self, tree: Tree) -> list[Tree]:
        """Return a few trees that are one cut shorter than this one, and change least."""
        cuts = self._cheapest_first(tree, choices=3)[:_FEW]
        trees = (self.finished(cut.made(tree)) for _, cut in cuts)
        return [own for own in trees if numbers_of(own) < numbers_of(tree)]

    def with_other_features(self) -> list[Tree]:
        """Return a few trees that ask about another feature in place of one, and change least."""
        tree, swaps = self._tree, []
        for place in self._free_sums(tree):
            rows, used = self._rows(tree, place), np.flatnonzero(weights_at(tree, place)).tolist()
            unused = np.setdiff1d(np.flatnonzero(np.ptp(rows, axis=0)), used)
            for old, new in product(used, np.setdiff1d(unused, self._limits.hidden).tolist()):
                swaps.append(with_terms(tree, place, sorted({*used, new} - {old}), rows))
        return list(map(self.finished, sorted(swaps, key=self._change)[:_FEW]))

    def roundings(self) -> list[Tree]:
        """Return the tree with shorter numbers, from the boldest rounding to the mildest."""
        tree, pinned = self._tree, self._limits.pinned(self._tree)
        tries = [rounded_within(tree, share, self._states, pinned) for share in _ROUNDINGS]
        distinct = {_printed(own): own for own in tries}
        distinct.pop(_printed(tree), None)
        return [self._limits.applied(own, self._states) for own in distinct.values()]

    def finished(self, tree: Tree) -> Tree:
        """Make a tree of the ladder fit to be scored."""
        return self._limits.applied(tidied(without_dead_branches(tree)), self._states)

    def _cheapest_first(self, tree: Tree, choices: int) -> list[tuple[float, _Cut]]:
        weighed = ((self._change(cut.made(tree)), cut) for cut in self._cuts(tree, choices))
        return sorted(weighed, key=lambda pair: pair[0])

    def _cuts(self, tree: Tree, choices: int) -> Iterator[_Cut]:
        """Yield the loss of each of a sum's weakest terms, and of each side of a question."""
        for place in self._free_sums(tree):
            rows = self._rows(tree, place)
            order = weakest_first(weights_at(tree, place), rows)
            for weak in order[:choices] if len(order) > (place.output is None) else ():
                rest = [feature for feature in order if feature != weak]
                yield _Cut(place, partial(with_terms, place=place, features=rest, rows=rows))
        pinned = self._limits.pinned(tree)
        for node, yes in product(range(tree.shape.inner), (False, True)):
            if node not in pinned:
                yield _Cut(SumPlace(node), partial(with_answer, node=node, yes=yes))

    def _free_sums(self, tree: Tree) -> list[SumPlace]:
        pinned = self._limits.pinned(tree)
        return [place for place in sums_of(tree) if place.node not in pinned]

    def _rows(self, tree: Tree, place: SumPlace) -> Array:
        return rows_at(tree, place.node, self._states)

    def _change(self, tree: Tree) -> float:
        """Return the percentage of the first tree's moves that a tree does not make."""
        return 100 - tree.env.action_space.agreement(self._actions_of(tree), self._actions)

    def _actions_of(self, tree: Tree) -> Array:
        return decisions_of(tree, self._states, self._legal).actions


def _printed(tree: Tree) -> bytes:
    parts = (tree.weights, tree.bias, tree.values, tree.slopes)
    return b"".join((part + 0.0).tobytes() for part in parts if part is not None)
