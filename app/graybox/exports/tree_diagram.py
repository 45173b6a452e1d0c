"""A tree as an SVG picture."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import ceil
from textwrap import TextWrapper, wrap

import cv2
import numpy as np

from graybox.envs.spec import Image
from graybox.play.policy import Floats
from graybox.spaces.action_labels import action_labels
from graybox.trees.explanations import NodeNames
from graybox.trees.formulas import spell_node
from graybox.trees.tree import Tree
from graybox.trees.weight_maps import painted, weight_map

RED, BLUE, AMBER = "#d81e2c", "#1668c7", "#a85f00"
_COLUMNS, _LETTER, _LINE = 40, 7.3, 17
_PADDING, _GAP, _DROP, _MAP = 10, 14, 48, 120
_MAP_COLUMNS = int(_MAP // _LETTER)
_FORMULAS = TextWrapper(
    _COLUMNS, subsequent_indent="\xa0\xa0", break_long_words=False, break_on_hyphens=False
)
_MOST_LEAVES = 32
"""Of a larger tree, a picture with a path shows only that path and what branches off it."""


@dataclass
class _Box:
    lines: list[str]
    picture: str | None = None
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return max(_LETTER * max(map(len, self.lines)), _MAP * bool(self.picture)) + 2 * _PADDING

    @property
    def height(self) -> float:
        return _LINE * len(self.lines) + _MAP * bool(self.picture) + 2 * _PADDING


def as_svg(tree: Tree, names: NodeNames | None = None) -> str:
    drawing = TreeDiagram(tree, names or {})
    return svg_document(drawing.width, drawing.height, drawing.body())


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
    def __init__(self, tree: Tree, names: NodeNames, path: Sequence[int] = ()) -> None:
        self._tree, self._names, self._path = tree, names, path
        opened = path[:-1] if path and tree.leaves > _MOST_LEAVES else range(tree.shape.inner)
        self._children = {node: tree.shape.children[node].tolist() for node in opened}
        shown = sorted({0, *(child for pair in self._children.values() for child in pair)})
        self._boxes = {node: self._box(node) for node in shown}
        self.width = self._place(0, _GAP)
        depths, top = tree.shape.depths, float(_GAP)
        for depth in range(int(depths[shown].max()) + 1):
            level = [box for node, box in self._boxes.items() if depths[node] == depth]
            for box in level:
                box.y = top
            top += max(box.height for box in level) + _DROP
        self.height = top - _DROP + _GAP

    def body(self) -> str:
        edges = [
            self._edge(parent, child, side)
            for parent, pair in self._children.items()
            for side, child in enumerate(pair)
        ]
        return "\n".join([*edges, *map(self._drawn, self._boxes)])

    def _box(self, node: int) -> _Box:
        tree, inner = self._tree, self._tree.shape.inner
        name = self._names.get(node, "")
        if node < inner and node not in self._children:
            return _Box([f"{int(tree.shape.turns[:, node, inner:].sum())} leaves"])
        if not tree.features and node < inner:
            lines = wrap(f"{node + 1}. {name}" if name else f"Question {node + 1}", _MAP_COLUMNS)
            return _Box(lines, _maps_of(tree, tree.weights[[node]], 1))
        if not tree.features and tree.slopes is not None:
            glyphs = [label.glyph for label in action_labels(tree.env)]
            across = ceil(len(glyphs) ** 0.5)
            key = [" ".join(glyphs[at : at + across]) for at in range(0, len(glyphs), across)]
            lines = [*wrap(name, _MAP_COLUMNS), "Highest map of", *key]
            return _Box(lines, _maps_of(tree, tree.slopes[node - inner], across))
        if not tree.features:
            # Many such leaves stand side by side, so they grow tall and not wide.
            [action] = spell_node(tree, node)
            return _Box([*wrap(name, 10), *re.split(r"(?<=-)| (?=\+)", action)])
        # A line breaks only before a sign, so that a term stays whole.
        glued = (re.sub(r" (?![-+>] )", "\xa0", line) for line in spell_node(tree, node))
        parts = map(_FORMULAS.wrap, glued)
        title = f"{node + 1}. {name}" if name else f"Question {node + 1}"
        return _Box(
            [
                *wrap(title if node < inner else name, _COLUMNS),
                *(part for lines in parts for part in lines),
            ]
        )

    def _place(self, node: int, left: float) -> float:
        """Give a branch the room from `left` on, and return where the next may begin."""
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

    def _edge(self, parent: int, child: int, side: int) -> str:
        above, below = self._boxes[parent], self._boxes[child]
        is_worded = self._tree.features or parent in self._names
        word, colour = (
            (("no", "yes") if is_worded else ("left", "right"))[side],
            (BLUE, AMBER)[side],
        )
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

    def _drawn(self, node: int) -> str:
        box, fill = self._boxes[node], "#fff" if node in self._children else "#f0f2f6"
        left, top = box.x - box.width / 2, box.y + _PADDING
        stroke = f'stroke="{RED}" stroke-width="4"' if node in self._path else 'stroke="#9fa7ba"'
        parts = [
            f'<rect x="{left:.0f}" y="{box.y:.0f}" width="{box.width:.0f}" '
            f'height="{box.height:.0f}" rx="7" fill="{fill}" {stroke} data-node="{node}"/>',
            *(
                svg_text(line, left + _PADDING, top + _LINE * row + 12)
                for row, line in enumerate(box.lines)
            ),
        ]
        if box.picture:
            parts.append(
                f'<image x="{box.x - _MAP / 2:.0f}" '
                f'y="{top + _LINE * len(box.lines):.0f}" width="{_MAP}" '
                f'height="{_MAP}" preserveAspectRatio="none" href="{box.picture}"/>'
            )
        return "".join(parts)


def _maps_of(tree: Tree, rows: Floats, across: int) -> str:
    """A grid of each row's weights on the first plane."""
    maps = np.array([weight_map(tree, row) for row in rows])
    maps = np.pad(maps, [(0, -len(maps) % across), (1, 1), (1, 1)])
    grid = np.vstack([np.hstack(list(row)) for row in np.split(maps, len(maps) // across)])
    return png_url(painted(grid))
