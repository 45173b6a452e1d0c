"""A tree as nested values, which are easier to change than its arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from graybox.spaces.arrays import Floats
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape


@dataclass(frozen=True, eq=False)
class LeafNode:
    values: Floats
    slopes: Floats | None = None


@dataclass(frozen=True, eq=False)
class QuestionNode:
    weights: Floats
    bias: float
    sharpness: float
    no: "Node"
    yes: "Node"


Node = LeafNode | QuestionNode


def nested(tree: Tree, node: int = 0) -> Node:
    """Return the branch that begins at a node."""
    if (leaf := node - tree.shape.inner) >= 0:
        return LeafNode(tree.values[leaf], None if tree.slopes is None else tree.slopes[leaf])
    no, yes = (nested(tree, child) for child in tree.shape.children[node].tolist())
    return QuestionNode(
        tree.weights[node], float(tree.bias[node]), float(tree.sharpness[node]), no, yes
    )


def leaves_under(node: Node) -> Iterator[LeafNode]:
    if isinstance(node, LeafNode):
        yield node
    else:
        yield from leaves_under(node.no)
        yield from leaves_under(node.yes)


def with_root(tree: Tree, root: Node) -> Tree:
    """Return the tree with these nodes in place of its own. One node may stand in several places.

    Questions are numbered by level, and leaves from left to right.
    """
    places: list[tuple[tuple[int, ...], Node]] = [((), root)]
    for path, node in places:
        if isinstance(node, QuestionNode):
            places += [((*path, 0), node.no), ((*path, 1), node.yes)]
    questions = {path: node for path, node in places if isinstance(node, QuestionNode)}
    ends = sorted(path for path, _ in places if path not in questions)
    numbers = {path: number for number, path in enumerate([*questions, *ends])}
    children = [[numbers[*path, 0], numbers[*path, 1]] for path in questions]
    leaves, dtype, features = list(leaves_under(root)), tree.weights.dtype, len(tree.centre)
    slopes = None
    if any(leaf.slopes is not None for leaf in leaves):
        flat = np.zeros((tree.env.action_space.size, features))
        slopes = np.array([flat if own.slopes is None else own.slopes for own in leaves], dtype)
    return replace(
        tree,
        shape=TreeShape(np.array(children, np.int64).reshape(-1, 2)),
        weights=np.array([own.weights for own in questions.values()], dtype).reshape(-1, features),
        bias=np.array([own.bias for own in questions.values()], tree.bias.dtype),
        sharpness=np.array([own.sharpness for own in questions.values()], tree.sharpness.dtype),
        values=np.array([leaf.values for leaf in leaves], tree.values.dtype),
        slopes=slopes,
    )


def with_branch(tree: Tree, node: int, branch: Node) -> Tree:
    """Return the tree with a branch in place of a node and of all that lies under it."""
    children = tree.shape.children
    for parent in reversed(tree.shape.path_to(node)[:-1]):
        above = nested(tree, parent)
        assert isinstance(above, QuestionNode)
        is_yes = children[parent, 1] == node
        branch, node = replace(above, yes=branch) if is_yes else replace(above, no=branch), parent
    return with_root(tree, branch)
