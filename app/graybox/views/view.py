"""A view turns the engine's frames into what one model sees."""

from collections.abc import Callable
from typing import Annotated, ClassVar, Literal, Protocol

import numpy as np
from msgspec import Meta, Struct

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.probing.player import find_player
from graybox.envs.atari.probing.score_bar import playfield_of
from graybox.envs.spec import MAX_FEATURES, MAX_IMAGE_SIDE, Action, Array, EnvSpec, Feature
from graybox.errors import LimitError
from graybox.settings.view_names import ThresholdName
from graybox.views.feature_steps import FeatureStep, PreviousAction, Recent
from graybox.views.follow_player import Follow, Slide, slid
from graybox.views.pixel_steps import (
    Changes,
    Crop,
    Gray,
    History,
    Motion,
    PixelStep,
    Resize,
    Shapes,
    Stack,
    Threshold,
)

SCREEN_HEIGHT, SCREEN_WIDTH = 210, 160
MAX_PLANES, MAX_VIEW_NUMBERS = 64, 100_000
_COLOURS: tuple[str, ...] = ("red", "green", "blue")
_SHRINK = 4  # A whole factor keeps every cell of a map on the same screen pixels.


class Observer(Protocol):
    """For one episode: each frame, in order, with the action that led to it."""

    def __call__(self, frame: Array, action: Action | None = None) -> Array: ...


class _View(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="of"):
    version: Literal[1] = 1


class FeatureView(_View, frozen=True, tag="features"):
    """Its observer also takes a batch of games that began together."""

    inputs: Annotated[int, Meta(ge=1, le=MAX_FEATURES)]
    steps: Annotated[tuple[FeatureStep, ...], Meta(max_length=16)] = ()
    dtype: ClassVar[type] = np.float64

    def __post_init__(self) -> None:
        frame = np.zeros(self.inputs)
        for step in self.steps:
            if len(frame := step.start()(frame, None)) > MAX_VIEW_NUMBERS:
                raise LimitError(f"A view has at most {MAX_VIEW_NUMBERS:,} numbers. Stack fewer.")

    def start(self) -> Observer:
        transforms = [step.start() for step in self.steps]

        def observe(frame: Array, action: Action | None = None) -> Array:
            for transform in transforms:
                frame = transform(frame, action)
            return frame

        return observe

    @property
    def shape(self) -> tuple[int, ...]:
        return self.start()(np.zeros(self.inputs)).shape

    def features(self, env: EnvSpec) -> tuple[Feature, ...]:
        features = env.features
        for step in self.steps:
            features = step.name_features(features, env.actions)
        return features

    def for_tree(self) -> "FeatureView":
        """What a tree needs of this view: its memory, but the environment's own units."""
        kept = tuple(step for step in self.steps if isinstance(step, PreviousAction | Recent))
        return FeatureView(self.inputs, kept)


class PixelView(_View, frozen=True, tag="pixels"):
    """Its observations are (planes, height, width)."""

    steps: Annotated[tuple[PixelStep | Follow, ...], Meta(max_length=16)]
    dtype: ClassVar[type] = np.uint8

    def __post_init__(self) -> None:
        names = _COLOURS
        for step in self.steps:
            if len(names := step.name_planes(names)) > MAX_PLANES:
                raise LimitError(f"A view has at most {MAX_PLANES} planes. Stack fewer.")

    def start(self) -> Observer:
        transforms = [step.start() for step in self.steps if not isinstance(step, Follow)]
        slide_for = self.slider()

        def observe(frame: Array, action: Action | None = None) -> Array:
            image = frame
            for transform in transforms:
                image = transform(image)
            return np.ascontiguousarray(slid(image.transpose(2, 0, 1), slide_for(frame)))

        return observe

    @property
    def follow(self) -> Follow | None:
        return next((step for step in self.steps if isinstance(step, Follow)), None)

    def slider(self) -> Callable[[Array], Slide]:
        """For one episode: from each screen, in order, to where the view then lies."""
        if self.follow is None:
            return lambda screen: (0, 0)
        fixed = PixelView(tuple(step for step in self.steps if not isinstance(step, Follow)))
        return self.follow.start(self.screen_rows(SCREEN_HEIGHT), fixed.shape[1:])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.start()(np.zeros((SCREEN_HEIGHT, SCREEN_WIDTH, 3), np.uint8)).shape

    @property
    def planes(self) -> tuple[str, ...]:
        names = _COLOURS
        for step in self.steps:
            names = step.name_planes(names)
        return names

    def screen_rows(self, screen_height: int) -> tuple[int, int]:
        """The rows [top, bottom) of the screen that each plane covers, at its full width."""
        crops = [(step.top, step.bottom) for step in self.steps if isinstance(step, Crop)]
        return crops[0] if crops else (0, screen_height)


class ImageView(_View, frozen=True, tag="image"):
    """A gray image as it is, in one plane."""

    height: Annotated[int, Meta(ge=1, le=MAX_IMAGE_SIDE)]
    width: Annotated[int, Meta(ge=1, le=MAX_IMAGE_SIDE)]
    dtype: ClassVar[type] = np.uint8
    steps: ClassVar[tuple[PixelStep, ...]] = ()
    planes: ClassVar[tuple[str, ...]] = ("ink",)

    def start(self) -> Observer:
        return lambda frame, action=None: frame[None]

    @property
    def shape(self) -> tuple[int, ...]:
        return (1, self.height, self.width)

    def screen_rows(self, screen_height: int) -> tuple[int, int]:
        return 0, screen_height


View = PixelView | FeatureView | ImageView


def named_view(
    name: str, env_id: str, threshold: ThresholdName | None = None, level: int | None = None
) -> PixelView:
    """One of the views that the settings offer by name, fitted to a game.

    The thesis's views are binary unless told otherwise, and so is any view that is given a level.
    A view that would follow the player stands still where none is found.
    """
    game = facts_of(env_id)
    top, bottom = playfield_of(env_id)
    crop, shrink = Crop(top, bottom), Resize((bottom - top) // _SHRINK, SCREEN_WIDTH // _SHRINK)
    kind = threshold or ("binary" if name.startswith("thesis") or level is not None else "none")
    cut = () if kind == "none" else (Threshold(game.threshold if level is None else level, kind),)
    gray: tuple[PixelStep, ...] = (crop, Gray(), shrink, *cut)
    colour: tuple[PixelStep, ...] = (crop, shrink, *cut)
    views: dict[str, tuple[PixelStep, ...]] = {
        "gray": gray,
        "gray-motion": (*gray, Motion()),
        "gray-changes": (*gray, Changes()),
        "gray-history": (*gray, History(3)),
        "colour": colour,
        "colour-motion": (*colour, Motion()),
        "colour-history": (*colour, History(3)),
        "shapes-motion": (crop, Shapes(), shrink, *cut, Motion()),
        "thesis": (Gray(), Resize(52, 40), *cut),
        "thesis-oracle": (Gray(), Resize(105, 80), *cut),
        "nature": (Gray(), Resize(84, 84), *cut, History(3)),
    }
    player = find_player(env_id) if name.endswith("-follow") else None
    return PixelView((*views[name.removesuffix("-follow")], *([player] if player else [])))


def wrapper_view(side: int, frames: int) -> PixelView:
    """What Stable-Baselines3's `AtariWrapper` and `VecFrameStack` show."""
    return PixelView((Gray(), Resize(side, side), Stack(frames)))
