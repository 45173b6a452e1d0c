"""The flat form in which files store an environment. It is that of file format 1."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType

from graybox.spaces.actions import Bounds
from graybox.spaces.multi_actions import Choice
from graybox.spaces.observations import MAX_IMAGE_SIDE, Feature
from graybox.spaces.parts import Part
from graybox.spaces.quantities import Quantity

_Side = Annotated[int, Meta(ge=1, le=4096)]


class PlayRules(Struct, frozen=True, forbid_unknown_fields=True):
    """Play rules say how an agent's decisions reach the game, beyond what its id fixes."""

    frame_skip: Annotated[int, Meta(ge=1, le=100)] = 1
    """The number of environment steps per decision. Ids that skip frames need only 1."""
    max_noops: Annotated[int, Meta(ge=0, le=1000)] = 0
    """Each game starts with up to this many idle frames, so that not all games are the same."""
    auto_fire: bool = False
    """Whether to press FIRE at the start and after a lost life, for games that wait for it."""
    pools_steps: bool | UnsetType = UNSET
    """Whether a decision shows the brighter of its last two steps, and not of its last two frames.

    Stable-Baselines3's `AtariWrapper` does so. The idle start then counts in steps too.
    """


class ImagesRecord(Struct, frozen=True, forbid_unknown_fields=True):
    height: Annotated[int, Meta(ge=1, le=MAX_IMAGE_SIDE)]
    width: Annotated[int, Meta(ge=1, le=MAX_IMAGE_SIDE)]
    dataset: str


class PictureRecord(Struct, frozen=True, forbid_unknown_fields=True):
    height: _Side
    width: _Side
    channels: _Side
    channels_first: bool


class WrapperRecord(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    """The name of its class, after that of its package or module."""
    options: dict[str, Any] = {}


class EnvRecord(Struct, frozen=True, forbid_unknown_fields=True):
    """A record is the stored form of an environment.

    Content ids and the keys of a study's steps hash its JSON, so its fields must keep their order.
    For the same reason, a field that an environment does not need is left unset.
    """

    id: str | None
    rules: PlayRules
    actions: tuple[str, ...]
    bounds: Bounds = ()
    features: tuple[Feature, ...] = ()
    kwargs: dict[str, Any] = {}
    builder: str | None = None
    modules: tuple[str, ...] = ()
    images: ImagesRecord | None = None
    wrappers: tuple[WrapperRecord, ...] | UnsetType = UNSET
    parts: tuple[Part, ...] | UnsetType = UNSET
    quantities: tuple[Quantity, ...] | UnsetType = UNSET
    picture: PictureRecord | UnsetType = UNSET
    action_start: int | UnsetType = UNSET
    choices: tuple[Choice, ...] | UnsetType = UNSET
    switches: bool | UnsetType = UNSET
    masked: bool | UnsetType = UNSET
    action_values: tuple[int, ...] | UnsetType = UNSET
