"""Rounding a tree's numbers, so that its printed rules are short and exact."""

import numpy as np

from graybox.spaces.arrays import Array


def significant(numbers: Array, digits: int) -> Array:
    return np.array([float(f"{n:.{digits}g}") for n in numbers.ravel()]).reshape(numbers.shape)


def to_nearest(numbers: Array, size: Array) -> Array:
    """Round to a power of ten that lies between 1/2000 and 1/200 of `size`."""
    places = np.broadcast_to(np.ceil(2.3 - np.log10(size)).astype(int), numbers.shape)
    rounded = map(round, numbers.ravel().tolist(), places.ravel().tolist())
    return np.array(list(rounded), np.float64).reshape(numbers.shape)
