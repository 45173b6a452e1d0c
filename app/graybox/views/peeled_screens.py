"""Taking the things on a screen away one by one, and seeing each stage through a pixel view.

What a view loses when a thing goes is that thing's own. This holds for a cell that several things
share, for the trail in a plane of motion or history, and for a view that follows the player.
"""

from collections.abc import Sequence
from itertools import chain

import cv2
import numpy as np

from graybox.objects.colours import rgb_of
from graybox.objects.finder import Finder
from graybox.objects.locating import Box, locator_of, scene_of
from graybox.objects.patches import colour_codes
from graybox.spaces.arrays import Array, Image
from graybox.views.follow_player import Follow
from graybox.views.plane_views import PixelView
from graybox.views.view import View

Colour = tuple[int, int, int]
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def as_pixel_view(view: View) -> PixelView | None:
    """Return the view if it shows the pixels of an Atari screen, on which objects are found."""
    return view if isinstance(view, PixelView) and not view.source else None


def memory_of(view: View) -> int:
    """Count the earlier screens that an observation may depend on."""
    steps = view.steps if isinstance(view, PixelView) else ()
    return sum(step.memory for step in steps if not isinstance(step, Follow))


def scene_colours(finder: Finder, screen: Image) -> tuple[Colour, ...]:
    """Return the exact colours of a finder's scene, which keeps only their codes."""
    colours = np.unique(screen.reshape(-1, 3), axis=0)
    is_used = np.isin(colour_codes(colours[None])[0], scene_of(finder))
    return tuple((red, green, blue) for red, green, blue in colours[is_used].tolist())


class Peeler:
    """A peeler takes away each kind of object, then what else is unlike the scene, then the bar."""

    def __init__(self, finder: Finder, colours: Sequence[Colour]) -> None:
        self._finder, self._locator, self._codes = finder, locator_of(finder), scene_of(finder)
        self._rows = slice(*finder.playfield)
        codes, places = np.unique(self._codes, return_inverse=True)
        exact = {colour_codes(np.array([[rgb]], np.uint8)).item(): rgb for rgb in colours}
        palette = np.array([exact.get(code, rgb_of(code)) for code in codes.tolist()], np.uint8)
        self._scene = palette[places.reshape(self._codes.shape)]
        # Where boxes overlap, the smaller thing would be lost if it did not come out on top.
        areas = [kind.size[0] * kind.size[1] for kind in finder.kinds]
        self._largest_first = sorted(range(len(areas)), key=lambda kind: -areas[kind])

    @property
    def stages(self) -> int:
        return len(self._finder.kinds) + 3

    def peel(self, screen: Image) -> tuple[list[Image], list[list[Box]]]:
        """Return the screen at each stage, from whole to bare, and the boxes of each kind."""
        field = screen[self._rows]
        codes = colour_codes(field)
        boxes, is_unlike = self._locator.locate_in_codes(codes), codes != self._codes
        owners = self._owners(boxes) * is_unlike
        pixels = np.flatnonzero(owners)
        behind, kinds = self._behind(field, is_unlike, pixels), owners.take(pixels) - 1
        stages = [screen]
        for kind in range(len(boxes)):
            stages.append(stages[-1].copy())
            own = kinds == kind
            stages[-1][self._rows].reshape(-1, 3)[pixels[own]] = behind[own]
        for outside in (screen.copy(), np.zeros_like(screen)):
            outside[self._rows] = self._scene
            stages.append(outside)
        return stages, boxes

    def _owners(self, boxes: list[list[Box]]) -> Array:
        """Mark each box with its kind, from 1. A sprite's blended rim may lie just outside it."""
        owners, first = np.zeros(self._codes.shape, np.uint8), self._rows.start
        for kind in self._largest_first:
            for left, top, width, height in boxes[kind]:
                owners[top - first : top - first + height, left : left + width] = kind + 1
        return np.where(owners, owners, cv2.dilate(owners, _NEIGHBOURS))

    def _behind(self, field: Image, is_unlike: Array, pixels: Array) -> Image:
        """Guess the colours that the objects' pixels hide.

        That is the scene, unless the ground beside them has changed, as where bricks are gone.
        """
        behind: Image = self._scene.reshape(-1, 3)[pixels]
        if not len(pixels):
            return behind
        width = field.shape[1]
        starts = np.flatnonzero((np.diff(pixels, prepend=-2) > 1) | (pixels % width == 0))
        lengths = np.diff(starts, append=len(pixels))
        for beside in (pixels[starts] - 1, pixels[starts] + lengths):
            is_in_row = beside // width == pixels[starts] // width
            has_changed = np.repeat(is_in_row & is_unlike.take(beside, mode="clip"), lengths)
            behind[has_changed] = field.reshape(-1, 3)[np.repeat(beside, lengths)[has_changed]]
        return behind


class PeeledObserver:
    """A peeled observer takes screens in order, and sees each stage of them without any slide."""

    def __init__(self, view: PixelView, peeler: Peeler) -> None:
        still = PixelView(tuple(step for step in view.steps if not isinstance(step, Follow)))
        self._peeler, self._observers = peeler, [still.start() for _ in range(peeler.stages)]
        self._memory = memory_of(view)
        self._sightings: list[list[int]] = []

    def __call__(self, screen: Image) -> Array:
        """Return the observations, as (stages, planes, height, width)."""
        stages, boxes = self._peeler.peel(screen)
        seen = [kind for kind, own in enumerate(boxes) if own]
        self._sightings = [seen, *self._sightings[: self._memory]]
        return np.stack([see(stage) for see, stage in zip(self._observers, stages, strict=True)])

    @property
    def kinds_in_sight(self) -> frozenset[int]:
        """The kinds that are on any of the screens in the latest observation."""
        return frozenset(chain(*self._sightings))
