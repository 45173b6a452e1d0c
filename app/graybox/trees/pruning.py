"""Removing what makes no difference to the hard path."""

from dataclasses import dataclass, replace

import numpy as np

from graybox.play.policy import Floats, Ints, softmax
from graybox.trees.shape import Shape
from graybox.trees.tree import Tree


@dataclass(frozen=True)
class _Leaf:
    logits: Floats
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
        if node >= shape.inner:
            return _Leaf(tree.logits[node - shape.inner], int(visits[node - shape.inner]))
        left, right = map(simplified, shape.children[node])
        if isinstance(left, _Leaf) and not left.visits:
            return right
        if isinstance(right, _Leaf) and not right.visits:
            return left
        if (
            isinstance(left, _Leaf)
            and isinstance(right, _Leaf)
            and left.logits.argmax() == right.logits.argmax()
        ):
            return _merged(left, right)
        return _Question(node, (left, right))

    return _rebuilt(tree, simplified(0))


def _merged(left: _Leaf, right: _Leaf) -> _Leaf:
    visits = left.visits + right.visits
    mixture = (left.visits * softmax(left.logits) + right.visits * softmax(right.logits)) / visits
    logits = np.log(np.maximum(mixture, np.finfo(np.float32).tiny))
    return _Leaf(logits - logits.mean(), visits)


def _rebuilt(tree: Tree, root: _Leaf | _Question) -> Tree:
    """Questions are numbered level by level, and leaves from left to right."""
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
        shape=Shape(np.array(children, np.int64).reshape(-1, 2)),
        weights=tree.weights[kept],
        bias=tree.bias[kept],
        logits=np.array([leaf.logits for leaf in leaves], np.float32),
    )
