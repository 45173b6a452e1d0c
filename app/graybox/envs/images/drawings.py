"""A drawing is prepared as the images were that a model has learned from."""

import cv2
import numpy as np

from graybox.spaces.arrays import Array, Image
from graybox.spaces.observations import ImageSpace

_BOX_SHARE = 20 / 28
_SPECK_SHARE = 1 / 8
"""Ink that spans less of the pad is a mere touch of the pen, which would grow into a blot."""
_SAMPLE, _OFF_CENTRE = 200, 0.75
"""A set is centred if none of its first images has its mass this many pixels off the middle."""


def prepared(drawing: Image, examples: Array) -> Image:
    """Return a drawing in the manner of a set's images, which are (images, height, width).

    Unless they are centred as MNIST's are, a shape's place and size may be what tells its class.
    """
    height, width = examples.shape[1:]
    if not _are_centred(examples[:_SAMPLE]):
        return np.asarray(cv2.resize(drawing, (width, height), interpolation=cv2.INTER_AREA))
    if max(cv2.boundingRect(drawing)[2:]) < _SPECK_SHARE * len(drawing):
        return np.zeros((height, width), np.uint8)
    return centred(drawing, ImageSpace(height, width))


def centred(drawing: Image, images: ImageSpace) -> Image:
    """Fit a drawing into a box with a margin, and centre it on its mass, as MNIST does."""
    left, top, width, height = cv2.boundingRect(drawing)
    scale = _BOX_SHARE * min(images.width / width, images.height / height)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    ink = drawing[top : top + height, left : left + width]
    small = cv2.resize(ink.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    down, across = np.rint(np.array([images.height, images.width]) / 2 - _centre_of_mass(small))
    shift = np.array([[1, 0, across], [0, 1, down]], np.float32)
    moved = cv2.warpAffine(small, shift, (images.width, images.height))
    return np.rint(moved).clip(0, 255).astype(np.uint8)


def _centre_of_mass(image: Array) -> Array:
    """Return its row and its column. `cv2.moments` would take two columns for a polygon."""
    return np.asarray((np.indices(image.shape) * image).sum(axis=(1, 2)) / image.sum())


def _are_centred(images: Array) -> bool:
    middle = np.array(images.shape[1:]) / 2
    offsets = (abs(_centre_of_mass(image) - middle).max() for image in images if image.any())
    return all(offset <= _OFF_CENTRE for offset in offsets)
