"""An observation space says what an environment shows at each step, before any view."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

from msgspec import Struct, structs

from graybox.errors import GrayboxError
from graybox.spaces.names import checked_names

MAX_FEATURES = 1_000
MAX_IMAGE_SIDE = 64
"""The longest side of a labelled image, in pixels."""


class Feature(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    unit: str = ""

    @staticmethod
    def parse(text: str) -> "Feature":
        """Read a name that may end in its unit, as `speed (m/s)` does."""
        name, bracket, unit = text.removesuffix(")").rpartition(" (")
        return Feature(name, unit) if bracket and text.endswith(")") else Feature(text)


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

    def holds(self, shape: tuple[int, ...]) -> bool:
        """Tell whether a frame of this shape can come from this space."""
        return shape == self.shape


class FeatureSpace(ObservationSpace, frozen=True):
    """In a feature space, a frame is a list of numbers, each with a name."""

    features: tuple[Feature, ...]
    kind: ClassVar[str] = "features"
    dtype: ClassVar[str] = "<f8"

    @staticmethod
    def numbered(count: int) -> "FeatureSpace":
        return FeatureSpace(tuple(Feature(f"x{number}") for number in range(count)))

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.features),)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    def describe(self) -> str:
        return f"{len(self.features)} numbers"

    def with_names(self, names: Sequence[str]) -> Self:
        plain = checked_names(names, len(self.features), "feature")
        return structs.replace(self, features=tuple(map(Feature.parse, plain)))


class ImageSpace(ObservationSpace, frozen=True):
    """In an image space, a frame is a picture of bytes.

    It is (height, width) if it is gray, and (height, width, channels) otherwise.
    """

    height: int
    width: int
    channels: int = 1
    tallest: int = 0
    """A frame may be taller than `height`, up to this many rows."""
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

    def holds(self, shape: tuple[int, ...]) -> bool:
        heights = range(self.height, max(self.height, self.tallest) + 1)
        return shape[1:] == self.shape[1:] and shape[0] in heights
