"""This module draws a laid-out tree as a TikZ picture."""

import re
from collections.abc import Iterator
from importlib.resources import files

from graybox.errors import GrayboxError
from graybox.exports.tex_spelling import tex_text
from graybox.exports.tree_diagram import AMBER, BLUE, LEAF_FILL, MUTED, OUTLINE, TRACK
from graybox.exports.tree_layout import BAR_HEIGHT, BAR_LENGTH, GAP, PADDING, TreeLayout
from graybox.trees.wording import ANSWERS

MAX_LINES = 1_500
"""With a few times as many lines of text, pdfLaTeX runs out of memory."""
_POINTS_A_PIXEL = 0.75
_COLOURS = {
    "no": BLUE,
    "yes": AMBER,
    "leaf": LEAF_FILL,
    "outline": OUTLINE,
    "track": TRACK,
    "note": MUTED,
}


def as_tikz(layout: TreeLayout) -> str:
    """Return a file that LaTeX compiles by itself, and that a document can also take in."""
    if any(box.picture is not None for box in layout.boxes.values()):
        raise GrayboxError("TikZ cannot hold the weight maps of a tree on pixels. Export a pdf.")
    if layout.line_count > MAX_LINES:
        raise GrayboxError("This tree's formulas are too long for TeX's memory. Export a pdf.")
    colours = (
        f"\\definecolor{{graybox {name}}}{{HTML}}{{{code[1:].upper()}}}%"
        for name, code in _COLOURS.items()
    )
    parts = {
        "colours": "\n".join(colours),
        "scale": f"{layout.scale:.5g}",
        "bar": f"{BAR_HEIGHT * _POINTS_A_PIXEL:g}",
        "drawing": "\n".join(_Drawing(layout).lines()),
    }
    frame = (files(__package__) / "tikz_frame.tex.txt").read_text("utf-8")
    return re.sub(r"@(\w+)@", lambda gap: parts[gap[1]], frame)


class _Drawing:
    """TeX holds no number above 16,383, so all places are written after scaling."""

    def __init__(self, layout: TreeLayout) -> None:
        self._layout, self._unit = layout, _POINTS_A_PIXEL * layout.scale

    def lines(self) -> Iterator[str]:
        layout = self._layout
        yield f"\\useasboundingbox (0,0) rectangle {self._at(layout.width, layout.height)};"
        for branch in layout.branches():
            word = ANSWERS[branch.side]
            curve = "{} .. controls {} and {} .. {}".format(*(self._at(*p) for p in branch.curve))
            yield f"\\draw[branch=graybox {word}] {self._at(*branch.start)} -- {curve};"
            yield f"\\node[{word}] at {self._at(*branch.label)} {{{word}}};"
        for node in layout.boxes:
            yield from self._box(node)
        for y, line in layout.notes:
            yield self._text(line, GAP, y, layout.note_width, "note")

    def _box(self, node: int) -> Iterator[str]:
        box = self._layout.boxes[node]
        corners = self._at(box.left, box.y), self._at(box.left + box.width, box.y + box.height)
        style = "question" if node in self._layout.children else "leaf"
        yield "\\draw[{}] {} rectangle {};".format(style, *corners)
        for line, x, y in box.rows():
            yield self._text(line, x, y, box.left + box.width - PADDING - x)
        if box.share is not None:
            x, y = box.bar_start
            for length, colour in ((BAR_LENGTH, "track"), (BAR_LENGTH * box.share, "note")):
                yield f"\\draw[bar=graybox {colour}] {self._at(x, y)} -- {self._at(x + length, y)};"
            start = self._at(*box.share_label_start)
            yield f"\\node[note] at {start} {{{tex_text(box.share_label)}}};"

    def _text(self, line: str, x: float, y: float, room: float, style: str = "words") -> str:
        fitted = f"\\grayboxfit{{{room * _POINTS_A_PIXEL:.0f}pt}}{{{tex_text(line)}}}"
        return f"\\node[{style}] at {self._at(x, y)} {{{fitted}}};"

    def _at(self, x: float, y: float) -> str:
        return f"({x * self._unit:.2f},{y * self._unit:.2f})"
