"""This module draws a laid-out tree as an SVG picture."""

import re
from base64 import b64encode
from collections.abc import Sequence
from html import escape

import cv2

from graybox.exports.text_widths import printable
from graybox.exports.tree_layout import BAR_HEIGHT, BAR_LENGTH, GAP, MAP_SIDE, Branch, TreeLayout
from graybox.spaces.arrays import Image
from graybox.trees.wording import ANSWERS

SANS_FONT = 'font-family="DejaVu Sans, Helvetica, Arial, Liberation Sans, sans-serif"'
RED, BLUE, AMBER = "#d81e2c", "#1668c7", "#a85f00"
LEAF_FILL, OUTLINE, TRACK, MUTED = "#f0f2f6", "#9fa7ba", "#d5d9e3", "#454c5e"
WHAT_IF, FORCED_FILL = "#6b3fb3", "#e4d7f8"

_LEFTWARDS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_LEFTWARD_PHRASE = re.compile(f"[{_LEFTWARDS}](?:[{_LEFTWARDS} \u200c\u200d]*[{_LEFTWARDS}])?")


def svg_document(width: float, height: float, body: str, scale: float = 1) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{max(1, scale * width):.0f}" '
        f'height="{max(1, scale * height):.0f}" viewBox="0 0 {width:.0f} {height:.0f}" '
        'font-size="12" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, Liberation Mono, monospace">\n'
        f'<rect width="100%" height="100%" fill="#fff"/>\n{body}\n</svg>\n'
    )


def svg_text(line: str, x: float, y: float, style: str = "") -> str:
    # Without a mark after it, an Arabic or Hebrew name would turn the formula around.
    text = escape(_LEFTWARD_PHRASE.sub("\\g<0>\N{LEFT-TO-RIGHT MARK}", printable(line)))
    return f'<text x="{x:.0f}" y="{y:.0f}" xml:space="preserve" {style}>{text}</text>'


def png_url(rgba: Image) -> str:
    png = cv2.imencode(".png", cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGRA))[1]
    return "data:image/png;base64," + b64encode(png.tobytes()).decode()


def diagram_of(layout: TreeLayout, path: Sequence[int] = (), forced: Sequence[int] = ()) -> str:
    """Return the elements that draw a tree, with a path in red and forced questions tinted."""
    edges = [_edge_svg(branch, branch.child in path) for branch in layout.branches()]
    nodes = [_node_svg(layout, node, node in path, node in forced) for node in layout.boxes]
    notes = [svg_text(line, GAP, y, f'fill="{MUTED}"') for y, line in layout.notes]
    return "\n".join([*edges, *nodes, *notes])


def _edge_svg(branch: Branch, is_taken: bool) -> str:
    colour, anchor = ((BLUE, "end"), (AMBER, "start"))[branch.side]
    start, bend, *rest = (f"{x:.0f} {y:.0f}" for x, y in (branch.start, *branch.curve))
    stroke, width = (RED, 6) if is_taken else (colour, 2)
    return (
        f'<path d="M{start}L{bend}C{" ".join(rest)}" fill="none" stroke="{stroke}" '
        f'stroke-width="{width}"/>'
    ) + svg_text(ANSWERS[branch.side], *branch.label, f'fill="{colour}" text-anchor="{anchor}"')


def _node_svg(layout: TreeLayout, node: int, is_taken: bool, is_forced: bool) -> str:
    box, fill = layout.boxes[node], "#fff" if node in layout.children else LEAF_FILL
    fill = FORCED_FILL if is_forced else fill
    stroke = f'stroke="{RED}" stroke-width="4"' if is_taken else f'stroke="{OUTLINE}"'
    parts = [
        f'<rect x="{box.left:.0f}" y="{box.y:.0f}" width="{box.width:.0f}" '
        f'height="{box.height:.0f}" rx="7" fill="{fill}" {stroke} data-node="{node}"/>',
        *(svg_text(*row) for row in box.rows()),
    ]
    if box.picture is not None:
        parts.append(
            f'<image x="{box.x - MAP_SIDE / 2:.0f}" y="{box.top_of(len(box.lines)):.0f}" '
            f'width="{MAP_SIDE}" height="{MAP_SIDE}" preserveAspectRatio="none" '
            f'href="{png_url(box.picture)}"/>'
        )
    if box.share is not None:
        x, y = box.bar_start
        parts += [
            f'<path d="M{x:.0f} {y:.0f}h{length:.1f}" stroke="{colour}" '
            f'stroke-width="{BAR_HEIGHT}"/>'
            for length, colour in ((BAR_LENGTH, TRACK), (BAR_LENGTH * box.share, MUTED))
        ]
        parts.append(svg_text(box.share_label, *box.share_label_start, f'fill="{MUTED}"'))
    return "".join(parts)
