"""Giving questions about categories and whole numbers the one form that reads as words."""

from dataclasses import replace

import numpy as np

from graybox.trees.pruning import renumbered
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape

CERTAIN = 40.0
"""A category is never a close call."""


def tidied(tree: Tree) -> Tree:
    """Return a tree with the same hard path, numbered in reading order.

    A question about one category gets weights of 1 and the threshold 0.5. A question about one
    whole number gets a threshold halfway between two.
    """
    features, children = tree.features, tree.shape.children.copy()
    weights, bias, sharpness = tree.weights.copy(), tree.bias.copy(), tree.sharpness.copy()
    for node, own in enumerate(weights):
        used = [features[place] for place in np.flatnonzero(own).tolist()]
        if len({feature.group for feature in used}) == 1 and used[0].group:
            goes_right = own + bias[node] > 0
            if bias[node] > 0:
                goes_right, children[node] = ~goes_right, children[node, ::-1].copy()
            weights[node], bias[node], sharpness[node] = goes_right, -0.5, CERTAIN
        elif len(used) == 1 and used[0].whole and own.sum() == 1:
            bias[node] = -np.floor(-bias[node]) - 0.5
    shape = TreeShape(children)
    return renumbered(replace(tree, shape=shape, weights=weights, bias=bias, sharpness=sharpness))
