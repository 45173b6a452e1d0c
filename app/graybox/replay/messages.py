"""These messages pass between the server and the page, whose types are generated from them."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from graybox.analysis.highlights import Highlight
from graybox.play.edits import Edits, Index, Interventions, StepNumber
from graybox.replay.draft_messages import DraftInfo
from graybox.replay.sketch.shapes import Sketch
from graybox.settings.verbs import MAX_STEP, Seed
from graybox.spaces.action_labels import ActionLabel
from graybox.spaces.actions import ScoreKind
from graybox.spaces.multi_actions import Choice
from graybox.spaces.observations import Feature
from graybox.store.node_names_and_bookmarks import Bookmark, Marks, Title
from graybox.store.summaries import Summary
from graybox.trees.evidence_split import Split
from graybox.trees.explanations import WhyNot
from graybox.trees.node_forms import TreeForms
from graybox.trees.plane_wording import PlaneWords
from graybox.trees.revisions import Revisions
from graybox.trees.wording import Rules
from graybox.views.screen_layout import PixelLayout

MAX_PLOTTED = 8


class SeekRequest(Struct, kw_only=True, forbid_unknown_fields=True):
    """A seek request names a moment of a game, which is reached by playing from its seed."""

    seed: Seed = 0
    step: StepNumber = 0
    edits: Edits | UnsetType = UNSET
    """The edits to play under.

    If they are left out, the same seed keeps its edits, and another seed begins without any.
    """


class LoadRequest(SeekRequest):
    ref: str
    clip: bool = False
    """This is true if `ref` names a clip, and false if it names a model."""
    revisions: Revisions = ()
    """The changes that make a draft of the stored tree."""
    parent: str | None = None
    """The content id of the tree that they were made for. Another tree is refused."""
    id: str | None = None
    """The content id of the stored model, which is then found even if it has been renamed.

    Any other model that `ref` has come to name is refused, and so is a clip of another model.
    """


class OutlineRequest(SeekRequest):
    """An outline request asks for the timeline of a game, from `step` on."""

    until: StepNumber = MAX_STEP
    plotted: Annotated[tuple[Index, ...], Meta(max_length=MAX_PLOTTED)] | None = None
    """The features whose values are wanted at each step. The moves then come too."""


class WatchRequest(Struct, forbid_unknown_fields=True):
    """A watch request says which extras each frame is to include."""

    rival: Index | None = None
    """The action to ask "why not?" about.

    If an action has several choices, it is one option. If it is continuous, it is a leaf, from 0.
    """
    oracle: bool = False
    question: Index | None = None
    """The question on objects that is to be drawn alone."""
    playing: bool = False
    """This is true if frames pass too quickly to be read.

    A crowded server then leaves out `splits`.
    """


class PlaceRequest(Struct, forbid_unknown_fields=True):
    """A place request asks what the tree would see if an object's middle were elsewhere."""

    kind: Index
    x: Annotated[float, Meta(ge=0, le=1)]
    y: Annotated[float, Meta(ge=0, le=1)]
    """This field and the one before are shares of the screen."""


class HeldFeatures(Struct):
    held: list[tuple[int, float]]


class NameRequest(Struct, forbid_unknown_fields=True):
    node: Index
    text: Title


class SaveRequest(Struct, forbid_unknown_fields=True):
    title: Title = ""
    node: Index | None = None
    episode: bool = False
    """This is true if a clip is to hold the whole game, and not only this frame."""
    overlay: Literal["weights", "evidence"] = "weights"


class ClipRef(Struct, forbid_unknown_fields=True):
    ref: str


