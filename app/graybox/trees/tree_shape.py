"""The shape of a binary tree, apart from its weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graybox.spaces.arrays import Floats, Ints

LEFT, RIGHT = 0, 1
_FEW_ROWS = 16
"""Up to this many rows descend faster in a plain loop than in NumPy."""


@dataclass(frozen=True, eq=False)
class TreeShape:
    """A shape says which nodes of a binary tree are the children of which.

    Inner nodes are numbered from the root, 0, each before its children. Leaves come last.
    """

    children: Ints
    """The left and the right child of each inner node, as (inner, 2)."""

    def __post_init__(self) -> None:
        parents = np.arange(self.inner)[:, None]
        if (
            self.children.shape != (self.inner, 2)
            or not np.array_equal(np.sort(self.children, axis=None), np.arange(1, self.nodes))
            or (self.children <= parents).any()
        ):
            raise ValueError("these children do not form a binary tree")

    @staticmethod
    def full(depth: int) -> "TreeShape":
        return TreeShape(np.arange(1, 2 ** (depth + 1) - 1).reshape(-1, 2))

    @property
    def inner(self) -> int:
        return len(self.children)

    @property
    def leaves(self) -> int:
        return self.inner + 1

    @property
    def nodes(self) -> int:
        return self.inner + self.leaves

    @cached_property
    def turns(self) -> Floats:
        """The turns on the path to each node, as (2, inner, nodes).

        An entry is 1 where the path turns to that side, LEFT or RIGHT, at that inner node.
        """
        turns = np.zeros((2, self.inner, self.nodes))
        for parent, pair in enumerate(self.children):
            for side, child in enumerate(pair):
                turns[:, :, child] = turns[:, :, parent]
                turns[side, parent, child] = 1
        return turns

    @cached_property
    def depths(self) -> Ints:
        """The number of questions on the path to each node, as (nodes,)."""
        depths = np.zeros(self.nodes, np.int64)
        for parent, pair in enumerate(self.children):
            depths[pair] = depths[parent] + 1
        return depths

    def branch_totals(self, by_leaf: Ints) -> Ints:
        """Add up a number of each leaf over the branch of each node, as (nodes,)."""
        totals = np.pad(by_leaf, (self.inner, 0))
        for node in reversed(range(self.inner)):
            totals[node] = totals[self.children[node]].sum()
        return totals

    def split(self, leaf: int) -> "TreeShape":
        """Return the shape in which a leaf is replaced by a new last inner node.

        The leaf becomes that node's left child, and its right child is a new last leaf.
        """
        children = self.children + (self.children >= self.inner)
        kept = self.inner + 1 + leaf
        children[children == kept] = self.inner
        return TreeShape(np.vstack([children, [kept, self.nodes + 1]]))

    def path_to(self, node: int) -> list[int]:
        """Return the nodes from the root to `node`, both included."""
        path = [node]
        while path[-1]:
            path.append(self._parents[path[-1]])
        return path[::-1]

    @cached_property
    def _parents(self) -> dict[int, int]:
        return {child: node for node, pair in enumerate(self.children.tolist()) for child in pair}

    def reach(self, margins: Floats) -> Floats:
        """Return the probability of reaching each node, as (batch, nodes).

        `margins` holds each inner node's log-odds of going right, as (batch, inner).
        """
        log_right, log_left = -np.logaddexp(0, -margins), -np.logaddexp(0, margins)
        reach: Floats = np.exp(log_right @ self.turns[RIGHT] + log_left @ self.turns[LEFT])
        return reach

    def likeliest(self, reach: Floats) -> Ints:
        nodes: Ints = reach[:, self.inner :].argmax(axis=1) + self.inner
        return nodes

    def descend(self, goes_right: Ints) -> Ints:
        """Return the node at which each row of answers, (batch, inner), ends."""
        if len(goes_right) <= _FEW_ROWS:
            return np.array([self._end_of(answers) for answers in goes_right], np.int64)
        rows = np.arange(len(goes_right))
        nodes = np.zeros(len(rows), np.int64)
        while len(rows := rows[nodes[rows] < self.inner]):
            current = nodes[rows]
            nodes[rows] = self.children[current, goes_right[rows, current]]
        return nodes

    def _end_of(self, goes_right: Ints) -> int:
        node, inner = 0, self.inner
        while node < inner:
            node = self.children.item(node, goes_right.item(node))
        return node
