"""An observation space says what an environment shows at each step, before any view."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from msgspec import Struct, structs

from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.spaces.features import Feature as Feature
from graybox.spaces.names import checked_names
from graybox.spaces.parts import Part, flatten
from graybox.spaces.quantities import Quantity
from graybox.spaces.state_bounds import FLAG, OneHot, StateBounds, ValueRange

MAX_FEATURES = 1_000
"""The most features of one frame that a tree reads. Each category counts as one."""
MAX_FRAME = 32_768
"""The most numbers in a frame, which one-hot codes and small pictures make longer."""
MAX_IMAGE_SIDE = 64
"""The longest side of a labelled image, in pixels."""


class ObservationSpace(Struct, frozen=True, tag_field="space"):
    kind: ClassVar[str]
    """The word by which a fitter says that it accepts this kind of space."""
    dtype: ClassVar[str]
    """The type of a frame's numbers, as a dataset stores them."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of one frame."""

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """The names of a frame's numbers, if they have names."""

    @abstractmethod
    def describe(self) -> str:
        """Say in a few words what a frame holds, for a message."""

    @abstractmethod
    def with_names(self, names: Sequence[str]) -> Self:
        """Return the same space under the names that a user gave."""

    @abstractmethod
    def frame_of(self, observation: Any) -> Array:
        """Return the frame for the environment's own observation, or a batch for a batch.

        Raise LookupError, TypeError or ValueError if it is not from this space.
        """

    def is_batch_of_own(self, numbers: Array) -> bool:
        """Tell a batch of discrete observations from a one-hot frame of the same length."""
        return False

    def stored_fields(self) -> dict[str, Any]:
        """Return what a record holds of it."""
        return {}

    def holds(self, shape: tuple[int, ...]) -> bool:
        """Tell whether a frame of this shape can come from this space."""
        return shape == self.shape


