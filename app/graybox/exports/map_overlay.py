"""This module paints a node's map over the game's picture, for figures and videos."""

import cv2
import numpy as np

from graybox.errors import GrayboxError
from graybox.play.moment import Moment
from graybox.replay.messages import Overlay
from graybox.replay.pictures import decode_png
from graybox.spaces.arrays import Array, Image
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace, Tree
from graybox.trees.weight_maps import colour_cells, evidence_map, on_screen, shown_plane, weight_map
from graybox.views.screen_layout import PixelLayout

_OPACITY = 0.8
_ERASED_GRAYS = np.array([160, 128], np.uint8)
"""Erased cells are chequered, as they are in the viewer."""


def check_overlay(tree: Tree, overlay: Overlay) -> None:
    planes = max(1, len(tree.view.planes))
    for what, wanted, count in (
        ("nodes", overlay.node, tree.shape.nodes),
        ("planes", overlay.plane, planes),
        ("actions", overlay.action, tree.env.action_space.size),
    ):
        if (wanted or 0) >= count:
            raise GrayboxError(f"This tree has {count} {what}. Choose one below {count}.")


def mapped_action(tree: Tree, leaf: int, seen: Array, overlay: Overlay) -> int:
    """Return the action or the control whose map a linear leaf lays over the game."""
    usual = tree.env.action_space.mapped(tree.leaf_outputs(seen)[leaf])
    return usual if overlay.action is None else overlay.action


def overlaid_node(decision: StepDecision, overlay: Overlay) -> int | None:
    """Return the chosen node, or else the question on the path with the smallest margin.

    Return None if the overlay is switched off.
    """
    assert isinstance(decision.output, Trace)
    if overlay.overlay == "none":
        return None
    if overlay.node is not None:
        return overlay.node
    margins = decision.output.margins[0]
    return min(decision.path[:-1], key=lambda node: abs(margins[node]), default=decision.path[0])


def picture_with(
    tree: Tree, moment: Moment, decision: StepDecision, overlay: Overlay
) -> Image | None:
    """Return the moment's picture under the node's map, if it has one, and what is erased."""
    picture = decode_png(moment.png) if moment.png else None
    if picture is None or not (layout := tree.view.layout(*picture.shape[:2])):
        return picture
    mapped = _with_map(picture, layout, tree, moment, decision, overlay)
    return _with_erased(mapped, layout, decision.interventions.erased)


def _with_erased(picture: Image, layout: PixelLayout, erased: tuple[int, ...]) -> Image:
    if not erased:
        return picture
    (_, rows, columns), screen = layout.shape, layout.screen
    down, across = np.divmod(erased, columns)
    grays = np.zeros((rows, columns), np.uint8)
    grays[down, across] = _ERASED_GRAYS[(down + across) % 2]
    size = (picture.shape[1], screen.bottom - screen.top)
    paint = cv2.resize(grays, size, interpolation=cv2.INTER_NEAREST_EXACT)[..., None]
    painted = picture.copy()
    np.copyto(painted[screen.top : screen.bottom], paint, where=paint > 0)
    return painted


def _with_map(
    picture: Image,
    layout: PixelLayout,
    tree: Tree,
    moment: Moment,
    decision: StepDecision,
    overlay: Overlay,
) -> Image:
    if (node := overlaid_node(decision, overlay)) is None:
        return picture
    if (leaf := node - tree.shape.inner) < 0:
        row = tree.weights[node]
    elif tree.slopes is None:
        return picture
    else:
        row = tree.slopes[leaf, mapped_action(tree, leaf, decision.seen, overlay)]
    if overlay.overlay == "evidence":
        cells = evidence_map(tree, row, decision.seen)
    else:
        cells = weight_map(tree, row, shown_plane(tree, node, overlay.plane))
    top, bottom = layout.screen.top, layout.screen.bottom
    size = (picture.shape[1], bottom - top)
    small = colour_cells(on_screen(cells, moment.observation.slide))
    paint = cv2.resize(small, size, interpolation=cv2.INTER_NEAREST) / 255
    # The game is made gray, as its colours would be mistaken for the map's.
    # More contrast keeps its sprites visible.
    gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None].repeat(3, axis=2) / 255
    gray = np.where(gray < 0.5, 2 * gray**2, 1 - 2 * (1 - gray) ** 2)
    gray *= tree.env.display.dimming
    gray[top:bottom] += (1 - gray[top:bottom]) * paint[..., :3] * paint[..., 3:] * _OPACITY
    return np.rint(255 * gray).astype(np.uint8)