class Overlay(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An overlay says which node's map lies over the game in a figure or a video."""

    node: Index | None = None
    """The node to show. If it is None, the path's question with the smallest margin is shown."""
    overlay: Literal["weights", "evidence", "none"] = "weights"
    plane: Index | None = None
    """The plane to show. If it is None, each node shows the one that carries most of its weight."""
    action: Index | None = None
    """The action whose map a linear leaf shows. If it is None, the leaf's best action is shown."""


class ExportRequest(Overlay, frozen=True):
    format: Literal["svg", "png", "pdf", "html"]
    title: Title = ""
    """The title of a bookmark at the step at which an exported page opens."""


class TreeExportRequest(Struct, forbid_unknown_fields=True):
    format: Literal["c", "onnx", "python", "text", "json", "dot", "pdf", "tikz", "svg", "png"]


class Download(Struct):
    name: str
    content: bytes


class Drawing(Struct, forbid_unknown_fields=True):
    side: Annotated[int, Meta(ge=1, le=512)]
    ink: bytes
    """The pixels of a square, row by row, from 0 for no ink to 255."""


class TreeArrays(Struct):
    """These are the arrays of a `Tree`. Bytes hold little-endian float32 values, row by row."""

    children: list[list[int]]
    weights: bytes
    bias: list[float]
    sharpness: list[float]
    values: list[list[float]]
    slopes: bytes | None
    centre: bytes
    spread: bytes
    rules: Rules | None
    planes: list[PlaneWords]
    """The words for each plane of the view."""


class ImageSetInfo(Struct):
    """This message describes the images that a model of labelled images steps through."""

    count: int
    mistakes: list[int]
    is_test: bool
    """This is false if the dataset is not stored. The images are then digits that Graybox drew."""


class ClipInfo(Struct):
    """This message describes stored frames, which nothing that a user does can change."""

    saved: Bookmark
    first: int
    last: int
    clip: str | None
    """The reference of the clip, or None in an exported page."""
    has_original: bool
    """This is true if the clip's model is stored, so that the same moment can be opened live."""


class CaptionWords(Struct):
    title: str
    figures: str
    """How well the title holds. It is empty unless the title is a rule that agrees well."""
    account: str


class ReadingWords(Struct):
    """This message holds what objects say about the maps of a tree on Atari pixels."""

    is_pending: bool
    note: str
    """How far the measuring has come, or why there are no captions."""
    captions: list[CaptionWords]
    parts: list[str]
    """What each share of a split belongs to."""


class Model(Struct):
    summary: Summary
    mode: str
    modes: tuple[str, ...]
    score_kind: ScoreKind
    actions: list[ActionLabel]
    bounds: tuple[tuple[float, float], ...]
    """The lowest and the highest value of each continuous control."""
    features: tuple[Feature, ...]
    feature_kinds: tuple[int, ...]
    """The kind of object that each feature measures, if the model sees objects."""
    pixels: PixelLayout | None
    tree: TreeArrays | None
    replay: str | None
    """The reason why a tree steps through its stored examples and not a game, if it does."""
    images: ImageSetInfo | None
    marks: Marks
    recording: ClipInfo | None
    reading: ReadingWords | None
    choices: tuple[Choice, ...] = ()
    """The choices of an action that makes several. `actions` then holds all their options."""
    masked: bool = False
    game_steps: float | None = None
    """The mean length of its first games, if they are short."""
    forms: TreeForms | None = None
    """The nodes as a person changes them, if it is a tree that can be edited."""
    requirements: tuple[str, ...] = ()
    draft: DraftInfo | None = None
    game_id: str = ""
    """Two models' scores can be compared if they share it: one environment, with the same rules."""


class DecisionPath(Struct):
    """A decision path shows how a tree came to its action."""

    path: list[int]
    """The nodes from the root to a leaf."""
    likeliest: int
    # These are tuples, as Socket.IO searches every item of a list for bytes, but skips a tuple.
    margins: tuple[float, ...]
    reach: tuple[float, ...]
    phi: float
    """The complexity of this decision."""


class Opinion(Struct):
    """An opinion is what the tree's oracle decides on the same frame."""

    action: int | list[float]
    scores: list[float]
    score_kind: ScoreKind
    agrees: bool
    saliency: list[float]
    """The saliency of each of the oracle's cells or features, from -1 to 1."""
    features: tuple[Feature, ...]
    pixels: PixelLayout | None
    slide: tuple[int, int]


class Frame(Struct):
    """A frame is one moment, with the action that the model is about to take in it."""

    seed: int
    step: int
    score: float
    lives: int
    over: bool
    png: bytes | None
    observation: bytes
    """The planes that the model sees. They are empty for a model on named features."""
    state: tuple[float, ...]
    """The named features, in their own units."""
    action: int | list[float]
    scores: list[float]
    route: DecisionPath | None
    choice: int | list[float]
    """The model's own choice, which equals `action` unless a user has taken over."""
    sentence: str
    interventions: Interventions = field(name="meddling")
    checksum: int
    """A checksum of what the game showed, before any edit.

    A different checksum at the same step means that a replay has drifted.
    """
    why_not: WhyNot | None = None
    oracle: Opinion | None = None
    label: int | None = None
    """The true class of a test image."""
    slide: tuple[int, int] = (0, 0)
    """The number of cells, down and across, by which the view has moved to follow the player."""
    sketch: Sketch | None = None
    """The questions on the path, drawn on the game, if they are about objects."""
    question_sketches: tuple[tuple[int, Sketch], ...] = ()
    """The questions that were asked for, each drawn alone."""
    splits: tuple[Split, ...] = ()
    """The sums of a pixel tree's nodes, each split among the things on the screen."""
    legal: tuple[bool, ...] | None = None
    """Whether the environment's mask allows each action, if it has one."""
    forbidden: int | list[float] | None = None
    """The best action of a tree's leaf, if the mask has made it take its best legal one."""
    refuses_takeover: bool = False
    """This is true if the mask forbids the user's action, so that the model's own is played."""
    supposed: bool = False
    """This is true if the state is a rule's counterexample, and no moment of any game."""
    blank: bool = False
    """This is true for a drawing with nothing on it. Its path is empty, and its action void."""


class LoadReply(Struct):
    model: Model
    frame: Frame


class MarksReply(Struct):
    marks: Marks
    frame: Frame


class Outline(Struct):
    """An outline holds the timeline's steps from `first` on, as far as they are known by now.

    A tab asks again from where the outline ends.
    """

    first: int
    scores: list[float]
    confidence: list[float]
    leaves: list[int]
    """The node at the end of each path, or -1 for an oracle."""
    differs: list[bool]
    highlights: list[Highlight]
    """The highlights of the whole game so far, and not only of these steps."""
    over: bool
    checksums: tuple[int, ...] = ()
    """A frame with another checksum shows that the game does not repeat from its seed."""
    fault: str = ""
    """What went wrong, if the game is over because its environment has failed."""
    plotted: tuple[tuple[float, ...], ...] = ()
    """For each step, the values of the features that were asked for, and then the move."""


class Playback(Struct):
    """A playback is the data that an exported page holds in place of a server."""

    model: Model
    frames: list[Frame]
    outline: Outline
    scene: bytes | None


class Example(Struct):
    seed: int
    step: int
    png: bytes | None


class NodeStats(Struct):
    """Node statistics describe a tree's unedited play, from seed 0 up."""

    moves: int
    shares: list[float]
    typical: list[list[int]]
    """The typical frames of each node, as indices into `examples`."""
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
    """Visits are the states and actions of a policy's play, game after game."""

    states: list[list[float]]
    actions: list[list[float]]
    """The action of each step, as one index, an index for each choice, or the controls."""
    extents: list[tuple[float, float]]
    """The range that a plot needs for each feature. Wild readings lie beyond it."""


class StateSpace(Struct):
    oracle: Visits | None
    tree: Visits | None


class Refusal(Struct):
    error: str
