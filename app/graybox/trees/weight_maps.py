"""A pixel tree's weights and evidence, as maps from -1 to 1. The viewer draws the same."""

import numpy as np

from graybox.spaces.arrays import Array, Floats, Image
from graybox.trees.tree import Tree
from graybox.views.screen_layout import Slide

_BLUE, _AMBER = (30, 136, 255), (255, 160, 0)


def plane_loads(tree: Tree, rows: Floats) -> Floats:
    """Return how much of the rows' weight each plane carries, as (planes,).

    A weight counts by how far its cell varies, as a large one on a still plane moves no sum.
    """
    swings = abs(rows).reshape(-1, len(tree.spread)).sum(axis=0, dtype=np.float64) * tree.spread
    loads: Floats = swings.reshape(tree.view.shape[0], -1).sum(axis=1)
    return loads


def shown_plane(tree: Tree, node: int, chosen: int | None = None) -> int:
    """Return the chosen plane, or else the one that carries most of the node's weight.

    The maps of a linear leaf share a plane, so that they can be compared.
    """
    if chosen is not None:
        return chosen
    if (leaf := node - tree.shape.inner) < 0:
        return int(plane_loads(tree, tree.weights[node]).argmax())
    return 0 if tree.slopes is None else int(plane_loads(tree, tree.slopes[leaf]).argmax())


def weight_map(tree: Tree, row: Floats, plane: int = 0) -> Floats:
    """Return one plane of a row of weights, faded where the picture seldom changes.

    Planes differ in their units, so each has its own scale. A plane is then as faint as its load
    is small beside that of the heaviest.
    """
    weights, spread = (array.reshape(tree.view.shape)[plane] for array in (row, tree.spread))
    usual_spread = np.median(spread[spread > 0]) if spread.any() else 1
    faded = weights * np.minimum(1, 3 * spread / usual_spread)
    full = np.quantile(abs(faded), 0.99, method="higher") or abs(faded).max() or 1
    loads = plane_loads(tree, row)
    scaled: Floats = (faded / full).clip(-1, 1) * loads[plane] / (loads.max() or 1)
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
