"""What travels over the socket. The browser's types are generated from these."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from graybox.analysis.highlights import Highlight
from graybox.play.edits import Edits, Index, Interventions, StepNumber
from graybox.settings.verbs import MAX_STEP, Seed
from graybox.spaces.action_labels import ActionLabel
from graybox.spaces.actions import ScoreKind
from graybox.spaces.observations import Feature
from graybox.store.node_names_and_bookmarks import Bookmark, Marks, Title
from graybox.store.summaries import Summary
from graybox.trees.explanations import WhyNot
from graybox.trees.wording import Rules
from graybox.views.screen_layout import PixelLayout


class SeekRequest(Struct, kw_only=True, forbid_unknown_fields=True):
    """A moment of a game, which is reached by playing from its seed."""

    seed: Seed = 0
    step: StepNumber = 0
    edits: Edits | UnsetType = UNSET
    """If left out, the game keeps its own, and another seed begins without any."""


class LoadRequest(SeekRequest):
    ref: str
    clip: bool = False
    """Whether `ref` names a clip, and not a model."""


class OutlineRequest(SeekRequest):
    """Asks for the outline of a game, from `step` on."""

    until: StepNumber = MAX_STEP


class WatchRequest(Struct, forbid_unknown_fields=True):
    """What each frame is to bring along."""

    rival: Index | None = None
    oracle: bool = False


class NameRequest(Struct, forbid_unknown_fields=True):
    node: Index
    text: Title


class SaveRequest(Struct, forbid_unknown_fields=True):
    title: Title = ""
    node: Index | None = None
    episode: bool = False
    """Of a clip: the whole game, and not only this frame."""


class ClipRef(Struct, forbid_unknown_fields=True):
    ref: str


class Overlay(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    node: Index | None = None
    """If none is chosen, it is the path's closest call."""
    overlay: Literal["weights", "evidence", "none"] = "weights"
    plane: Index = 0
    action: Index | None = None
    """Whose map a linear leaf shows, if not that of its choice."""


class ExportRequest(Overlay, frozen=True):
    format: Literal["svg", "png", "html"]
    title: Title = ""
    """Of a page: a bookmark at the step at which it opens."""


class Download(Struct):
    name: str
    content: bytes


class Drawing(Struct, forbid_unknown_fields=True):
    side: Annotated[int, Meta(ge=1, le=512)]
    ink: bytes
    """A square, row by row, from 0 for none to 255."""


class TreeArrays(Struct):
    """The fields of `Tree`. Bytes hold little-endian float32, row by row."""

    children: list[list[int]]
    weights: bytes
    bias: list[float]
    sharpness: list[float]
    values: list[list[float]]
    slopes: bytes | None
    centre: bytes
    spread: bytes
    rules: Rules | None


class ImageSetInfo(Struct):
    """What a model of labelled images steps through."""

    count: int
    mistakes: list[int]
    is_test: bool
    """Else its dataset is not stored, and these are digits that Graybox drew."""


class ClipInfo(Struct):
    """Stored frames, which nothing that a user does can change."""

    saved: Bookmark
    first: int
    last: int
    clip: str | None
    """None in an exported page."""
    has_original: bool
    """Whether its model is stored, so that the same instant can be opened live."""


class Model(Struct):
    summary: Summary
    mode: str
    modes: tuple[str, ...]
    score_kind: ScoreKind
    actions: list[ActionLabel]
    bounds: tuple[tuple[float, float], ...]
    """Of each continuous control."""
    features: tuple[Feature, ...]
    pixels: PixelLayout | None
    tree: TreeArrays | None
    replay: str | None
    """Why a tree steps through its stored examples, and not through a game."""
    images: ImageSetInfo | None
    marks: Marks
    recording: ClipInfo | None


class DecisionPath(Struct):
    """How a tree came to its action."""

    path: list[int]
    """The nodes from the root to a leaf."""
    likeliest: int
    # Socket.IO searches a list for bytes, item by item, and a tuple not.
    margins: tuple[float, ...]
    reach: tuple[float, ...]
    phi: float
    """The complexity of this decision."""


class Opinion(Struct):
    """What the tree's oracle makes of the same frame."""

    action: int | list[float]
    scores: list[float]
    score_kind: ScoreKind
    agrees: bool
    saliency: list[float]
    """Of each of its cells or features, from -1 to 1."""
    features: tuple[Feature, ...]
    pixels: PixelLayout | None
    slide: tuple[int, int]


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
    route: DecisionPath | None
    choice: int | list[float]
    """The model's own, which is the action unless a user has taken over."""
    sentence: str
    interventions: Interventions = field(name="meddling")
    checksum: int
    """Of what the game showed, before any edit. Another one means that a replay has drifted."""
    why_not: WhyNot | None = None
    oracle: Opinion | None = None
    label: int | None = None
    """Of a test image."""
    slide: tuple[int, int] = (0, 0)
    """The cells down and across by which the view has followed the player."""


class LoadReply(Struct):
    model: Model
    frame: Frame


class MarksReply(Struct):
    marks: Marks
    frame: Frame


class Outline(Struct):
    """As many steps from `first` on as are known by now. Ask again from where it ends."""

    first: int
    scores: list[float]
    confidence: list[float]
    leaves: list[int]
    """The node at the end of each path, or -1 for an oracle."""
    differs: list[bool]
    highlights: list[Highlight]
    """Of the whole game so far."""
    over: bool


class Playback(Struct):
    """What an exported page holds in place of a server."""

    model: Model
    frames: list[Frame]
    outline: Outline
    scene: bytes | None


class Example(Struct):
    seed: int
    step: int
    png: bytes | None


class NodeStats(Struct):
    """A tree's own play, from seed 0 up."""

    moves: int
    shares: list[float]
    typical: list[list[int]]
    """For each node, some of the examples."""
    examples: list[Example]


class ClipListing(Struct):
    ref: str
    title: str
    game: str
    model_id: str
    steps: int


class Clips(Struct):
    items: list[ClipListing]
    problems: list[str]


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
