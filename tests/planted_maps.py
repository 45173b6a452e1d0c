"""Pixel trees on Pong whose weights were planted, so that what they mean is known."""

import numpy as np

import graybox
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.pixel_steps import Changes, Crop, Gray, Resize
from graybox.views.plane_views import PixelView

COURT = PixelView((Crop(34, 194), Gray(), Resize(40, 40), Changes()))
MIDDLE_ROW = 114
"""The screen's row at which the upper half of the court ends."""


def tree_on(view, weights, bias, **more):
    """Its leaves wait, or go up, so a game is short whatever it asks."""
    weights = np.array(weights, np.float32).reshape(len(bias), -1)
    shape, size = TreeShape.full(len(bias).bit_length()), weights.shape[1]
    parts = {
        "values": np.eye(6, dtype=np.float32)[[0, 2] * (shape.leaves // 2)],
        "centre": np.zeros(size, np.float32),
        "spread": np.ones(size, np.float32),
        "sharpness": np.ones(len(bias), np.float32),
    }
    env = graybox.load("pong-tree").env
    return Tree(env, view, shape, weights, np.array(bias, np.float32), **parts | more)


def ball_tree():
    """It says yes if something lights up in the lower half, between the two paddles."""
    weights = np.zeros(COURT.shape)
    weights[1, 20:, 6:34] = 0.1
    return tree_on(COURT, [weights], [-1])
