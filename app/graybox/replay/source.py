"""A game, a clip and a set of images share one protocol, so a session never asks which it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar, Self

from graybox.errors import GrayboxError
from graybox.play.edits import Edits
from graybox.play.moment import Moment
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import ClipInfo, Drawing, ImageSetInfo, Outline, OutlineRequest
from graybox.settings.verbs import MAX_CLIP_STEPS
from graybox.trees.interventions import EditedPolicy, StepDecision

Steps = Iterator[tuple[Moment, StepDecision]]


class ReplaySource(ABC):
    """A source gives the moments of one model. Making one is cheap, as it loads on first use."""

    excerpt_steps: ClassVar[int] = MAX_CLIP_STEPS
    """An export that is given no length shows at most this many steps."""

    def __init__(self, loaded: LoadedModel) -> None:
        self.loaded = loaded

    @abstractmethod
    def moment(self, seed: int, step: int, edited_policy: EditedPolicy) -> Moment:
        """Return that step, or the last one if it lies past the end."""

    @abstractmethod
    def outline(self, request: OutlineRequest, edits: Edits) -> Outline:
        """Return as much of the timeline as is known by now."""

    @abstractmethod
    def steps_around(self, seed: int, step: int, edited_policy: EditedPolicy) -> Steps:
        """Return the whole episode, or as much of it as a clip holds, with that step in it."""

    def episode(self, seed: int, edits: Edits) -> tuple[int, Edits]:
        """Return the seed and the edits that are played when a tab asks for these."""
        return seed, edits

    def add_oracle_view(self) -> bool:
        """Give moments what the oracle sees, and return whether they have lacked it so far."""
        return False

    def detached(self) -> Self:
        """Return a source of the same moments that another thread or process can use."""
        return self

    def next_step(self, step: int) -> int:
        return step + 1

    def drawn(self, drawing: Drawing, step: int) -> Moment:
        raise GrayboxError("This model plays a game. Load one that reads images to draw for it.")

    def check_savable(self) -> None:
        """Raise an error if no clip can be made of this source."""
        return

    @property
    def stand_in_reason(self) -> str | None:
        """The reason why a tree steps through its stored examples, if it does."""
        return None

    @property
    def game_steps(self) -> float | None:
        """The mean length of the model's first games, if they are short."""
        return None

    @property
    def image_set_info(self) -> ImageSetInfo | None:
        return None

    @property
    def clip_info(self) -> ClipInfo | None:
        return None


class LiveSource(ReplaySource):
    """A live source decides its steps afresh, so it can give any part of any episode."""

    example_stride: int
    """The node statistics consider one step in this many as a typical frame."""
    examples_per_leaf: ClassVar[int] = 1
    """The node statistics also consider this many of the first steps that reach each leaf."""

    @property
    def content_key(self) -> object:
        """Two sources of one model give the same steps if these keys are equal."""
        return None

    @abstractmethod
    def excerpt(self, seed: int, edited_policy: EditedPolicy, first: int, steps: int) -> Steps:
        """Return at most `steps` steps from `first` on, with their pictures."""

    @abstractmethod
    def unedited_play(self) -> Iterator[tuple[int, StepDecision, Callable[[], Moment]]]:
        """Yield each move's seed, its decision, and a function that returns its pictured moment."""


def check_reached(first: int, last: int) -> None:
    if first > last:
        raise GrayboxError(f"This game ends at step {last:,}. Choose an earlier --step.")
