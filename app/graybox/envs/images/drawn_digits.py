"""Drawing digits where MNIST is not at hand."""

import cv2
import numpy as np

from graybox.envs.images.drawings import centred
from graybox.spaces.arrays import Array
from graybox.spaces.observations import ImageSpace

_CANVAS_SIDE = 112
_SLANTS = (0.0, 0.25, -0.1)


def drawn_digits(images: ImageSpace) -> tuple[Array, Array]:
    """Return images of digits drawn from pen strokes, and their labels.

    They serve to show a tree where MNIST is not at hand.
    """
    drawings = []
    for slant in _SLANTS:
        for strokes in _STROKES:
            canvas = np.zeros((_CANVAS_SIDE, _CANVAS_SIDE), np.uint8)
            for stroke in strokes:
                points = 8 * np.reshape(stroke, (-1, 2)) + [28, 16]
                points[:, 0] += (slant * (_CANVAS_SIDE / 2 - points[:, 1])).astype(int)
                cv2.polylines(canvas, [points.astype(np.int32)], False, 255, 10, cv2.LINE_AA)
            drawings.append(centred(canvas, images))
    return np.stack(drawings), np.tile(np.arange(len(_STROKES)), len(_SLANTS))


# Each digit is a list of strokes. A stroke is x, y, x, y, ... on a grid of 7 across and 10 down.
_STROKES = (
    [(4, 0, 2, 1, 0, 4, 0, 8, 2, 10, 4, 10, 6, 8, 7, 4, 6, 1, 4, 0)],
    [(3, 0, 3, 10)],
    [(0, 2, 2, 0, 4, 0, 6, 2, 5, 5, 3, 8, 0, 10, 4, 9, 8, 10)],
    [(1, 1, 4, 0, 6, 1, 5, 3, 3, 4, 6, 5, 7, 7, 6, 9, 3, 10, 0, 9)],
    [(1, 0, 0, 5, 3, 6, 7, 5), (6, 0, 6, 10)],
    [(7, 0, 2, 1, 1, 4, 4, 4, 6, 6, 6, 8, 3, 10, 0, 9)],
    [(5, 0, 2, 2, 0, 6, 1, 9, 3, 10, 6, 8, 6, 6, 4, 5, 1, 7)],
    [(0, 1, 3, 0, 7, 0, 5, 5, 3, 10)],
    [(3, 5, 1, 3, 1, 1, 4, 0, 6, 1, 5, 3, 1, 7, 1, 9, 3, 10, 5, 9, 5, 7, 3, 5)],
    [(6, 1, 4, 0, 1, 1, 0, 4, 2, 5, 5, 4, 6, 1, 5, 10)],
)
