"""The picture of a census: each kind's sprite, and some screens with labelled boxes."""

import cv2
import numpy as np

from graybox.analysis.object_census import BoxedScreen, Census, KindFacts
from graybox.exports.figure_files import as_png
from graybox.exports.text_widths import columns, cut, wrapped
from graybox.exports.tree_diagram import SANS_FONT, png_url, svg_document, svg_text
from graybox.spaces.arrays import Image

_COLOURS = (
    *("#ffe14d", "#4de1ff", "#ff8ad8", "#8cff66", "#c2a8ff"),
    *("#ffa64d", "#ff8080", "#66ffcf", "#d9d9d9", "#99bbff"),
)
"""Each kind has one of these. All are light, so that a label's dark text reads on them."""
_INK, _MUTED = "#16181d", "#5c6370"
_WIDTH, _MARGIN, _GAP = 1376, 24, 16
_CARD_WIDTH, _CARD_HEIGHT, _TILE = 320, 88, 72
_CARDS_IN_A_ROW, _ZOOM = 4, 2
_LETTER, _LABEL_HEIGHT, _LONGEST_LABEL = 7.3, 16, 20

_Rectangle = tuple[float, float, float, float]


def objects_png(census: Census, title: str) -> bytes:
    parts = [_text(f"The objects of {title}", _MARGIN, 44, 24, 'font-weight="bold"')]
    for number, (kind, sprite) in enumerate(zip(census.kinds, census.sprites, strict=True)):
        row, column = divmod(number, _CARDS_IN_A_ROW)
        y = 64 + row * (_CARD_HEIGHT + _GAP)
        parts.append(_placed(_card(kind, sprite, _COLOURS[number]), column, y))
    y += _CARD_HEIGHT + _GAP
    parts += [_placed(_screen(seen, census), n, y) for n, seen in enumerate(census.examples)]
    y += _ZOOM * len(census.examples[0].screen) + 6
    for line in (line for doubt in census.doubts for line in wrapped(f"Warning: {doubt}", 150)):
        y += 24
        parts.append(_text(line, _MARGIN, y, 15, 'fill="#a33b00"'))
    return as_png(svg_document(_WIDTH, y + _MARGIN - 6, "\n".join(parts)), zoom=1)


def _placed(body: str, column: int, y: int) -> str:
    return f'<g transform="translate({_MARGIN + column * (_CARD_WIDTH + _GAP)} {y})">{body}</g>'


def _card(kind: KindFacts, sprite: Image | None, colour: str) -> str:
    inset = (_CARD_HEIGHT - _TILE) // 2
    tile = (inset, inset, _TILE, _TILE)
    parts = [_rectangle((0, 0, _CARD_WIDTH, _CARD_HEIGHT), 'rx="8" fill="#f1f2f5"')]
    if sprite is not None:
        edge = np.concatenate([sprite[0], sprite[-1], sprite[:, 0], sprite[:, -1]])
        red, green, blue = np.median(edge, axis=0).astype(int).tolist()
        height, width = sprite.shape[:2]
        zoom = max(1, min((_TILE - 6) // max(width, height), 6))
        x, y = (inset + (_TILE - zoom * side) // 2 for side in (width, height))
        parts += [_rectangle(tile, f'fill="rgb({red},{green},{blue})"'), _image(sprite, x, y, zoom)]
    left, role = _TILE + 2 * inset + 4, ", the player" * kind.is_player
    parts += [
        _rectangle(tile, f'rx="3" fill="none" stroke="{colour}" stroke-width="4"'),
        _text(cut(kind.name, _LONGEST_LABEL), left, 30, 16, 'font-weight="bold"'),
        _text(kind.size_text + role, left, 52, 14, f'fill="{_MUTED}"'),
        _text(kind.count_text, left, 72, 14, f'fill="{_MUTED}"'),
    ]
    return "".join(parts)


def _screen(seen: BoxedScreen, census: Census) -> str:
    """Box every object, and label one of each kind where the label hides least."""
    frames = [
        [(_ZOOM * x - 2, _ZOOM * y - 2, _ZOOM * w + 4, _ZOOM * h + 4) for x, y, w, h in boxes]
        for boxes in seen.boxes
    ]
    outlines, labels = [], []
    taken: list[_Rectangle] = [frame for own in frames for frame in own]
    for kind, own, colour in zip(census.kinds, frames, _COLOURS, strict=False):
        for frame in own:
            outlines += [
                _rectangle(frame, 'fill="none" stroke="#000" stroke-opacity=".5" stroke-width="3"'),
                _rectangle(frame, f'fill="none" stroke="{colour}" stroke-width="1.5"'),
            ]
        name = cut(kind.name, _LONGEST_LABEL)
        width = _LETTER * columns(name) + 6
        places = [
            (min(max(x + w / 2 - width / 2, 0), _CARD_WIDTH - width), top, width, _LABEL_HEIGHT)
            for x, y, w, h in own
            for top in (y - _LABEL_HEIGHT - 1, y + h + 1)
            if 0 <= top <= _ZOOM * len(seen.screen) - _LABEL_HEIGHT
        ]
        if places:
            place = min(places, key=lambda place: sum(_overlap(place, other) for other in taken))
            taken.append(place)
            labels += [
                _rectangle(place, f'rx="2" fill="{colour}"'),
                svg_text(name, place[0] + 3, place[1] + 12, f'fill="{_INK}"'),
            ]
    return "".join([_image(seen.screen, 0, 0, _ZOOM), *outlines, *labels])


def _overlap(one: _Rectangle, other: _Rectangle) -> float:
    across, down = (
        min(one[axis] + one[2 + axis], other[axis] + other[2 + axis]) - max(one[axis], other[axis])
        for axis in (0, 1)
    )
    return max(across, 0) * max(down, 0)


def _image(picture: Image, x: int, y: int, zoom: int) -> str:
    large = cv2.cvtColor(picture.repeat(zoom, axis=0).repeat(zoom, axis=1), cv2.COLOR_RGB2RGBA)
    size = f'width="{large.shape[1]}" height="{large.shape[0]}"'
    return f'<image x="{x}" y="{y}" {size} href="{png_url(np.asarray(large))}"/>'


def _rectangle(area: _Rectangle, style: str) -> str:
    x, y, width, height = area
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" {style}/>'


def _text(line: str, x: float, y: float, size: int, style: str) -> str:
    return svg_text(line, x, y, f'{SANS_FONT} font-size="{size}" {style}')
