"""Learning the scene: what stays when the objects are gone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from graybox.spaces.arrays import Array

LARGEST_SPRITE = (40, 48)
"""The greatest width and height of an object."""
_GROUND_AREA, _GROUND_SCREENS = 0.12, 0.02
_SOMETIMES = 0.03
_SCENE_SCREENS = 140
MIN_TELLING_AREA = 20
"""A shape that is smaller than this, or a plain block, could be anything."""
_MIN_SCATTERED = 3
_STEADY = 0.9
_NEARBY = np.ones((9, 9), np.uint8)

_Patch = tuple[tuple[slice, slice], Array, int]
"""A patch is an area of the playfield, its mask within that area, and the colour behind it."""


@dataclass(frozen=True)
class Scene:
    usual: Array
    """The commonest colour code of each pixel of the playfield."""
    cleared: Array
    """The same without the small things that are sometimes gone, which may be objects at rest."""
    ground: set[int]
    """The colours that at times fill much of the playfield."""
    is_steady: bool
    """Whether the ground stays as it is, so that one of its colours on another is a sprite."""

    def sprite_masks(self, codes: Array) -> Iterator[Array]:
        """Yield masks of what is new on a screen. A hole shows the ground, and so is not new."""
        is_ground = np.zeros(2**16, bool)
        is_ground[list(self.ground)] = True
        is_changed, shows_ground = codes != self.cleared, is_ground.take(codes)
        plain = is_changed & ((codes == self.usual) | ~shows_ground)
        yield plain
        if self.is_steady:
            # What lies next to a plain sprite is a part of it, as a car's black tyres are.
            is_apart = cv2.dilate(plain.view(np.uint8), _NEARBY) == 0
            yield is_changed & shows_ground & is_ground.take(self.usual) & is_apart

    def without_trace(self, colours: list[int], visited: Array) -> "Scene | None":
        """Erase what a sprite has left in the scene by keeping to a few places, if anything."""
        usual, cleared = self.usual.copy(), self.cleared.copy()
        for around, own, behind in _small_patches(np.isin(cleared, colours), self.cleared):
            if own.sum() >= MIN_TELLING_AREA and visited[around].any():
                usual[around][own] = cleared[around][own] = behind
        is_changed = (cleared != self.cleared).any()
        return replace(self, usual=usual, cleared=cleared) if is_changed else None


def learn_scene(screens: list[Array]) -> Scene:
    stack = np.stack(screens[:: max(1, len(screens) // _SCENE_SCREENS)])
    colours = np.flatnonzero(np.bincount(stack.ravel())).astype(np.uint16)
    usual: Array = colours[np.argmax([(stack == c).sum(axis=0) for c in colours], axis=0)]
    cleared, background = usual.copy(), np.bincount(usual.ravel()).argmax()
    for colour in set(np.unique(usual).tolist()) - {background}:
        for around, own, behind in _resting_objects(usual, colour, stack):
            cleared[around][own] = behind
    ground = _ground_colours(screens)
    kept = (stack == usual)[:, np.isin(usual, list(ground))]
    is_steady = len(ground) > 1 and kept.size > 0 and np.median(kept.mean(axis=1)) >= _STEADY
    return Scene(usual, cleared, ground, bool(is_steady))


def _ground_colours(screens: list[Array]) -> set[int]:
    wide = Counter[int]()
    for screen in screens:
        colours, counts = np.unique(screen[::2, ::4], return_counts=True)
        wide.update(colours[counts >= _GROUND_AREA * counts.sum()].tolist())
    return {colour for colour, count in wide.items() if count >= _GROUND_SCREENS * len(screens)}


def _small_patches(mask: Array, codes: Array) -> Iterator[_Patch]:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    for label in range(1, count):
        left, top, width, height, _ = stats[label].tolist()
        if width <= LARGEST_SPRITE[0] and height <= LARGEST_SPRITE[1]:
            around = np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
            own = labels[around] == label
            yield around, own, int(np.bincount(codes[around][~own]).argmax())


def _resting_objects(usual: Array, colour: int, stack: Array) -> Iterator[_Patch]:
    """Yield the small patches of one colour that are sometimes gone, and all that look the same.

    Also yield a figure that stands at several heights, as prizes do which random play never wins.
    """
    small, vanishing, heights = [], set(), defaultdict(set)
    for around, own, behind in _small_patches(usual == colour, usual):
        left, top, width, height = cv2.boundingRect(own.view(np.uint8))
        shape = (width, own[top : top + height, left : left + width].tobytes())
        small.append((shape, (around, own, behind)))
        if (stack[:, *around][:, own] == behind).all(axis=1).mean() >= _SOMETIMES:
            vanishing.add(shape)
        if MIN_TELLING_AREA <= own.sum() < width * height and min(width, height) > 4:
            heights[shape].add(around[0].start + top)
    scattered = {shape for shape, tops in heights.items() if len(tops) >= _MIN_SCATTERED}
    return (patch for shape, patch in small if shape in vanishing or shape in scattered)
