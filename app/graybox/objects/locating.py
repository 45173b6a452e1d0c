"""Locating the objects of each kind on one screen."""

import zlib
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from graybox.objects.patches import colour_codes, patches
from graybox.spaces.arrays import Array

if TYPE_CHECKING:
    from graybox.objects.finder import Finder, Kind

SCREEN_WIDTH = 160

Box = tuple[int, int, int, int]
"""A box is (left, top, width, height), in pixels of the screen."""


def scene_of(finder: "Finder") -> Array:
    """Return the colour codes of the playfield without its objects, as (rows, columns)."""
    top, bottom = finder.playfield
    packed = zlib.decompressobj().decompress(finder.scene, 2 * 256 * SCREEN_WIDTH)
    return np.frombuffer(packed, "<u2").reshape(bottom - top, SCREEN_WIDTH)


class Locator:
    def __init__(self, finder: "Finder") -> None:
        self._finder, self._scene = finder, scene_of(finder)
        self._kinds_by_colour = np.zeros(2**16, np.min_scalar_type(2 ** len(finder.kinds) - 1))
        for number, kind in enumerate(finder.kinds):
            is_own = np.full(2**16, kind.other_colours is not None)
            is_own[list(kind.other_colours or ())], is_own[list(kind.colours)] = False, True
            self._kinds_by_colour[is_own] |= 1 << number
        self._look_alikes = [
            [n for n in range(number) if set(finder.kinds[n].colours) & set(kind.colours)]
            for number, kind in enumerate(finder.kinds)
        ]

    def locate(self, screen: Array, ignored: Collection[int] = ()) -> list[list[Box]]:
        """Return the boxes of each kind. Those of an `ignored` kind are not looked for."""
        top, bottom = self._finder.playfield
        return self.locate_in_codes(colour_codes(screen[top:bottom]), ignored)

    def locate_in_codes(self, codes: Array, ignored: Collection[int] = ()) -> list[list[Box]]:
        is_new = codes != self._scene
        kinds_by_pixel = np.zeros(codes.shape, self._kinds_by_colour.dtype)
        kinds_by_pixel[is_new] = self._kinds_by_colour.take(codes[is_new])
        found: list[list[Box]] = []
        for number, kind in enumerate(self._finder.kinds):
            boxes = [] if number in ignored else self._boxes(kinds_by_pixel, 1 << number, kind)
            for earlier in self._look_alikes[number]:
                # A patch that two kinds could claim belongs to the first.
                taken = set(found[earlier])
                boxes = [box for box in boxes if box not in taken]
                if earlier == 0:
                    boxes = [box for box in boxes if not any(_holds(t, box) for t in taken)]
            found.append(boxes)
        return found

    def with_look_alikes(self, kinds: Collection[int]) -> set[int]:
        """Add the kinds that must be looked for too, for these kinds to be found as usual."""
        needed = {0, *kinds}
        for number in reversed(range(len(self._look_alikes))):
            needed.update(self._look_alikes[number] * (number in needed))
        return needed

    def _boxes(self, kinds_by_pixel: Array, bit: int, kind: "Kind") -> list[Box]:
        (left, right), (first, end) = kind.columns, kind.rows
        top, bottom = self._finder.playfield
        mask = (kinds_by_pixel[first - top : end - top, left:right] & bit) != 0
        if kind.is_solid:
            mask = _without_thin_lines(mask)
        (narrowest, widest), (shortest, tallest) = kind.widths, kind.heights
        # An object that the playfield's edge cuts off may be of any smaller size.
        return [
            (x + left, y + first, width, height)
            for x, y, width, height in patches(mask.view(np.uint8))
            if width <= widest
            and height <= tallest
            and (width >= narrowest or x + left == 0 or x + left + width == SCREEN_WIDTH)
            and (height >= shortest or y + first == top or y + first + height == bottom)
        ]


@lru_cache(maxsize=16)
def locator_of(finder: "Finder") -> Locator:
    return Locator(finder)


def _holds(outer: Box, inner: Box) -> bool:
    """Tell whether the middle of one box lies within another."""
    left, top, width, height = outer
    x, y = inner[0] + inner[2] / 2, inner[1] + inner[3] / 2
    return left <= x <= left + width and top <= y <= top + height


def _without_thin_lines(mask: Array) -> Array:
    """Keep the pixels that lie in a block which is three pixels wide and two high."""
    pairs = mask[:-1] & mask[1:]
    corners = pairs[:, :-2] & pairs[:, 1:-1] & pairs[:, 2:]
    kept = np.zeros_like(mask)
    rows, columns = corners.shape
    for down in range(2):
        for across in range(3):
            kept[down : down + rows, across : across + columns] |= corners
    return kept
