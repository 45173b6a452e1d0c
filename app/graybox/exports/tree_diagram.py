"""This module draws a tree as an SVG picture."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import cv2

from graybox.exports.node_text import node_text_of
from graybox.spaces.arrays import Image
from graybox.trees.explanations import NodeNames
from graybox.trees.map_reading import Caption
from graybox.trees.tree import Tree
from graybox.trees.wording import ANSWERS

SANS_FONT = 'font-family="DejaVu Sans, Helvetica, Arial, Liberation Sans, sans-serif"'
RED, BLUE, AMBER = "#d81e2c", "#1668c7", "#a85f00"
_LETTER_WIDTH, _LINE_HEIGHT = 7.3, 17
_PADDING, _GAP, _LEVEL_GAP, _MAP_SIDE = 10, 14, 48, 120
_MAX_LEAVES_SHOWN = 32
"""A picture of a path in a tree with more leaves shows only that path and its side branches."""


@dataclass
class _Box:
    lines: list[str]
    picture: str | None = None
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        text_width = _LETTER_WIDTH * max(map(len, self.lines))
        return max(text_width, _MAP_SIDE * bool(self.picture)) + 2 * _PADDING

    @property
    def height(self) -> float:
        return _LINE_HEIGHT * len(self.lines) + _MAP_SIDE * bool(self.picture) + 2 * _PADDING


def as_svg(tree: Tree, names: NodeNames | None = None, captions: Sequence[Caption] = ()) -> str:
    diagram = TreeDiagram(tree, names or {}, captions=captions)
    return svg_document(diagram.width, diagram.height, diagram.body())


def svg_document(width: float, height: float, body: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-size="12" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, Liberation Mono, monospace">\n'
        f'<rect width="100%" height="100%" fill="#fff"/>\n{body}\n</svg>\n'
    )


def svg_text(line: str, x: float, y: float, style: str = "") -> str:
    text = escape("".join(filter(str.isprintable, line.replace("\xa0", " "))))
    return f'<text x="{x:.0f}" y="{y:.0f}" xml:space="preserve" {style}>{text}</text>'


def png_url(rgba: Image) -> str:
    png = cv2.imencode(".png", cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGRA))[1]
    return "data:image/png;base64," + b64encode(png.tobytes()).decode()


class TreeDiagram:
    def __init__(
        self,
        tree: Tree,
        names: NodeNames,
        path: Sequence[int] = (),
        plane: int | None = None,
        captions: Sequence[Caption] = (),
    ) -> None:
        self._tree, self._names, self._path, self._plane = tree, names, path, plane
        self._text = node_text_of(tree, captions)
        is_large = tree.leaves > _MAX_LEAVES_SHOWN
        expanded = path[:-1] if path and is_large else range(tree.shape.inner)
        self._children = {node: tree.shape.children[node].tolist() for node in expanded}
        shown = sorted({0, *(child for pair in self._children.values() for child in pair)})
        self._boxes = {node: self._box(node) for node in shown}
        self.width = self._place(0, _GAP)
        depths, top = tree.shape.depths, float(_GAP)
        for depth in range(int(depths[shown].max()) + 1):
            level = [box for node, box in self._boxes.items() if depths[node] == depth]
            for box in level:
                box.y = top
            top += max(box.height for box in level) + _LEVEL_GAP
        self.height = top - _LEVEL_GAP + _GAP

    def body(self) -> str:
        edges = [
            self._edge_svg(parent, child, side)
            for parent, pair in self._children.items()
            for side, child in enumerate(pair)
        ]
        return "\n".join([*edges, *map(self._node_svg, self._boxes)])

    def _box(self, node: int) -> _Box:
        shape = self._tree.shape
        if node < shape.inner and node not in self._children:
            return _Box([f"{int(shape.turns[:, node, shape.inner :].sum())} leaves"])
        lines, picture = self._text.box(node, self._names.get(node, ""), self._plane)
        return _Box(lines, None if picture is None else png_url(picture))

    def _place(self, node: int, left: float) -> float:
        """Lay out a subtree from `left` on, and return the x at which the next one may begin."""
        box = self._boxes[node]
        if node not in self._children:
            box.x = left + box.width / 2
            return left + box.width + _GAP
        first, second = self._children[node]
        right = self._place(second, self._place(first, left))
        box.x = (self._boxes[first].x + self._boxes[second].x) / 2
        if (overhang := left - (box.x - box.width / 2)) > 0:
            for below, moved in self._boxes.items():
                moved.x += overhang * (node in self._tree.shape.path_to(below))
            right += overhang
        return max(right, box.x + box.width / 2 + _GAP)

    def _edge_svg(self, parent: int, child: int, side: int) -> str:
        above, below = self._boxes[parent], self._boxes[child]
        word = ANSWERS[side]
        colour = (BLUE, AMBER)[side]
        x, y = above.x + (12 if side else -12), above.y + above.height
        middle = (y + below.y) / 2
        stroke = (RED, 6) if child in self._path else (colour, 2)
        return (
            f'<path d="M{x:.0f} {y:.0f}C{x:.0f} {middle:.0f} {below.x:.0f} {middle:.0f} '
            f'{below.x:.0f} {below.y:.0f}" fill="none" stroke="{stroke[0]}" '
            f'stroke-width="{stroke[1]}"/>'
        ) + svg_text(
            word,
            below.x + (8 if side else -8),
            below.y - 6,
            f'fill="{colour}" text-anchor="{"start" if side else "end"}"',
        )

    def _node_svg(self, node: int) -> str:
        box, fill = self._boxes[node], "#fff" if node in self._children else "#f0f2f6"
        left, top = box.x - box.width / 2, box.y + _PADDING
        stroke = f'stroke="{RED}" stroke-width="4"' if node in self._path else 'stroke="#9fa7ba"'
        parts = [
            f'<rect x="{left:.0f}" y="{box.y:.0f}" width="{box.width:.0f}" '
            f'height="{box.height:.0f}" rx="7" fill="{fill}" {stroke} data-node="{node}"/>',
            *(
                svg_text(line, left + _PADDING, top + _LINE_HEIGHT * row + 12)
                for row, line in enumerate(box.lines)
            ),
        ]
        if box.picture:
            parts.append(
                f'<image x="{box.x - _MAP_SIDE / 2:.0f}" '
                f'y="{top + _LINE_HEIGHT * len(box.lines):.0f}" width="{_MAP_SIDE}" '
                f'height="{_MAP_SIDE}" preserveAspectRatio="none" href="{box.picture}"/>'
            )
        return "".join(parts)
