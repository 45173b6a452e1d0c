"""The things that a frame tells, as people think of them: numbers and categories."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Annotated

import numpy as np
from msgspec import UNSET, Meta, Struct, structs

from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.spaces.features import Feature
from graybox.spaces.names import EMPTY, MISSING_WORDS, category_key, split_labels
from graybox.spaces.parts import Part

MAX_CATEGORIES = 256
"""A discrete entry with more values than this is read as a whole number only."""
LARGEST_PLAIN_PART = 1_000
"""A part with more numbers than this is a picture, of which a tree reads coarse patches."""
_PATCHES_A_SIDE = 8

_Place = Annotated[int, Meta(ge=0, le=2**20)]


class Quantity(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A quantity is read from a frame, and shown as a number, as categories, or as both."""

    name: str
    at: _Place
    """Its place in the frame."""
    width: _Place = 0
    """The length of its one-hot code, or 0 if the frame holds its value."""
    start: int = 0
    """The value of its first category."""
    divisor: Annotated[int, Meta(ge=1)] = 1
    modulus: _Place = 0
    """With `divisor`, this takes one digit out of a code that packs several, as Taxi's does."""
    patch: tuple[_Place, ...] = ()
    """The places, counted from `at`, whose mean it is."""
    unit: str = ""
    whole: bool = False
    labels: tuple[str, ...] = ()
    """The names of its categories."""
    ordered: bool = True
    """Whether it makes sense to ask if it is above a number."""
    values: tuple[int | float, ...] = ()
    """The number of each category, unless those count up from `start`."""

    def __post_init__(self) -> None:
        if len(self.values) not in (0, len(self.labels)):
            raise ValueError("each category needs one number")

    @property
    def codes(self) -> Sequence[float]:
        """The number by which a frame holds each category."""
        return self.values or range(self.start, self.start + len(self.labels))

    @property
    def codes_by_word(self) -> dict[str, float]:
        """The same by `category_key`. A cell with nothing in it is the category `empty`."""
        codes = dict(zip(map(category_key, self.labels), self.codes, strict=True))
        return dict.fromkeys(MISSING_WORDS, codes[EMPTY]) | codes if EMPTY in codes else codes

    @property
    def end(self) -> int:
        """The place in the frame just after the last one that it reads."""
        return self.at + max(self.width, max(self.patch, default=0) + 1)

    def terms(self) -> tuple[Array, Array, int]:
        """Return its value as a sum: places in the frame, their weights, and a constant."""
        if self.patch:
            return self.at + np.array(self.patch), np.full(len(self.patch), 1 / len(self.patch)), 0
        if not self.width:
            return np.array([self.at]), np.ones(1), 0
        codes = np.arange(self.width)
        # The frames before a game began are all zeros, which gives none of the categories.
        digits = codes // self.divisor % (self.modulus or self.width)
        return self.at + codes, digits + 1.0, self.start - 1

    def features(self) -> tuple[Feature, ...]:
        """Return its number, if it is ordered, and then a flag for each category."""
        number = Feature(self.name, self.unit, self.whole or UNSET)
        flags = (
            Feature(f"{self.name} is {label}", whole=True, group=self.name, label=label)
            for label in self.labels
        )
        return (number,) * self.ordered + tuple(flags)

    def code_of(self, value: object) -> object:
        """Return the number of the category that a word names. A number stays as it is."""
        if not (value is None or isinstance(value, str) or value != value):
            return value
        if (word := category_key(str(value or ""))) not in self.codes_by_word:
            raise ValueError(f"{self.name} is {value!r}, and not one of {', '.join(self.labels)}")
        return self.codes_by_word[word]

    def renamed(self, text: str) -> "Quantity":
        """Take a name such as `speed (m/s)`, or one with categories: `weather=sun/rain`."""
        name, labels = split_labels(text)
        feature = Feature.parse(name)
        named = structs.replace(self, name=feature.name, unit=feature.unit)
        if not labels:
            return named
        count = len(self.labels) or self.modulus or self.width
        if not self.whole or count not in (0, len(labels)):
            has = f"{count} values" if self.whole else "no categories, as it is no whole number"
            raise GrayboxError(
                f"{text!r} names {len(labels)} categories, but that feature has {has}. "
                "Name each of them, or none."
            )
        return structs.replace(named, labels=labels, ordered=False)


def quantities_of(parts: Sequence[Part]) -> tuple[Quantity, ...]:
    """Name every entry of an observation by its keys and its place."""
    quantities: list[Quantity] = []
    at = 0
    for part in parts:
        quantities += _patches(part, at) if _is_picture(part) else _entries(part, at)
        at += part.size
    return tuple(quantities)


def _entries(part: Part, at: int) -> Iterator[Quantity]:
    for entry, name in enumerate(_entry_names(part)):
        if not part.counts:
            yield Quantity(name, at + entry, whole=part.whole)
            continue
        start, count = part.starts[entry], part.counts[entry]
        # Only the user knows whether the order of the values means anything, so a tree gets both.
        values = range(start, start + count) if count <= MAX_CATEGORIES else ()
        labels = tuple(map(str, values))
        yield Quantity(name, at, count, start, whole=True, labels=labels, ordered=count > 2)
        at += count


def _entry_names(part: Part) -> list[str]:
    key = _key_of(part)
    if prod(part.shape) == 1:
        return [key or ("state" if part.counts else "x0")]
    if len(part.shape) == 1:
        return [f"{key} {entry}" if key else f"x{entry}" for entry in range(part.shape[0])]
    axes = ("row", "column", "layer", *["entry"] * len(part.shape))
    return [
        " ".join([key, *(f"{axis} {at}" for axis, at in zip(axes, place, strict=False))]).strip()
        for place in np.ndindex(part.shape)
    ]


def _key_of(part: Part) -> str:
    return " ".join(key if isinstance(key, str) else f"x{key}" for key in part.path)


def _is_picture(part: Part) -> bool:
    return part.size > LARGEST_PLAIN_PART and len(part.shape) in (2, 3) and not part.counts


def _patches(part: Part, at: int) -> Iterator[Quantity]:
    places = np.atleast_3d(np.arange(part.size).reshape(part.shape))
    if places.shape[0] < min(places.shape[1:]):
        places = np.moveaxis(places, 0, -1)
    for row, layer in product(range(_PATCHES_A_SIDE), range(places.shape[2])):
        band = np.array_split(places[..., layer], _PATCHES_A_SIDE)[row]
        for column, patch in enumerate(np.array_split(band, _PATCHES_A_SIDE, axis=1)):
            name = f"{_key_of(part)} patch row {row} column {column}".strip()
            name += f" layer {layer}" * (places.shape[2] > 1)
            if patch.size:
                yield Quantity(name, at, patch=tuple(patch.ravel().tolist()))
