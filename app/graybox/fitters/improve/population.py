"""Letting a population of trees act at once, each in its own games."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graybox.fitters.tabular.scaled_samples import Scaling
from graybox.fitters.tabular.scaled_tree import ScaledTree
from graybox.play.lockstep import Actor
from graybox.spaces.arrays import Array, Legal


def population_actor(trees: Sequence[ScaledTree], games: int, scaling: Scaling) -> Actor:
    """Return an actor that follows the hard paths of several trees.

    Each tree acts on `games` consecutive rows of the batch.
    """
    most_leaves, terms = np.max([tree.leaves.shape[:2] for tree in trees], axis=0).tolist()
    trees = [_padded(tree, most_leaves, terms) for tree in trees]
    count, inner, nodes = len(trees), trees[0].shape.inner, trees[0].shape.nodes
    tests = np.array([tree.tests for tree in trees])
    leaves = np.array([tree.leaves for tree in trees])
    # A leaf leads to itself, so that every row can descend the same number of levels.
    stay = np.arange(inner, nodes).repeat(2).reshape(-1, 2)
    children = np.array([np.vstack([tree.shape.children, stay]) for tree in trees]).ravel()
    depth = max(int(tree.shape.depths.max()) for tree in trees)
    owner, rows = np.arange(count).repeat(games), np.arange(count * games)
    inputs, goes_right = (
        np.ones((count, games, tests.shape[2])),
        np.zeros((count, games, nodes), bool),
    )
    leaf_actor, scale = scaling.loss.leaf_actor(leaves), scaling.scale

    def act(observations: Array, legal: Legal) -> Array:
        inputs[..., 1:] = ((observations - scaling.mean) * scale).reshape(count, games, -1)
        goes_right[..., :inner] = inputs @ tests.swapaxes(1, 2) > 0
        node = np.zeros(len(rows), np.int64)
        for _ in range(depth):
            node = children[2 * (owner * nodes + node) + goes_right.ravel()[rows * nodes + node]]
        return leaf_actor(inputs.reshape(len(rows), -1), owner, node - inner, legal)

    return act


def _padded(tree: ScaledTree, leaves: int, terms: int) -> ScaledTree:
    """Add leaves and slopes that change nothing, so that the trees can be stacked."""
    while tree.shape.leaves < leaves:
        shallowest = int(tree.shape.depths[tree.shape.inner :].argmin())
        tree = tree.split(shallowest, np.zeros(tree.tests.shape[1]))
    if not (missing := terms - tree.leaves.shape[1]):
        return tree
    return replace(tree, leaves=np.pad(tree.leaves, ((0, 0), (0, missing), (0, 0))))
