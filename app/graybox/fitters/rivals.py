"""Many sketches acting at once, each in its own games."""

from collections.abc import Sequence

import numpy as np

from graybox.envs.spec import Array
from graybox.fitters.sketch import Sketch
from graybox.fitters.table import Units
from graybox.play.together import Actor


def actor_of_all(sketches: Sequence[Sketch], games: int, units: Units) -> Actor:
    """The hard paths of equally large sketches, each of which plays `games` rows in a row."""
    count, inner, nodes = len(sketches), sketches[0].shape.inner, sketches[0].shape.nodes
    tests = np.array([sketch.tests for sketch in sketches])
    leaves = np.array([sketch.leaves for sketch in sketches])
    # A leaf leads to itself, so that every row can take the same number of turns.
    stay = np.arange(inner, nodes).repeat(2).reshape(-1, 2)
    children = np.array([np.vstack([sketch.shape.children, stay]) for sketch in sketches]).ravel()
    turns = max(int(sketch.shape.depths.max()) for sketch in sketches)
    owner, rows = np.arange(count).repeat(games), np.arange(count * games)
    inputs, goes_right = (
        np.ones((count, games, tests.shape[2])),
        np.zeros((count, games, nodes), bool),
    )
    choices, scale = leaves[:, :, 0].argmax(axis=2), units.scale

    def act(observations: Array) -> Array:
        inputs[..., 1:] = ((observations - units.mean) * scale).reshape(count, games, -1)
        goes_right[..., :inner] = inputs @ tests.swapaxes(1, 2) > 0
        at = np.zeros(len(rows), np.int64)
        for _ in range(turns):
            at = children[2 * (owner * nodes + at) + goes_right.ravel()[rows * nodes + at]]
        if not units.env.is_continuous:
            chosen: Array = choices[owner, at - inner]
            return chosen
        used = inputs.reshape(len(rows), -1)[:, : leaves.shape[2]]
        middle, reach = units.action_middle_and_reach
        controls: Array = middle + reach * np.einsum(
            "rk,rka->ra", used, leaves[owner, at - inner]
        ).clip(-1, 1)
        return controls

    return act
