"""The settings that shape a tree on named features. `explain` and every fitter take them."""

from typing import Annotated, Protocol

from msgspec import Meta

from graybox.errors import GrayboxError
from graybox.prose import listed

_NAMES = ("features", "ignore", "max_terms", "digits", "require")

AllowedFeatures = Annotated[
    tuple[str, ...],
    Meta(
        description="The only features that the tree may ask about, with commas between. "
        "Of a log's file, these are the columns to store."
    ),
]
IgnoredFeatures = Annotated[
    tuple[str, ...],
    Meta(description="Features that the tree may not ask about, with commas between."),
]
MaxTerms = Annotated[
    Annotated[int, Meta(ge=1, le=1000)] | None,
    Meta(description="The most features in one question or formula. 1 gives plain thresholds."),
]
Digits = Annotated[
    Annotated[int, Meta(ge=1, le=15)] | None,
    Meta(description="The most significant digits that each of the tree's numbers may have."),
]
Requirements = Annotated[
    tuple[str, ...],
    Meta(
        description='A rule that the tree must provably keep, such as "never Charge when '
        'soc > 90". There may be several.'
    ),
]


class ShapeSettings(Protocol):
    @property
    def features(self) -> tuple[str, ...]: ...
    @property
    def ignore(self) -> tuple[str, ...]: ...
    @property
    def max_terms(self) -> int | None: ...
    @property
    def digits(self) -> int | None: ...
    @property
    def require(self) -> tuple[str, ...]: ...


def shaping_flags(settings: ShapeSettings) -> list[str]:
    """Return the flags of those of these settings that were given."""
    return [f"--{name.replace('_', '-')}" for name in _NAMES if getattr(settings, name)]


def check_unshaped(settings: ShapeSettings, *, has_objects: bool) -> None:
    """Refuse the settings that shape a tree on named features, for a tree on pixels."""
    if given := shaping_flags(settings):
        raise GrayboxError(
            f"Only a tree on named features takes {listed(given)}, and this one sees pixels. "
            + ("Use --view objects, or do without." if has_objects else "Do without.")
        )
