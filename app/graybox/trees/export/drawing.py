"""A tree as an SVG picture."""

import re
from base64 import b64encode
from dataclasses import dataclass
from html import escape
from math import ceil
from textwrap import wrap

import cv2
import numpy as np

from graybox.envs.actions import action_labels
from graybox.play.policy import Floats
from graybox.trees.rules import spell_node
from graybox.trees.tree import Tree

_COLUMNS, _LETTER, _LINE = 40, 7.3, 17
_PADDING, _GAP, _DROP, _MAP = 10, 14, 48, 120
_SIDES = (("no", "#1668c7"), ("yes", "#a85f00"))
_BLUE, _AMBER = (255, 136, 30), (0, 160, 255)


@dataclass
class _Box:
    lines: list[str]
    picture: str | None
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return max(_LETTER * max(map(len, self.lines)), _MAP * bool(self.picture)) + 2 * _PADDING

    @property
    def height(self) -> float:
        return _LINE * len(self.lines) + _MAP * bool(self.picture) + 2 * _PADDING


def as_svg(tree: Tree) -> str:
    boxes = [_box(tree, node) for node in range(tree.shape.nodes)]
    width = _place(tree, boxes, 0, _GAP)
    top: float = _GAP
    for depth in range(int(tree.shape.depths.max()) + 1):
        level = [boxes[node] for node in np.flatnonzero(tree.shape.depths == depth)]
        for box in level:
            box.y = top
        top += max(box.height for box in level) + _DROP
    height = top - _DROP + _GAP
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="monospace" font-size="12">',
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for parent, pair in zip(boxes, tree.shape.children, strict=False):
        parts += [_edge(parent, boxes[child], side) for side, child in enumerate(pair)]
    parts += [_drawn(box, is_leaf=node >= tree.shape.inner) for node, box in enumerate(boxes)]
    return "\n".join([*parts, "</svg>\n"])


def _box(tree: Tree, node: int) -> _Box:
    if not tree.features and node < tree.shape.inner:
        return _Box([f"Question {node + 1}"], _maps_of(tree, tree.weights[[node]], 1))
    if not tree.features and tree.slopes is not None:
        glyphs = [label.glyph for label in action_labels(tree.env)]
        across = ceil(len(glyphs) ** 0.5)
        key = [" ".join(glyphs[first : first + across]) for first in range(0, len(glyphs), across)]
        maps = _maps_of(tree, tree.slopes[node - tree.shape.inner], across)
        return _Box(["Highest map of", *key], maps)
    # A line breaks only before a sign, so that a term stays whole.
    glued = (re.sub(r" (?![-+>] )", "\xa0", line) for line in spell_node(tree, node))
    lines = [
        part
        for line in glued
        for part in wrap(
            line,
            _COLUMNS,
            subsequent_indent="\xa0\xa0",
            break_long_words=False,
            break_on_hyphens=False,
        )
    ]
    return _Box(lines, None)


def _place(tree: Tree, boxes: list[_Box], node: int, left: float) -> float:
    """Give a branch the room from `left` on, and return where the next may begin."""
    box = boxes[node]
    if node >= tree.shape.inner:
        box.x = left + box.width / 2
        return left + box.width + _GAP
    first, second = tree.shape.children[node].tolist()
    right = _place(tree, boxes, second, _place(tree, boxes, first, left))
    box.x = (boxes[first].x + boxes[second].x) / 2
    if (overhang := left - (box.x - box.width / 2)) > 0:
        for below in range(node, tree.shape.nodes):
            boxes[below].x += overhang * (node in tree.shape.path_to(below))
        right += overhang
    return max(right, box.x + box.width / 2 + _GAP)


def _edge(parent: _Box, child: _Box, side: int) -> str:
    word, colour = _SIDES[side]
    x, y = parent.x + (12 if side else -12), parent.y + parent.height
    middle = (y + child.y) / 2
    return (
        f'<path d="M{x:.0f} {y:.0f}C{x:.0f} {middle:.0f} {child.x:.0f} {middle:.0f} {child.x:.0f} '
        f'{child.y:.0f}" fill="none" stroke="{colour}" stroke-width="2"/>'
        f'<text x="{child.x + (8 if side else -8):.0f}" y="{child.y - 6:.0f}" fill="{colour}" '
        f'text-anchor="{"start" if side else "end"}">{word}</text>'
    )


def _drawn(box: _Box, *, is_leaf: bool) -> str:
    left, top = box.x - box.width / 2, box.y + _PADDING
    parts = [
        f'<rect x="{left:.0f}" y="{box.y:.0f}" width="{box.width:.0f}" height="{box.height:.0f}" '
        f'rx="7" fill="{"#f0f2f6" if is_leaf else "#fff"}" stroke="#9fa7ba"/>'
    ]
    for row, line in enumerate(box.lines):
        text = escape(
            "".join(letter for letter in line.replace("\xa0", " ") if letter.isprintable())
        )
        place = f'x="{left + _PADDING:.0f}" y="{top + _LINE * row + 12:.0f}"'
        parts.append(f'<text {place} xml:space="preserve">{text}</text>')
    if box.picture:
        parts.append(
            f'<image x="{box.x - _MAP / 2:.0f}" '
            f'y="{top + _LINE * len(box.lines):.0f}" width="{_MAP}" '
            f'height="{_MAP}" preserveAspectRatio="none" href="{box.picture}"/>'
        )
    return "".join(parts)


def _maps_of(tree: Tree, rows: Floats, across: int) -> str:
    """A grid of each row's weights on the first plane: blue below zero, and amber above."""
    maps = rows.reshape(-1, *tree.view.shape)[:, 0]
    maps = np.pad(maps, [(0, -len(maps) % across), (1, 1), (1, 1)])
    weights = np.vstack([np.hstack(list(row)) for row in np.split(maps, len(maps) // across)])
    strength = (abs(weights) / (np.quantile(abs(weights), 0.99) or 1)).clip(0, 1)
    pixels = np.dstack([np.where(weights[..., None] > 0, _AMBER, _BLUE), 255 * strength])
    png = cv2.imencode(".png", pixels.astype(np.uint8))[1]
    return "data:image/png;base64," + b64encode(png.tobytes()).decode()
