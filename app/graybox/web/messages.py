"""What travels over the socket. The browser's types are generated from these."""

from typing import Annotated

from msgspec import Meta, Struct

from graybox.envs.actions import ActionLabel
from graybox.envs.spec import Feature
from graybox.pipeline.registry import Summary
from graybox.play.policy import ScoreKind
from graybox.settings.verbs import MAX_SEED

MAX_STEP = 100_000


class Instant(Struct, kw_only=True, forbid_unknown_fields=True):
    """A moment of a game, which is reached by playing from its seed."""

    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] = 0
    step: Annotated[int, Meta(ge=0, le=MAX_STEP)] = 0


class Load(Instant):
    ref: str


class Drawing(Struct, forbid_unknown_fields=True):
    side: Annotated[int, Meta(ge=1, le=512)]
    ink: bytes
    """A square, row by row, from 0 for none to 255."""


class Screen(Struct):
    """The size of the picture, and the rows [top, bottom) that the model's planes cover."""

    width: int
    height: int
    top: int
    bottom: int


class Pixels(Struct):
    """What a model sees of a picture."""

    screen: Screen
    planes: tuple[str, ...]
    shape: tuple[int, ...]
    """Of an observation: planes, height, width."""
    player: tuple[float, float] | None
    """Of a view that follows the player: the screen's x and y at which a map holds it."""


class Question(Struct):
    rule: str
    threshold: float
    sharpness: float
    """A margin divided by this is how far the rule's sum lies above its threshold."""
    usual: float
    """The standard deviation of that sum."""


class Rules(Struct):
    """A tree on named features, spelt out."""

    questions: list[Question]
    leaves: list[list[str]]
    """An action's name, or its formulas."""


class TreeArrays(Struct):
    """The fields of `Tree`. Bytes hold little-endian float32, row by row."""

    children: list[list[int]]
    weights: bytes
    bias: list[float]
    values: list[list[float]]
    slopes: bytes | None
    centre: bytes
    spread: bytes
    rules: Rules | None


class ImageSet(Struct):
    """What a model of labelled images steps through."""

    count: int
    mistakes: list[int]
    is_test: bool
    """Else its dataset is not stored, and these are digits that Graybox drew."""


class Model(Struct):
    summary: Summary
    mode: str
    score_kind: ScoreKind
    actions: list[ActionLabel]
    bounds: tuple[tuple[float, float], ...]
    """Of each continuous control."""
    features: tuple[Feature, ...]
    pixels: Pixels | None
    tree: TreeArrays | None
    replay: str | None
    """Why a tree steps through its stored examples, and not through a game."""
    images: ImageSet | None


class Route(Struct):
    """How a tree came to its action."""

    path: list[int]
    """The nodes from the root to a leaf."""
    likeliest: int
    margins: list[float]
    reach: list[float]
    phi: float
    """The complexity of this decision."""


class Frame(Struct):
    """One moment, and the action that the model is about to take in it."""

    seed: int
    step: int
    score: float
    lives: int
    over: bool
    png: bytes | None
    observation: bytes
    """What a model sees of a picture."""
    state: list[float]
    """The named features, in their own units."""
    action: int | list[float]
    scores: list[float]
    route: Route | None
    label: int | None = None
    """Of a test image."""
    slide: tuple[int, int] = (0, 0)
    """The cells down and across by which the view has followed the player."""


class Loaded(Struct):
    model: Model
    frame: Frame


class Visits(Struct):
    """Steps of play, game after game."""

    states: list[list[float]]
    actions: list[list[float]]
    """One index, or the continuous controls."""


class StateSpace(Struct):
    oracle: Visits | None
    tree: Visits | None


class Refusal(Struct):
    error: str
