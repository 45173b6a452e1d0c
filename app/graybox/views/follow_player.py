"""Keeping the player in the middle of a view, so that a weight means a place relative to it."""

from collections.abc import Callable
from typing import Annotated, cast

import cv2
import numpy as np
from msgspec import Meta, Struct

from graybox.envs.spec import Image

Byte = Annotated[int, Meta(ge=0, le=255)]
Colour = tuple[Byte, Byte, Byte]
Span = tuple[Byte, Byte]
Slide = tuple[int, int]
"""How many cells down and across the middle of a view lies from that of the playfield."""


class Follow(Struct, frozen=True, forbid_unknown_fields=True, tag_field="step", tag="follow"):
    """The player is the middle of the screen's pixels of `colour` within `rows` and `columns`.

    It comes last in a view, and slides it by whole cells, so motion stays relative to the screen.
    """

    colour: Colour
    rows: Span
    columns: Span
    down: bool
    across: bool

    def start(self, playfield: tuple[int, int], cells: tuple[int, ...]) -> Callable[[Image], Slide]:
        """For one episode's screens. While the player is hidden, the view stays where it was."""
        slide = (0, 0)
        (top, bottom), (height, width) = playfield, cells

        def slide_for(screen: Image) -> Slide:
            nonlocal slide
            region = screen[slice(*self.rows), slice(*self.columns)]
            found = cv2.findNonZero(solid(region, self.colour)) if region[1:, 1:].size else None
            if found is not None:
                x, y = (found.reshape(-1, 2).sum(axis=0) // len(found)).tolist()
                row = (self.rows[0] + y - top) * height // (bottom - top)
                column = (self.columns[0] + x) * width // screen.shape[1]
                slide = ((row - height // 2) * self.down, (column - width // 2) * self.across)
            return slide

        return slide_for

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        return planes


def solid(screen: Image, colour: Colour) -> Image:
    """Non-zero where a square of four pixels has that colour. Thin lines are no player."""
    matches = cast(Image, cv2.inRange(screen, np.array(colour), np.array(colour)))
    pairs = matches[:-1] & matches[1:]
    return pairs[:, :-1] & pairs[:, 1:]


def slid(planes: Image, slide: Slide) -> Image:
    """Of (planes, height, width). Beyond an edge, the edge repeats."""
    for axis, cells in enumerate(slide, start=1):
        if cells:
            planes = planes.take(np.arange(cells, cells + planes.shape[axis]), axis, mode="clip")
    return planes
