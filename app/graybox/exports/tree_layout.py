"""Where the boxes of a tree's figure stand. SVG and TikZ both draw from this, in pixels."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from graybox.exports.play_shares import PlayShares
from graybox.exports.text_widths import columns, wrapped
from graybox.prose import counted
from graybox.spaces.arrays import Floats, Image, Ints
from graybox.trees.tree_shape import TreeShape

MAX_SIDE = 8_000
"""No figure is wider or higher than this many pixels."""
LETTER_WIDTH, LINE_HEIGHT = 7.3, 17
PADDING, GAP, MAP_SIDE = 10, 14, 120
BAR_LENGTH, BAR_HEIGHT = 30, 6
_LEVEL_GAP, _EDGE_SPREAD = 48, 12
_SHARE_COLUMNS, _LEAST_NOTE_COLUMNS, _MOST_NOTE_COLUMNS = 10, 44, 120

Point = tuple[float, float]
BoxContents = Callable[[int], tuple[list[str], Image | None]]


@dataclass
class NodeBox:
    lines: list[str]
    picture: Image | None = None
    share: float | None = None
    share_label: str = ""
    x: float = 0
    """Its middle."""
    y: float = 0
    """Its top."""

    def __post_init__(self) -> None:
        has_share, side = self.share is not None, MAP_SIDE * (self.picture is not None)
        widest = max([_SHARE_COLUMNS * has_share, *map(columns, self.lines)])
        self.width = max(LETTER_WIDTH * widest, side) + 2 * PADDING
        self.height = LINE_HEIGHT * (len(self.lines) + has_share) + side + 2 * PADDING

    @property
    def left(self) -> float:
        return self.x - self.width / 2

    def top_of(self, row: int) -> float:
        return self.y + PADDING + LINE_HEIGHT * row

    def rows(self) -> Iterator[tuple[str, float, float]]:
        """Yield each line of text, with its left end and its baseline."""
        for row, line in enumerate(self.lines):
            # Another script's font has narrower spaces, so an indent is not made of them.
            indent = LETTER_WIDTH * (len(line) - len(text := line.lstrip()))
            yield text, self.left + PADDING + indent, self.top_of(row) + 12

    @property
    def bar_start(self) -> Point:
        return self.left + PADDING, self.y + self.height - PADDING - 7

    @property
    def share_label_start(self) -> Point:
        x, y = self.bar_start
        return x + BAR_LENGTH + 6, y + 4


@dataclass(frozen=True)
class Branch:
    child: int
    side: int
    start: Point
    curve: tuple[Point, Point, Point, Point]
    """It falls straight past the higher boxes of its level, and then follows this Bézier curve."""
    label: Point
    """Where the answer begins, or on the left side where it ends."""


class TreeLayout:
    """Questions that are not `opened` stand as one box for their whole branch."""

    def __init__(
        self,
        shape: TreeShape,
        contents: BoxContents,
        shares: PlayShares | None,
        opened: Collection[int],
        notes: Sequence[str] = (),
    ) -> None:
        self.children = {node: shape.children[node].tolist() for node in sorted(opened)}
        shown = sorted({0, *(child for pair in self.children.values() for child in pair)})
        sizes, self.boxes = _leaves_under(shape), dict[int, NodeBox]()
        for node in shown:
            is_end = node not in self.children
            is_folded = is_end and node < shape.inner
            folded = [counted(int(sizes[node]), "leaf", "leaves")], None
            share = (shares.by_node[node], shares.label(node)) if shares and is_end else (None, "")
            self.boxes[node] = NodeBox(*(folded if is_folded else contents(node)), *share)
        notes = [*([shares.basis] if shares else []), *notes]
        self.width = self._place_across(LETTER_WIDTH * _LEAST_NOTE_COLUMNS * bool(notes))
        self.height = self._place_down(shape.depths)
        self.note_width = min(self.width - 2 * GAP, LETTER_WIDTH * _MOST_NOTE_COLUMNS)
        room = int(self.note_width / LETTER_WIDTH)
        lines = [line for note in notes for line in wrapped(note, room)]
        self.notes = [(self.height + LINE_HEIGHT * row, line) for row, line in enumerate(lines, 1)]
        """Each line under the tree, with its baseline."""
        self.height += (LINE_HEIGHT * len(lines) + GAP) * bool(lines)

    @property
    def scale(self) -> float:
        """The factor by which it must shrink to keep within `MAX_SIDE`."""
        return min(1, MAX_SIDE / max(self.width, self.height))

    @property
    def line_count(self) -> int:
        """The number of lines in its boxes, and one for the answer that leads to each."""
        return sum(1 + len(box.lines) + bool(box.share_label) for box in self.boxes.values())

    def branches(self) -> Iterator[Branch]:
        for parent, pair in self.children.items():
            for side, child in enumerate(pair):
                above, below, outwards = self.boxes[parent], self.boxes[child], 2 * side - 1
                x, y = above.x + outwards * _EDGE_SPREAD, above.y + above.height
                turn = below.y - _LEVEL_GAP / 2
                curve = (x, below.y - _LEVEL_GAP), (x, turn), (below.x, turn), (below.x, below.y)
                yield Branch(child, side, (x, y), curve, (below.x + outwards * 8, below.y - 6))

    def _place_across(self, least_width: float) -> float:
        """Set two branches as near as their outlines allow, and return the width of it all."""
        # An outline holds the left and right edge of each level, from the middle of its top box.
        outlines: dict[int, Floats] = {}
        offsets: dict[int, float] = {}
        for node, box in reversed(self.boxes.items()):
            outline = np.array([[-box.width / 2, box.width / 2]])
            if node in self.children:
                no, yes = (outlines.pop(child) for child in self.children[node])
                both = min(len(no), len(yes))
                offsets[node] = half = ((no[:both, 1] - yes[:both, 0]).max() + GAP) / 2
                no, yes = no - half, yes + half
                shared = np.column_stack([no[:both, 0], yes[:both, 1]])
                outline = np.vstack([outline, shared, no[both:], yes[both:]])
            outlines[node] = outline
        left, right = float(outlines[0].min()), float(outlines[0].max())
        width = max(right - left, least_width) + 2 * GAP
        self.boxes[0].x = (width - left - right) / 2
        for node, (no_child, yes_child) in self.children.items():
            self.boxes[no_child].x = self.boxes[node].x - offsets[node]
            self.boxes[yes_child].x = self.boxes[node].x + offsets[node]
        return width

    def _place_down(self, depths: Ints) -> float:
        levels: dict[int, list[NodeBox]] = {}
        for node, box in self.boxes.items():
            levels.setdefault(int(depths[node]), []).append(box)
        top = float(GAP)
        for _, level in sorted(levels.items()):
            for box in level:
                box.y = top
            top += max(box.height for box in level) + _LEVEL_GAP
        return top - _LEVEL_GAP + GAP


def busiest_questions(shape: TreeShape, shares: PlayShares | None) -> list[int]:
    """List the questions from the most played to the least, each after its parent."""
    weights = shares.by_node if shares else _leaves_under(shape)
    waiting, order = [(0.0, 0)], []
    while waiting:
        if (node := heappop(waiting)[1]) < shape.inner:
            order.append(node)
            for child in shape.children[node].tolist():
                heappush(waiting, (-float(weights[child]), child))
    return order


def _leaves_under(shape: TreeShape) -> Ints:
    return shape.branch_totals(np.ones(shape.leaves, np.int64))
