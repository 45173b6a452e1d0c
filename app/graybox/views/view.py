"""The interface of a view. Fitters, panels and exports use nothing else of one."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, Protocol

import gymnasium as gym
from msgspec import Struct

from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Action, Array, Floats
from graybox.spaces.observations import Feature
from graybox.spaces.state_bounds import StateBounds
from graybox.views.screen_layout import PixelLayout, Slide

MAX_VIEW_NUMBERS = 100_000

Form = Literal["features", "objects", "planes"]
Cue = Literal[
    "motion",
    "colour",
    "shades of gray",
    "fine detail",
    "the score bar",
    "the objects beyond the nearest of each kind",
]


class Observer(Protocol):
    """An observer takes the frames of one episode in order, each with the action that led to it."""

    def __call__(self, frame: Array, action: Action | None = None) -> Array: ...


class View(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="of"):
    """A view turns an environment's frames into a model's observations.

    It is stored with its model, so what an existing one does must never change.
    """

    version: Literal[1] = 1

    form: ClassVar[Form]
    """A tree on named features reads as rules, and one on planes as weight maps.

    Objects are named features that have places on the screen.
    """
    dtype: ClassVar[type]
    """The type of an observation's numbers."""
    weight_dtype: ClassVar[str]
    """The type in which a tree on this view stores its weights."""
    sum_places: ClassVar[int | None] = None
    """The decimal places to which a question's sum is rounded, if it is.

    Sums of whole pixels can equal their threshold, and the order of adding must not decide then.
    """
    settles_ties: ClassVar[bool] = False
    """Whether a sum near a tie is added again in the order of the features, as exports add it."""
    is_on_screen: ClassVar[bool] = False
    """Whether what it sees has a place on the picture, which `layout` then gives."""

    @abstractmethod
    def start(self) -> Observer:
        """Return an observer with no memory of earlier episodes."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of one observation."""

    @abstractmethod
    def fits(self, env: EnvSpec) -> bool:
        """Tell whether it can observe that environment's frames."""

    @abstractmethod
    def to_gym(self) -> "gym.Space[Any]":
        """Return the Gymnasium space of its observations."""

    @abstractmethod
    def occlusion_masks(self) -> Array:
        """Return masks of the parts of an observation that saliency hides, one at a time."""

    @abstractmethod
    def checksum(self, observation: Array, readings: Sequence[float]) -> int:
        """Return a number that every processor computes alike for this step."""

    @abstractmethod
    def exported_constants(self) -> dict[str, Any]:
        """Return the constants from which an exported Python file rebuilds this view."""

    def features(self, env: EnvSpec) -> tuple[Feature, ...]:
        """Return the named features that it shows."""
        return ()

    def state_bounds(self, env: EnvSpec) -> StateBounds:
        """Return the values that its features can take, as far as the environment declares them."""
        return StateBounds.none(len(self.features(env)))

    def encode(self, observation: Array, env: EnvSpec) -> Array:
        """Undo `decode` for one observation."""
        return observation

    @property
    def cues(self) -> tuple[Cue, ...]:
        """What it keeps of a game's picture, of the things that some other view loses."""
        return ()

    def drawing_aids(self) -> list[int]:
        """Return the features that are only there to draw by, which small trees never ask about."""
        return []

    def readings(self, observation: Array) -> tuple[float, ...]:
        """Return the value of each named feature."""
        return ()

    @property
    def kind_names(self) -> tuple[str, ...]:
        """The names of the kinds of object that it sees, with the player first."""
        return ()

    @property
    def feature_kinds(self) -> tuple[int, ...]:
        """The kind of object that each feature measures."""
        return ()

    @property
    def planes(self) -> tuple[str, ...]:
        """The names of the planes that it shows."""
        return ()

    @property
    def cells(self) -> int:
        """The number of cells in each plane."""
        return 0

    def plane_bytes(self, observation: Array) -> bytes:
        """Return the planes of an observation, as the page reads them."""
        return b""

    def layout(self, height: int, width: int) -> PixelLayout | None:
        """Say where its cells lie on a picture of this size."""
        return None

    def slider(self) -> Callable[[Array], Slide]:
        """Return a function from each frame of one episode to where the view then lies."""
        return lambda frame: (0, 0)

    def distance_units(self, spread: Floats) -> Floats | float:
        """Return what each input is divided by, so that distances mean the same along all."""
        return 1

    def required_tree_view(self) -> "View | None":
        """Return what a tree must see to act as a model with this view.

        The result is None if the tree may choose its own view.
        """
        return None

    def readable(self, env: EnvSpec) -> "View":
        """Return this view in its own units with categories decoded, as a new tree sees them."""
        return self

    def undecoded(self) -> "View":
        """Return the view whose observations `make_env` gives, in which categories are one-hot."""
        return self

    def decode(self, observations: Array) -> Array:
        """Turn a batch of observations of `undecoded()` into those of this view."""
        return observations

    @property
    def needs_only_the_frame(self) -> bool:
        """Whether it has no memory and no statistics, so that any frame can be shown to it."""
        return False

    def in_own_units(self, env: EnvSpec) -> "View":
        """Return the view that people are shown, in which nothing is normalised."""
        return (self.required_tree_view() or self).readable(env)
