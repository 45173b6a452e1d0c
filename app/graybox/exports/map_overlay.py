"""A node's map over the game's picture, for figures and videos."""

import cv2
import numpy as np

from graybox.errors import GrayboxError
from graybox.play.moment import Moment
from graybox.replay.messages import Overlay
from graybox.replay.pictures import decode_png
from graybox.spaces.arrays import Image
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace, Tree
from graybox.trees.weight_maps import evidence_map, on_screen, painted, weight_map

_OPACITY = 0.8


def check_overlay(tree: Tree, overlay: Overlay) -> None:
    planes = max(1, len(tree.view.planes))
    for what, wanted, count in (
        ("nodes", overlay.node, tree.shape.nodes),
        ("planes", overlay.plane, planes),
        ("actions", overlay.action, tree.env.action_space.size),
    ):
        if (wanted or 0) >= count:
            raise GrayboxError(f"This tree has {count} {what}. Choose one below {count}.")


def overlaid_node(turn: StepDecision, overlay: Overlay) -> int | None:
    assert isinstance(turn.decision, Trace)
    if overlay.overlay == "none":
        return None
    if overlay.node is not None:
        return overlay.node
    margins = turn.decision.margins[0]
    return min(turn.path[:-1], key=lambda node: abs(margins[node]), default=turn.path[0])


def picture_with(tree: Tree, moment: Moment, turn: StepDecision, overlay: Overlay) -> Image | None:
    picture, node = decode_png(moment.png) if moment.png else None, overlaid_node(turn, overlay)
    if picture is None or node is None or not (layout := tree.view.layout(*picture.shape[:2])):
        return picture
    if (leaf := node - tree.shape.inner) < 0:
        row = tree.weights[node]
    elif tree.slopes is None:
        return picture
    else:
        best = tree.leaf_outputs(turn.seen)[leaf].argmax()
        row = tree.slopes[leaf, best if overlay.action is None else overlay.action]
    if overlay.overlay == "evidence":
        cells = evidence_map(tree, row, turn.seen)
    else:
        cells = weight_map(tree, row, overlay.plane)
    top, bottom = layout.screen.top, layout.screen.bottom
    size = (picture.shape[1], bottom - top)
    small = painted(on_screen(cells, moment.observation.slide))
    paint = cv2.resize(small, size, interpolation=cv2.INTER_NEAREST) / 255
    # The game's own colours would be taken for the map's. Contrast keeps its sprites in sight.
    gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None].repeat(3, axis=2) / 255
    gray = np.where(gray < 0.5, 2 * gray**2, 1 - 2 * (1 - gray) ** 2)
    gray *= tree.env.display.dimming
    gray[top:bottom] += (1 - gray[top:bottom]) * paint[..., :3] * paint[..., 3:] * _OPACITY
    return np.rint(255 * gray).astype(np.uint8)
