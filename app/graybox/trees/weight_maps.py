"""A pixel tree's weights and evidence, as maps from -1 to 1. The viewer draws the same."""

import numpy as np

from graybox.spaces.arrays import Array, Floats, Image
from graybox.trees.tree import Tree
from graybox.views.screen_layout import Slide

_BLUE, _AMBER = (30, 136, 255), (255, 160, 0)


def weight_map(tree: Tree, row: Floats, plane: int = 0) -> Floats:
    """Return one plane of a row of weights, faded where the picture seldom changes.

    All planes share a scale.
    """
    spread = tree.spread.reshape(tree.view.shape)
    median_spread = np.array([np.median(part[part > 0]) if part.any() else 1 for part in spread])
    faded = row.reshape(spread.shape) * np.minimum(1, 3 * spread / median_spread[:, None, None])
    scaled: Floats = faded[plane] / (np.quantile(abs(faded), 0.99) or abs(faded).max() or 1)
    return scaled


def evidence_map(tree: Tree, row: Floats, observation: Array) -> Floats:
    """Return what each cell adds to a row's sum on this frame, over all planes."""
    cells = (row * (observation.ravel() - tree.centre)).reshape(observation.shape).sum(axis=0)
    scaled: Floats = cells / (abs(cells).max() or 1)
    return scaled


def on_screen(cells: Floats, slide: Slide) -> Floats:
    """Move a map to where a view that follows the player now lies on the screen.

    Whatever falls beyond an edge is added to that edge.
    """
    rows, columns = (
        (np.arange(side) + shift).clip(0, side - 1)
        for side, shift in zip(cells.shape, slide, strict=True)
    )
    moved = np.zeros_like(cells)
    np.add.at(moved, np.ix_(rows, columns), cells)
    return moved


def colour_cells(cells: Floats) -> Image:
    """Colour a map as RGBA: blue below zero, amber above, and clear at zero."""
    hues = np.where(cells[..., None] > 0, _AMBER, _BLUE)
    return np.dstack([hues, 255 * abs(cells).clip(0, 1)]).astype(np.uint8)
