"""The shape of a binary tree, apart from its weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graybox.spaces.arrays import Floats, Ints

LEFT, RIGHT = 0, 1


@dataclass(frozen=True, eq=False)
class TreeShape:
    """Inner nodes are numbered from the root, 0, each before its children. Leaves come last."""

    children: Ints
    """(inner, 2): the left and right child of each inner node."""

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
        """(2, inner, nodes): 1 where the way to a node turns LEFT, or RIGHT, at an inner node."""
        turns = np.zeros((2, self.inner, self.nodes))
        for parent, pair in enumerate(self.children):
            for side, child in enumerate(pair):
                turns[:, :, child] = turns[:, :, parent]
                turns[side, parent, child] = 1
        return turns

    @cached_property
    def depths(self) -> Ints:
        """(nodes,): the questions asked on the way to each node."""
        depths = np.zeros(self.nodes, np.int64)
        for parent, pair in enumerate(self.children):
            depths[pair] = depths[parent] + 1
        return depths

    def split(self, leaf: int) -> "TreeShape":
        """With a new last inner node in place of a leaf, whose twin is the new last leaf."""
        children = self.children + (self.children >= self.inner)
        kept = self.inner + 1 + leaf
        children[children == kept] = self.inner
        return TreeShape(np.vstack([children, [kept, self.nodes + 1]]))

    def path_to(self, node: int) -> list[int]:
        """From the root to `node`, both included."""
        return [*np.flatnonzero(self.turns[:, :, node].any(axis=0)).tolist(), node]

    def reach(self, margins: Floats) -> Floats:
        """(batch, nodes), from each inner node's log-odds of going right, (batch, inner)."""
        log_right, log_left = -np.logaddexp(0, -margins), -np.logaddexp(0, margins)
        reach: Floats = np.exp(log_right @ self.turns[RIGHT] + log_left @ self.turns[LEFT])
        return reach

    def likeliest(self, reach: Floats) -> Ints:
        nodes: Ints = reach[:, self.inner :].argmax(axis=1) + self.inner
        return nodes

    def descend(self, goes_right: Ints) -> Ints:
        """The node where each row of answers, (batch, inner), ends."""
        if len(goes_right) == 1:  # The viewer's case, in which arrays cost more than they save.
            node = 0
            while node < self.inner:
                node = self.children.item(node, goes_right.item(0, node))
            return np.array([node])
        rows = np.arange(len(goes_right))
        nodes = np.zeros(len(rows), np.int64)
        while len(rows := rows[nodes[rows] < self.inner]):
            at = nodes[rows]
            nodes[rows] = self.children[at, goes_right[rows, at]]
        return nodes
