"""Measures of how much a reader has to take in to follow a tree."""

from math import log2, prod

import numpy as np
from msgspec import Struct

from graybox.prose import counted
from graybox.trees.formulas import category_test
from graybox.trees.tree import Tree


class PlainCounts(Struct, frozen=True):
    """These are the measures that every release has stored with a study's trees."""

    nodes: int
    """The number of questions and leaves together."""
    phi_shortest: float
    phi_mean: float
    """The Φ of the mean path, where every leaf counts alike."""
    phi_longest: float
    parameters: int
    """The number of weights, biases, leaf values and slopes.

    Φ knows only the shape, so by Φ alone a lone leaf with a dense map would pass for simple.
    """
    non_zero: int


class Complexity(PlainCounts, frozen=True):
    numbers: int
    """The count of the numbers that a reader must read, as `numbers_of` defines it."""


def phi(nodes: int, nodes_on_path: float) -> float:
    """Return the thesis's complexity measure Φ. Leaves count as nodes in both terms."""
    return log2(nodes) + nodes_on_path


def numbers_of(tree: Tree) -> int:
    """Count the numbers that a reader must read.

    A question has the categories that it names, or else its non-zero weights and its threshold. A
    linear leaf has its non-zero slopes and its offsets. A constant leaf has only its action, which
    is one number for each control or choice, and one more for each move that it falls back on.
    """
    space = tree.env.action_space
    slopes = [0] * tree.leaves if tree.slopes is None else map(np.count_nonzero, tree.slopes)
    in_leaves = sum(count + space.size if count else prod(space.shape) for count in slopes)
    if tree.env.masked and tree.has_fixed_choices:
        in_leaves = sum(len(own) for row in tree.values for own in space.ranked(row, masked=True))
    thresholds = sum(not category_test(tree, node) for node in range(tree.shape.inner))
    return int(np.count_nonzero(tree.weights) + thresholds + in_leaves)


def has_plain_questions(tree: Tree) -> bool:
    """Tell whether each question holds one feature against a threshold, or names categories."""
    terms = np.count_nonzero(tree.weights, axis=1).tolist()
    return bool(tree.features) and all(
        count == 1 or category_test(tree, node) for node, count in enumerate(terms)
    )


def spell_size(leaves: int, numbers: int) -> str:
    """Spell a tree's size, as in "2 leaves, 7 numbers"."""
    return f"{counted(leaves, 'leaf', 'leaves')}, {counted(numbers, 'number', 'numbers')}"


def complexity_of(tree: Tree) -> Complexity:
    shape = tree.shape
    paths = shape.depths[shape.inner :] + 1
    arrays = [tree.weights, tree.bias, tree.values]
    arrays += [] if tree.slopes is None else [tree.slopes]
    return Complexity(
        shape.nodes,
        phi_shortest=phi(shape.nodes, int(paths.min())),
        phi_mean=phi(shape.nodes, float(paths.mean())),
        phi_longest=phi(shape.nodes, int(paths.max())),
        parameters=sum(array.size for array in arrays),
        non_zero=sum(int(np.count_nonzero(array)) for array in arrays),
        numbers=numbers_of(tree),
    )
