"""A step figure shows the tree and its path, the game under a node's map, and the explanation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from graybox.exports.figure_files import as_png
from graybox.exports.formats import exportable
from graybox.exports.map_overlay import check_overlay, overlaid_node, picture_with
from graybox.exports.node_text import NOTE_COLUMNS, node_text_of
from graybox.exports.play_shares import stored_shares
from graybox.exports.sketch_svg import sketched_game
from graybox.exports.text_widths import cut, wrapped
from graybox.exports.tree_diagram import (
    SANS_FONT,
    WHAT_IF,
    diagram_of,
    png_url,
    svg_document,
    svg_text,
)
from graybox.exports.tree_figure import TreeFigure
from graybox.exports.what_if_words import what_if_words
from graybox.play.edits import Edits
from graybox.play.moment import Moment
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.map_splitter import splitter_of
from graybox.replay.messages import Overlay
from graybox.replay.pictures import decode_png
from graybox.replay.sketch.sketcher import sketch_of
from graybox.spaces.arrays import Image
from graybox.trees.evidence_split import Split, part_labels
from graybox.trees.explanations import Splits, why
from graybox.trees.interventions import StepDecision

WIDTH, HEIGHT = 1600, 900
_KEPT_PIXELS = 100_000_000
"""A video keeps this many pixels of the parts that it has drawn, to use them again."""


@dataclass(frozen=True)
class Area:
    x: int
    y: int
    width: int
    height: int

    def framing(self, body: str) -> str:
        return f'<g transform="translate({self.x} {self.y})">{body}</g>'


@dataclass(frozen=True)
class _Layout:
    tree: Area
    game: Area
    score: Area
    note: Area
    note_size: int


_TITLE, _SENTENCE = Area(20, 14, 1560, 46), Area(20, 790, 1560, 104)
_BAND_HEIGHT, _BAND_GAP = 64, 8
"""The band that names a what-if takes its room from the top of the tree."""
_USUAL = _Layout(
    tree=Area(20, 64, 1040, 720),
    game=Area(1080, 76, 500, 375),
    score=Area(1080, 458, 500, 40),
    note=Area(1080, 500, 500, 284),
    note_size=18,
)
_LARGE_GAME = _Layout(
    tree=Area(20, 64, 880, 720),
    game=Area(920, 64, 660, 495),
    score=Area(920, 562, 660, 36),
    note=Area(920, 598, 660, 190),
    note_size=13,
)
"""A tree on objects is read on the game itself."""


class StepFigure:
    """A step figure is made of parts that do not overlap, so a video redraws only what changed."""

    def __init__(
        self, loaded: LoadedModel, overlay: Overlay, mode: str, zoom: float = 1, edits: Edits = ()
    ) -> None:
        """The leaves show their shares of play in `mode`. `zoom` is that of `pixels`.

        `edits` are those of the whole game, as a step also shows what earlier changes led to.
        """
        self._tree, self._overlay, self._edits = exportable(loaded.policy), overlay, edits
        check_overlay(self._tree, overlay)
        self._names, self._game = loaded.marks.texts, loaded.summary.game
        self._layout = _LARGE_GAME if self._tree.view.kind_names else _USUAL
        self._size = loaded.summary.tree_size
        self._captions, self._splitter = loaded.captions, splitter_of(loaded)
        basis = loaded.reading.basis if loaded.reading else None
        self._part_labels = part_labels(basis) if basis else []
        self._is_model_labelled = any(name.by == "model" for name in loaded.marks.names.values())
        self._drawn_tree: Callable[..., str] = lru_cache(64)(self._draw_tree)
        shares = stored_shares(loaded, mode)
        self._figure = TreeFigure(self._tree, shares, self._names, self._captions, overlay.plane)
        largest = self._layout.tree.width * self._layout.tree.height * zoom**2
        kept = lru_cache(min(96, int(_KEPT_PIXELS / largest)))
        self._zoom = zoom
        self._raster: Callable[[Area, str, float], Image] = kept(_raster)

    def svg(self, moment: Moment, decision: StepDecision) -> str:
        bodies, picture = self._contents(moment, decision)
        parts = [area.framing(body) for area, body in bodies.items()]
        if picture is not None:
            area = self._area_of(picture)
            sharp = cv2.cvtColor(
                self._resized(picture, 2 * area.width, 2 * area.height), cv2.COLOR_RGB2RGBA
            )
            size = f'width="{area.width}" height="{area.height}"'
            parts.append(area.framing(f'<image {size} href="{png_url(np.asarray(sharp))}"/>'))
        return svg_document(WIDTH, HEIGHT, "\n".join(parts))

    def pixels(self, moment: Moment, decision: StepDecision) -> Image:
        """Return the figure as (height, width, RGB). The sides are even, as video encoders need."""
        zoom = self._zoom
        canvas = np.full(
            (2 * round(HEIGHT * zoom / 2), 2 * round(WIDTH * zoom / 2), 3), 255, np.uint8
        )

        def paste(area: Area, part: Image) -> None:
            room = canvas[round(area.y * zoom) :, round(area.x * zoom) :]
            room[: len(part), : part.shape[1]] = part[: len(room), : room.shape[1]]

        bodies, picture = self._contents(moment, decision)
        for area, body in bodies.items():
            paste(area, self._raster(area, body, zoom))
        if picture is not None:
            area = self._area_of(picture)
            paste(area, self._resized(picture, round(area.width * zoom), round(area.height * zoom)))
        return canvas

    def _contents(
        self, moment: Moment, decision: StepDecision
    ) -> tuple[dict[Area, str], Image | None]:
        """Return the parts, and the game's picture unless one of them holds it under a sketch."""
        parts, overlay = self._parts(moment, decision), self._overlay
        if overlay.overlay != "none" and (sketch := sketch_of(moment, decision, overlay.node)):
            area = self._layout.game
            return {**parts, area: sketched_game(moment.png, sketch, area.width, area.height)}, None
        return parts, picture_with(self._tree, moment, decision, overlay)

    def _parts(self, moment: Moment, decision: StepDecision) -> dict[Area, str]:
        tree, layout = self._tree, self._layout
        splits = self._splitter(moment, decision)
        title = f"{cut(self._game, 40)} · {self._size} · mode {decision.policy.mode}"
        title += " · names are model-labelled" * self._is_model_labelled
        caption = tree.env.display.caption.format(step=moment.step, score=round(moment.score, 1))
        room, band = layout.tree, {}
        if what_if := what_if_words(tree, moment.step, decision, self._edits):
            band = {replace(room, height=_BAND_HEIGHT): _band(what_if, room.width)}
            taken = _BAND_HEIGHT + _BAND_GAP
            room = replace(room, y=room.y + taken, height=room.height - taken)
        forced = tuple(node for node, _ in decision.interventions.forced)
        return {
            _TITLE: _lines([title], 26, 'font-weight="bold"'),
            **band,
            room: self._drawn_tree(tuple(decision.path), forced, room),
            layout.score: _lines([caption], 22),
            layout.note: _note_lines(self._note(decision, splits), layout),
            _SENTENCE: _sentence(why(decision, self._names, splits)),
        }

    def _draw_tree(self, path: tuple[int, ...], forced: tuple[int, ...], room: Area) -> str:
        diagram = self._figure.layout_for(path)
        scale = min(room.width / diagram.width, room.height / diagram.height, 2)
        left, top = (room.width - scale * diagram.width), (room.height - scale * diagram.height)
        placed = f"translate({left / 2:.0f} {top / 2:.0f}) scale({scale:.3g})"
        return f'<g transform="{placed}">{diagram_of(diagram, path, forced)}</g>'

    def _note(self, decision: StepDecision, splits: Splits) -> list[str]:
        """Return the text under the game: a key to the map, or a question's arithmetic."""
        tree, node = self._tree, overlaid_node(decision, self._overlay)
        if node is None:
            return []
        inner = tree.shape.inner
        title = f"Question {node + 1}" if node < inner else f"Leaf {node - inner + 1}"
        lines = wrapped(
            title + (f": {self._names[node]}" if node in self._names else ""), NOTE_COLUMNS
        )
        if node in dict(decision.interventions.forced):
            lines.append("Its answer is forced, whatever it sees.")
        note = node_text_of(tree, self._captions).note(node, decision.seen, self._overlay)
        lines += (part for line in note for part in wrapped(line, NOTE_COLUMNS + 4, max_lines=3))
        return [*lines, *(self._shares(splits[node]) if node in splits else [])]

    def _shares(self, split: Split) -> list[str]:
        """Set out a split with its largest shares first. A line breaks only between shares."""
        spell = self._tree.env.action_space.spell
        what = "{} over {}".format(*map(spell, split.moves)) if split.moves else "For yes"
        shares = sorted(zip(self._part_labels, split.shares, strict=True), key=lambda s: -abs(s[1]))
        terms = [f"{label} {share:+z.2f}" for label, share in [*shares, ("usual", split.usual)]]
        glued = ", ".join(term.replace(" ", "\xa0") for term in terms)
        return wrapped(f"{what} {split.total:+z.2f}: {glued}", NOTE_COLUMNS, break_on_hyphens=False)

    def _area_of(self, picture: Image) -> Area:
        height, width = self._tree.env.display.aspect or picture.shape[:2]
        room = self._layout.game
        scale = min(room.width / width, room.height / height)
        return Area(room.x, room.y, round(scale * width), round(scale * height))

    def _resized(self, picture: Image, width: int, height: int) -> Image:
        interpolation = cv2.INTER_NEAREST if self._tree.env.display.is_pixel_art else cv2.INTER_AREA
        return np.asarray(cv2.resize(picture, (width, height), interpolation=interpolation))


