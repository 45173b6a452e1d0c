"""What is stored with a model to say what it plays."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

Array = NDArray[Any]
"""Pixels as bytes, features as doubles, or actions of either kind."""
Image = NDArray[np.uint8]
Action = int | Array
"""An index, or one number for each continuous control."""

MAX_FEATURES = 1_000
MAX_ACTIONS = 256
MAX_IMAGE_SIDE = 64


class PlayRules(Struct, frozen=True, forbid_unknown_fields=True):
    """How an agent's decisions reach the game, beyond what the environment id fixes."""

    frame_skip: Annotated[int, Meta(ge=1, le=100)] = 1
    """Environment steps per decision. Ids that skip frames themselves need only 1."""
    max_noops: Annotated[int, Meta(ge=0, le=1000)] = 0
    """Each game starts with up to this many idle frames, so that not all games are the same."""
    auto_fire: bool = False
    """Press FIRE at the start and after a lost life, for games that wait for it."""


class Feature(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    unit: str = ""


class Images(Struct, frozen=True, forbid_unknown_fields=True):
    """Gray images with labels, which stand in for a game. The classes are its actions."""

    height: Annotated[int, Meta(ge=1, le=MAX_IMAGE_SIDE)]
    width: Annotated[int, Meta(ge=1, le=MAX_IMAGE_SIDE)]
    dataset: str
    """Their content id."""


class EnvSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """An environment, the rules it is played by, and the names of what goes in and out."""

    id: str | None
    """None for logged play and for images, which have spaces and names but nothing to step."""
    rules: PlayRules
    actions: tuple[str, ...]
    """The name of each discrete action, or of each continuous control."""
    bounds: tuple[tuple[float, float], ...] = ()
    """The lowest and highest value of each continuous control."""
    features: tuple[Feature, ...] = ()
    """None where it shows pixels."""
    kwargs: dict[str, Any] = {}
    builder: str | None = None
    """`module:function`, for an environment that a user's function builds."""
    modules: tuple[str, ...] = ()
    """What the user imported to get it. A hint for messages: a file never causes an import."""
    images: Images | None = None

    def check(self) -> None:
        """For one that is stored. While it is being described, it has no actions yet."""
        if (
            not 0 < len(self.actions) <= MAX_ACTIONS
            or len(self.features) > MAX_FEATURES
            or len(self.bounds) not in (0, len(self.actions) * bool(self.features))
            or (self.images and self.features)
            or (self.is_atari and self.id is None)
        ):
            raise ValueError("the parts of this environment do not fit together")

    @property
    def has_pixels(self) -> bool:
        return not self.features

    @property
    def is_atari(self) -> bool:
        return self.has_pixels and not self.images

    @property
    def is_continuous(self) -> bool:
        return bool(self.bounds)

    @property
    def limits(self) -> Array:
        """(2, controls): the lowest values, then the highest."""
        return np.array(self.bounds).T
