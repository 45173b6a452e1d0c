"""The settings that say what a model sees of a game's picture."""

from typing import Annotated, Final, Literal

from msgspec import Meta

PixelViewName = Literal[
    "gray",
    "gray-motion",
    "gray-changes",
    "gray-history",
    "colour",
    "colour-motion",
    "colour-history",
    "shapes-motion",
    "gray-motion-follow",
    "gray-changes-follow",
    "colour-motion-follow",
    "colour-history-follow",
    "shapes-motion-follow",
    "thesis",
    "thesis-oracle",
    "nature",
]
OBJECTS: Final = "objects"
ViewName = Literal["objects", PixelViewName]
"""A tree can see objects too, while an oracle always sees pixels."""
ORACLE_VIEWS = {"default": "colour-history", "sb3": "nature", "thesis": "thesis-oracle"}
"""The name of the view that each training preset gives an oracle."""
ThresholdKind = Literal[
    "binary",
    "inverse",
    "truncated",
    "to-zero",
    "to-zero-inverse",
    "adaptive-mean",
    "adaptive-gaussian",
]
ThresholdName = Literal["none", ThresholdKind]

ThresholdSetting = Annotated[
    ThresholdName | None,
    Meta(
        description="The threshold to apply to the view. Only the thesis's views are binary "
        "by default."
    ),
]
ThresholdLevel = Annotated[
    Annotated[int, Meta(ge=0, le=255)] | None,
    Meta(description="The gray level of the threshold, if not the thesis's for that game."),
]