def _raster(area: Area, body: str, zoom: float) -> Image:
    return decode_png(as_png(svg_document(area.width, area.height, body), zoom))


def _band(text: str, width: int) -> str:
    """A long list of changes is set in smaller type."""
    for size, most_lines in ((20, 2), (14, 3)):
        columns = int((width - 32) / (0.58 * size))
        if len(wrapped(text, columns)) <= most_lines:
            break
    lines = wrapped(text, columns, max_lines=most_lines)
    top = (_BAND_HEIGHT - 1.4 * size * len(lines)) / 2 - 1
    words = _lines(lines, size, 'fill="#fff"')
    plate = f'<rect width="{width}" height="{_BAND_HEIGHT}" rx="7" fill="{WHAT_IF}"/>'
    return f'{plate}<g transform="translate(16 {top:.0f})">{words}</g>'


def _sentence(text: str) -> str:
    """A long sentence is set in smaller type."""
    lines = wrapped(text, 124)
    return _lines(lines, 22) if len(lines) <= 3 else _lines(wrapped(text, 188, max_lines=5), 14)


def _note_lines(lines: list[str], layout: _Layout) -> str:
    """A long note is set in smaller type."""
    size = min(layout.note_size, int(layout.note.height / (1.4 * len(lines) + 0.2)))
    return _lines(lines, size, 'fill="#454c5e"')


def _lines(lines: list[str], size: int, style: str = "") -> str:
    style = f'{SANS_FONT} font-size="{size}" {style}'
    return "".join(
        svg_text(line, 0, size * (1.1 + 1.4 * row), style) for row, line in enumerate(lines)
    )
