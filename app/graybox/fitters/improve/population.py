"""Many sketches acting at once, each in its own games."""

from collections.abc import Sequence

import numpy as np

from graybox.fitters.tabular.scaled_samples import Scaling
from graybox.fitters.tabular.scaled_tree import ScaledTree
from graybox.play.lockstep import Actor
from graybox.spaces.arrays import Array


def population_actor(scaled_trees: Sequence[ScaledTree], games: int, scaling: Scaling) -> Actor:
    """The hard paths of equally large sketches, each of which plays `games` rows in a row."""
    count, inner, nodes = (
        len(scaled_trees),
        scaled_trees[0].shape.inner,
        scaled_trees[0].shape.nodes,
    )
    tests = np.array([scaled.tests for scaled in scaled_trees])
    leaves = np.array([scaled.leaves for scaled in scaled_trees])
    # A leaf leads to itself, so that every row can take the same number of turns.
    stay = np.arange(inner, nodes).repeat(2).reshape(-1, 2)
    children = np.array(
        [np.vstack([scaled.shape.children, stay]) for scaled in scaled_trees]
    ).ravel()
    turns = max(int(scaled.shape.depths.max()) for scaled in scaled_trees)
    owner, rows = np.arange(count).repeat(games), np.arange(count * games)
    inputs, goes_right = (
        np.ones((count, games, tests.shape[2])),
        np.zeros((count, games, nodes), bool),
    )
    leaf_actor, scale = scaling.loss.leaf_actor(leaves), scaling.scale

    def act(observations: Array) -> Array:
        inputs[..., 1:] = ((observations - scaling.mean) * scale).reshape(count, games, -1)
        goes_right[..., :inner] = inputs @ tests.swapaxes(1, 2) > 0
        at = np.zeros(len(rows), np.int64)
        for _ in range(turns):
            at = children[2 * (owner * nodes + at) + goes_right.ravel()[rows * nodes + at]]
        return leaf_actor(inputs.reshape(len(rows), -1), owner, at - inner)

    return act
