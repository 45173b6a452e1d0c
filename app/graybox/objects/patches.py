"""The two steps of finding objects that need OpenCV to be fast.

An exported tree has twins of them in plain NumPy.
"""

from functools import lru_cache

import cv2
import numpy as np

from graybox.spaces.arrays import Array

_NEIGHBOURS = np.ones((3, 3), np.uint8)


def colour_codes(screen: Array) -> Array:
    """Turn (height, width, RGB) into (height, width) codes of 16 bits."""
    return cv2.cvtColor(screen, cv2.COLOR_RGB2BGR565).view(np.uint16)[..., 0]


def patches(mask: Array) -> list[tuple[int, int, int, int]]:
    """Return the sorted boxes of a mask's patches, each as (left, top, width, height).

    Pixels belong to one patch if at most two pixels lie between them. A patch inside another
    patch's outline counts too.
    """
    left, top, width, height = cv2.boundingRect(mask)
    if not width:
        return []
    boxes = _patches_in(mask[top : top + height, left : left + width].tobytes(), width)
    return [(left + x, top + y, w, h) for x, y, w, h in boxes]


@lru_cache(maxsize=256)
def _patches_in(pixels: bytes, width: int) -> list[tuple[int, int, int, int]]:
    """A sprite takes few shapes, and a crowd seldom changes, so the results are kept."""
    crop = np.frombuffer(pixels, np.uint8).reshape(-1, width)
    grown = cv2.dilate(cv2.copyMakeBorder(crop, 1, 1, 1, 1, cv2.BORDER_CONSTANT), _NEIGHBOURS)
    outlines, links = cv2.findContours(grown, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    # An outline that has a parent is that of a hole.
    pairs = zip(outlines, links[0, :, 3].tolist(), strict=True)
    boxes = [cv2.boundingRect(outline) for outline, parent in pairs if parent < 0]
    return sorted([(x, y, w - 2, h - 2) for x, y, w, h in boxes])
