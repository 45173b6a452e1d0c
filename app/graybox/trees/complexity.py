"""Measures of how much a reader has to take in to follow a tree."""

from math import log2

import numpy as np
from msgspec import Struct

from graybox.trees.tree import Tree


class Complexity(Struct, frozen=True):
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


def phi(nodes: int, nodes_on_path: float) -> float:
    """Return the thesis's complexity measure Φ. Leaves count as nodes in both terms."""
    return log2(nodes) + nodes_on_path


def complexity_of(tree: Tree) -> Complexity:
    shape = tree.shape
    paths = shape.depths[shape.inner :] + 1
    numbers = [tree.weights, tree.bias, tree.values]
    numbers += [] if tree.slopes is None else [tree.slopes]
    return Complexity(
        shape.nodes,
        phi_shortest=phi(shape.nodes, int(paths.min())),
        phi_mean=phi(shape.nodes, float(paths.mean())),
        phi_longest=phi(shape.nodes, int(paths.max())),
        parameters=sum(array.size for array in numbers),
        non_zero=sum(int(np.count_nonzero(array)) for array in numbers),
    )
