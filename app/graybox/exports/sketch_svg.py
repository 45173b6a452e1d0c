"""This module draws a sketch over its game as SVG, with the looks that it has in the viewer."""

from functools import cache

import cv2
import numpy as np

from graybox import bundled_files
from graybox.exports.tree_diagram import SANS_FONT, png_url, svg_text
from graybox.replay.pictures import decode_png
from graybox.replay.sketch.shapes import LABEL_HEIGHT, STAGE_HEIGHT, STAGE_WIDTH, Sketch, Tag

_SHARP = 'image-rendering="optimizeSpeed" style="image-rendering: pixelated"'


def sketched_game(png: bytes | None, sketch: Sketch, width: int, height: int) -> str:
    """Return an SVG element of this size, which is 4:3."""
    stage = f'width="{STAGE_WIDTH}" height="{STAGE_HEIGHT}"'
    parts = [f"<style>{_looks()}</style>"]
    if png:
        url = png_url(np.asarray(cv2.cvtColor(decode_png(png), cv2.COLOR_RGB2RGBA)))
        parts.append(f'<image {stage} preserveAspectRatio="none" {_SHARP} href="{url}"/>')
    parts += [f'<path class="{stroke.role}" d="{stroke.path}"/>' for stroke in sketch.strokes]
    parts += map(_tag_svg, sketch.tags)
    frame = f'width="{width}" height="{height}" viewBox="0 0 {STAGE_WIDTH} {STAGE_HEIGHT}"'
    return f'<svg class="sketch" {frame} {SANS_FONT}>{"".join(parts)}</svg>'


def _tag_svg(tag: Tag) -> str:
    corner = f'x="{-tag.width / 2}" y="{-LABEL_HEIGHT / 2}"'
    plate = f'<rect {corner} width="{tag.width}" height="{LABEL_HEIGHT}" rx="5"/>'
    place = f'transform="translate({tag.x} {tag.y})"'
    return f'<g class="{tag.role}" {place}>{plate}{svg_text(tag.text, 0, 5)}</g>'


@cache
def _looks() -> str:
    return (bundled_files.STATIC / "css/shared/sketch.css").read_text("utf-8")
