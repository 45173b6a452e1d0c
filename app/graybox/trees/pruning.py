"""Removing what makes no difference to the hard path."""

from dataclasses import dataclass, replace

import numpy as np

from graybox.spaces.arrays import Floats, Ints
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape


@dataclass(frozen=True)
class _Leaf:
    number: int
    values: Floats
    visits: int


@dataclass(frozen=True)
class _Question:
    node: int
    sides: "tuple[_Leaf | _Question, _Leaf | _Question]"


def prune(tree: Tree, visits: Ints) -> Tree:
    """Drop branches with no visits, and merge sibling leaves that choose the same action.

    `visits` is (leaves,). Every observation that it counts keeps its action in mode `hard`.
    """
    shape = tree.shape

    def simplified(node: int) -> _Leaf | _Question:
        if (leaf := node - shape.inner) >= 0:
            return _Leaf(leaf, tree.values[leaf], int(visits[leaf]))
        left, right = map(simplified, shape.children[node])
        if isinstance(left, _Leaf) and not left.visits:
            return right
        if isinstance(right, _Leaf) and not right.visits:
            return left
        if isinstance(left, _Leaf) and isinstance(right, _Leaf):
            return _merged(tree, left, right) or _Question(node, (left, right))
        return _Question(node, (left, right))

    return _rebuilt(tree, simplified(0))


def _merged(tree: Tree, left: _Leaf, right: _Leaf) -> _Leaf | None:
    """Return one leaf that replaces both, or None if they disagree."""
    visits = left.visits + right.visits
    if not tree.has_fixed_choices:
        slopes = tree.slopes
        parallel = slopes is None or np.array_equal(slopes[left.number], slopes[right.number])
        same = parallel and np.array_equal(left.values, right.values)
        return replace(left, visits=visits) if same else None
    space, masked = tree.env.action_space, tree.env.masked
    if space.ranked(left.values, masked=masked) != space.ranked(right.values, masked=masked):
        return None
    if masked:
        return replace(left, visits=visits)
    mixture = sum(side.visits * space.activate(side.values) for side in (left, right)) / visits
    logits = np.log(np.maximum(mixture, np.finfo(np.float32).tiny))
    return _Leaf(left.number, logits - logits.mean(), visits)


def _rebuilt(tree: Tree, root: _Leaf | _Question) -> Tree:
    """Build the tree under `root`, numbering questions by level and leaves from left to right."""
    questions = [root] if isinstance(root, _Question) else []
    for question in questions:
        questions += [side for side in question.sides if isinstance(side, _Question)]

    def leaves_under(part: _Leaf | _Question) -> list[_Leaf]:
        if isinstance(part, _Leaf):
            return [part]
        return [leaf for side in part.sides for leaf in leaves_under(side)]

    leaves = leaves_under(root)
    numbers = {id(part): number for number, part in enumerate([*questions, *leaves])}
    children = [[numbers[id(side)] for side in question.sides] for question in questions]
    kept = [question.node for question in questions]
    return replace(
        tree,
        shape=TreeShape(np.array(children, np.int64).reshape(-1, 2)),
        weights=tree.weights[kept],
        bias=tree.bias[kept],
        sharpness=tree.sharpness[kept],
        values=np.array([leaf.values for leaf in leaves], tree.values.dtype),
        slopes=None if tree.slopes is None else tree.slopes[[leaf.number for leaf in leaves]],
    )


def renumbered(tree: Tree) -> Tree:
    """Return the same tree, numbered in reading order."""

    def part(node: int) -> _Leaf | _Question:
        if (leaf := node - tree.shape.inner) >= 0:
            return _Leaf(leaf, tree.values[leaf], 1)
        left, right = map(part, tree.shape.children[node])
        return _Question(node, (left, right))

    return _rebuilt(tree, part(0))
