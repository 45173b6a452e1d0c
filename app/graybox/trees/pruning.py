"""Removing what makes no difference to the hard path."""

from dataclasses import dataclass, replace

import numpy as np

from graybox.spaces.arrays import Ints
from graybox.trees.nested import LeafNode, Node, QuestionNode, nested, with_root
from graybox.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class _VisitedLeaf(LeafNode):
    visits: int = 0


def prune(tree: Tree, visits: Ints) -> Tree:
    """Drop branches with no visits, and merge sibling leaves that choose the same action.

    `visits` is (leaves,). Every observation that it counts keeps its action in mode `hard`.
    """

    def simplified(node: int) -> Node:
        if (leaf := node - tree.shape.inner) >= 0:
            slopes = None if tree.slopes is None else tree.slopes[leaf]
            return _VisitedLeaf(tree.values[leaf], slopes, int(visits[leaf]))
        left, right = map(simplified, tree.shape.children[node])
        if isinstance(left, _VisitedLeaf) and not left.visits:
            return right
        if isinstance(right, _VisitedLeaf) and not right.visits:
            return left
        question = QuestionNode(
            tree.weights[node], tree.bias[node], tree.sharpness[node], left, right
        )
        if isinstance(left, _VisitedLeaf) and isinstance(right, _VisitedLeaf):
            return _merged(tree, left, right) or question
        return question

    return with_root(tree, simplified(0))


def without_dead_branches(tree: Tree) -> Tree:
    """Drop each question that has no terms, with the side that it never takes."""
    shape, has_terms = tree.shape, tree.weights.any(axis=1)
    dead_turns = np.stack([tree.bias > 0, tree.bias <= 0]) & ~has_terms
    is_dead = np.einsum("sq,sql->l", dead_turns, shape.turns[:, :, shape.inner :]) > 0
    if tree.slopes is not None and not tree.slopes[~is_dead].any():
        tree = replace(tree, slopes=None)
    return prune(tree, (~is_dead).astype(np.int64))


def _merged(tree: Tree, left: _VisitedLeaf, right: _VisitedLeaf) -> _VisitedLeaf | None:
    """Return one leaf that replaces both, or None if they disagree."""
    both = replace(left, visits=left.visits + right.visits)
    if not tree.has_fixed_choices:
        one, other = left.slopes, right.slopes
        parallel = one is None or other is None or np.array_equal(one, other)
        return both if parallel and np.array_equal(left.values, right.values) else None
    space, masked = tree.env.action_space, tree.env.masked
    if space.ranked(left.values, masked=masked) != space.ranked(right.values, masked=masked):
        return None
    if masked:
        return both
    mixture = sum(side.visits * space.activate(side.values) for side in (left, right)) / both.visits
    logits = np.log(np.maximum(mixture, np.finfo(np.float32).tiny))
    return replace(both, values=logits - logits.mean())


def renumbered(tree: Tree) -> Tree:
    """Return the same tree, numbered in reading order."""
    return with_root(tree, nested(tree))
