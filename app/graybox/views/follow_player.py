"""Keeping the player in the middle of a view, so that a weight means a place relative to it."""

from collections.abc import Callable

import cv2
import numpy as np

from graybox.envs.atari.probing.player import PlayerTrack, solid_colour_mask
from graybox.spaces.arrays import Image
from graybox.views.screen_layout import Slide


class Follow(PlayerTrack, frozen=True, forbid_unknown_fields=True, tag_field="step", tag="follow"):
    """Slide the view so that the player stays in its middle.

    This step comes last, and slides by whole cells, so motion stays relative to the screen.
    """

    def start(self, playfield: tuple[int, int], cells: tuple[int, ...]) -> Callable[[Image], Slide]:
        """Return a function from each screen of one episode to the view's slide.

        While the player is hidden, the view stays where it was.
        """
        slide = (0, 0)
        (top, bottom), (height, width) = playfield, cells

        def slide_for(screen: Image) -> Slide:
            nonlocal slide
            region = screen[slice(*self.rows), slice(*self.columns)]
            found = (
                cv2.findNonZero(solid_colour_mask(region, self.colour))
                if region[1:, 1:].size
                else None
            )
            if found is not None:
                x, y = (found.reshape(-1, 2).sum(axis=0) // len(found)).tolist()
                row = (self.rows[0] + y - top) * height // (bottom - top)
                column = (self.columns[0] + x) * width // screen.shape[1]
                slide = ((row - height // 2) * self.down, (column - width // 2) * self.across)
            return slide

        return slide_for

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        return planes


def shift_planes(planes: Image, slide: Slide) -> Image:
    """Shift an array of (planes, height, width) by a slide. Beyond an edge, the edge repeats."""
    for axis, cells in enumerate(slide, start=1):
        if cells:
            planes = planes.take(np.arange(cells, cells + planes.shape[axis]), axis, mode="clip")
    return planes