class FeatureSpace(ObservationSpace, frozen=True):
    """In a feature space, a frame is a list of numbers, each with a name."""

    features: tuple[Feature, ...]
    parts: tuple[Part, ...] = ()
    """The parts of the environment's own observation, unless that is the frame itself."""
    quantities: tuple[Quantity, ...] = ()
    """What a tree reads from a frame, unless that is its features as they are."""
    kind: ClassVar[str] = "features"
    dtype: ClassVar[str] = "<f8"

    @staticmethod
    def numbered(count: int) -> "FeatureSpace":
        return FeatureSpace(tuple(Feature(f"x{number}") for number in range(count)))

    @staticmethod
    def of(size: int, parts: tuple[Part, ...], quantities: Sequence[Quantity]) -> "FeatureSpace":
        """Return the space of frames of `size` numbers, from which these quantities are read."""
        needs_decoding = len(quantities) != size or any(
            own.width or own.labels or own.patch or own.at != at
            for at, own in enumerate(quantities)
        )
        if needs_decoding:
            return FeatureSpace(FeatureSpace.numbered(size).features, parts, tuple(quantities))
        return FeatureSpace(tuple(own.features()[0] for own in quantities), parts)

    @property
    def readable_count(self) -> int:
        """The number of features that a tree reads from one frame."""
        return sum(len(own.features()) for own in self.quantities) or len(self.features)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.features),)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.quantities or self.features)

    def describe(self) -> str:
        return f"{len(self.features)} numbers"

    def with_names(self, names: Sequence[str]) -> Self:
        """Take a name for each quantity, or for each number of the frame.

        A matrix also takes the names of its rows, followed by those of its columns.
        """
        size, quantities = len(self.features), self.quantities
        matrix = self.parts[0].shape if len(self.parts) == 1 else ()
        if len(matrix) == 2 and len(names) == sum(matrix) != len(self.names):
            names = [
                f"{row} {column}" for row in names[: matrix[0]] for column in names[matrix[0] :]
            ]
        if len(names) == size != len(quantities):
            # Whole numbers may be given categories, which are then decoded like any others.
            plain = zip(self.features, checked_names(names, size, "feature"), strict=True)
            quantities = tuple(
                Quantity("", at, whole=True).renamed(text)
                if own.whole
                else Quantity(Feature.parse(text).name, at, unit=Feature.parse(text).unit)
                for at, (own, text) in enumerate(plain)
            )
        else:
            texts = checked_names(names, len(self.names), "feature")
            quantities = tuple(map(Quantity.renamed, quantities, texts))
        named = self.of(size, self.parts, quantities)
        return structs.replace(self, features=named.features, quantities=named.quantities)

    def frame_bounds(self, declared: Sequence[tuple[float, float]]) -> StateBounds:
        """Return what a frame can hold, given the bounds that an environment declares, if any."""
        ends = declared or [(-np.inf, np.inf)] * len(self.features)
        spans = [
            ValueRange.declared(low, high, whole=bool(own.whole))
            for own, (low, high) in zip(self.features, ends, strict=True)
        ]
        one_hots, at = [], 0
        for part in self.parts:
            for count in part.counts:
                one_hots.append(OneHot(tuple(range(at, at + count))))
                spans[at : at + count] = [FLAG] * count
                at += count
            at += 0 if part.counts else part.size
        return StateBounds(tuple(spans), tuple(one_hots))

    def is_batch_of_own(self, numbers: Array) -> bool:
        is_discrete = [(part.path, part.shape) for part in self.parts if part.counts] == [((), ())]
        is_one_hot = np.count_nonzero(numbers) == 1 and numbers.max() == 1
        is_list = numbers.dtype.kind in "iu" and numbers.shape == self.shape
        return is_discrete and is_list and not is_one_hot

    def stored_fields(self) -> dict[str, Any]:
        # A frame that is decoded has only numbered features, which its parts are enough to count.
        features = () if self.parts and self.quantities else self.features
        fields = {"features": features, "parts": self.parts, "quantities": self.quantities}
        return {name: value for name, value in fields.items() if value}

    def frame_of(self, observation: Any) -> Array:
        is_flat = isinstance(observation, np.ndarray) and observation.shape == self.shape
        if is_flat and not self.is_batch_of_own(observation):
            return np.array(observation, np.float64)
        if self.has_words:
            observation = self._with_codes(observation)
        return flatten(self.parts or (Part((), self.shape),), observation)

    @property
    def has_words(self) -> bool:
        """Whether a list of its numbers may hold a category as its word, as a log's row does."""
        return not self.parts and any(own.labels for own in self.quantities)

    def _with_codes(self, observation: Any) -> Array:
        cells = np.array(observation, object, order="C")
        for row in cells.reshape(-1, *self.shape) if cells.shape[-1:] == self.shape else ():
            for own in self.quantities:
                row[own.at] = own.code_of(row[own.at]) if own.labels else row[own.at]
        return cells


class ImageSpace(ObservationSpace, frozen=True):
    """In an image space, a frame is a picture of bytes.

    It is (height, width) if it is gray, and (height, width, channels) otherwise.
    """

    height: int
    width: int
    channels: int = 1
    tallest: int = 0
    """A frame may be taller than `height`, up to this many rows."""
    channels_first: bool = False
    """Whether the environment's own observation has its channels first, unlike a frame."""
    kind: ClassVar[str] = "pixels"
    dtype: ClassVar[str] = "u1"

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.height, self.width, self.channels)[: 2 if self.channels == 1 else 3]

    @property
    def names(self) -> tuple[str, ...]:
        return ()

    def describe(self) -> str:
        return "pixels"

    def with_names(self, names: Sequence[str]) -> Self:
        raise GrayboxError("These are pixels, which have no names. Leave the feature names out.")

    def frame_of(self, observation: Any) -> Array:
        given = frame = np.asarray(observation)
        if self.channels_first:
            frame = np.moveaxis(frame, -3, -1)
        if frame.shape[-3:] == (*self.shape, 1):
            frame = frame[..., 0]
        if frame.ndim < len(self.shape) or not self.holds(frame.shape[-len(self.shape) :]):
            raise ValueError(f"the picture has the shape {given.shape}, not {self.shape}")
        return np.array(frame, np.uint8, order="C")

    def holds(self, shape: tuple[int, ...]) -> bool:
        heights = range(self.height, max(self.height, self.tallest) + 1)
        return shape[1:] == self.shape[1:] and shape[0] in heights
