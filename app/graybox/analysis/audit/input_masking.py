"""Copies of a tree that lack a part of their input."""

from dataclasses import replace

import numpy as np

from graybox.envs.atari.probing.score_bar import WHOLE_SCREEN, playfield_of
from graybox.envs.spec import Array
from graybox.trees.tree import Tree
from graybox.views.view import SCREEN_HEIGHT, PixelView


def maskable(tree: Tree) -> list[tuple[str, Array]]:
    """The name of each part to hide, and a mask of its inputs."""
    if not isinstance(tree.view, PixelView):
        masks = np.eye(len(tree.features), dtype=bool)
        pairs = zip((feature.name for feature in tree.features), masks, strict=True)
        return [(name, mask) for name, mask in pairs if sees(tree, mask)]
    top, bottom = playfield_of(tree.env.id or "")
    if (top, bottom) == WHOLE_SCREEN:
        return []
    first, last = tree.view.screen_rows(SCREEN_HEIGHT)
    height = tree.view.shape[1]
    middles = first + (np.arange(height) + 0.5) * (last - first) / height
    outside = (middles < top) | (middles >= bottom)
    mask = np.broadcast_to(outside[:, None], tree.view.shape).ravel()
    return [(f"the score bar (all outside rows {top} to {bottom - 1})", mask)]


def sees(tree: Tree, mask: Array) -> bool:
    in_leaves = tree.slopes is not None and tree.slopes[..., mask].any()
    return bool(tree.weights[:, mask].any() or in_leaves)


def without_inputs(tree: Tree, mask: Array, usual: Array) -> Tree:
    """They stay at their usual values. Blacking them out would be a sight of its own."""
    held = (usual - tree.centre) * mask
    slopes = tree.slopes
    return replace(
        tree,
        weights=tree.weights * ~mask,
        bias=tree.bias + tree.weights @ held,
        values=tree.values if slopes is None else tree.values + slopes @ held,
        slopes=None if slopes is None else slopes * ~mask,
    )
