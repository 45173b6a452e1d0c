"""The views whose observations are planes of bytes: of a game's picture, and of a gray image."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from statistics import fmean
from typing import Annotated, Any, ClassVar
from zlib import crc32

import gymnasium as gym
import msgspec
import numpy as np
from msgspec import UNSET, Meta, UnsetType

from graybox.envs.atari.screen_size import SCREEN
from graybox.envs.spec import EnvSpec
from graybox.errors import LimitError
from graybox.spaces.arrays import Action, Array
from graybox.spaces.observations import MAX_IMAGE_SIDE, ImageSpace
from graybox.views.follow_player import Follow, shift_planes
from graybox.views.pixel_steps import Crop, PixelStep, Shapes, Threshold
from graybox.views.screen_layout import PixelLayout, Screen, Slide
from graybox.views.view import Cue, Form, Observer, View

MAX_PLANES = 64
_MAX_PICTURE_NUMBERS = 1 << 24
_Count = Annotated[int, Meta(ge=1)]
_CHANNEL_NAMES = {1: ("brightness",), 3: ("red", "green", "blue")}
_COARSE_COLUMNS = 40
"""The usual views of a tree have at most this many columns."""
_PATCHES = 11
"""Saliency divides a plane into this many patches, both down and across."""


class PlaneView(View, frozen=True):
    """A plane view gives observations of bytes, as (planes, height, width)."""

    form: ClassVar[Form] = "planes"
    dtype: ClassVar[type] = np.uint8
    weight_dtype: ClassVar[str] = "<f4"
    is_on_screen: ClassVar[bool] = True

    def screen_rows(self, screen_height: int) -> tuple[int, int]:
        """Return the rows [top, bottom) of the screen that each plane covers, at its full width."""
        return 0, screen_height

    def to_gym(self) -> "gym.Space[Any]":
        return gym.spaces.Box(0, 255, self.shape, np.uint8)

    def occlusion_masks(self) -> Array:
        """Return a mask for each patch, which hides it in all planes at once."""
        rows, columns = (np.arange(side) * min(_PATCHES, side) // side for side in self.shape[1:])
        patches = product(np.unique(rows), np.unique(columns))
        masks = np.array([np.outer(rows == row, columns == column) for row, column in patches])
        return masks[:, None]

    def checksum(self, observation: Array, readings: Sequence[float]) -> int:
        return crc32(observation.tobytes())

    @property
    def cells(self) -> int:
        return prod(self.shape[1:])

    def plane_bytes(self, observation: Array) -> bytes:
        return observation.tobytes()

    def layout(self, height: int, width: int) -> PixelLayout:
        screen = Screen(width, height, *self.screen_rows(height))
        return PixelLayout(screen, self.planes, self.shape, self._player_on(screen))

    def _player_on(self, screen: Screen) -> tuple[float, float] | None:
        return None


class PixelView(PlaneView, frozen=True, tag="pixels"):
    """A pixel view shows a game's picture after a list of steps."""

    steps: Annotated[tuple[PixelStep | Follow, ...], Meta(max_length=16)]
    source: tuple[_Count, _Count, _Count] | UnsetType = UNSET
    """The height, width and channels of the picture, unless it is an Atari screen."""

    def __post_init__(self) -> None:
        picture = self._picture
        if picture.channels > MAX_PLANES:
            raise LimitError(f"A picture has at most {MAX_PLANES} channels. Stack fewer.")
        names = self._channel_names
        for step in self.steps:
            if len(names := step.name_planes(names)) > MAX_PLANES:
                raise LimitError(f"A view has at most {MAX_PLANES} planes. Stack fewer.")
        if (
            picture.height * picture.width * max(picture.channels, len(names))
            > _MAX_PICTURE_NUMBERS
        ):
            raise LimitError(
                f"A picture has at most {_MAX_PICTURE_NUMBERS:,} numbers. Make it smaller, "
                "as Gymnasium's ResizeObservation does."
            )
        crops = [step for step in self.steps if isinstance(step, Crop)]
        if self.source and (self.follow or any(crop.bottom > picture.height for crop in crops)):
            raise ValueError("these steps are for an Atari screen")

    @staticmethod
    def of(picture: ImageSpace, *steps: PixelStep) -> "PixelView":
        """Return the view that takes these steps from a picture that is no Atari screen."""
        return PixelView(steps, (picture.height, picture.width, picture.channels))

    @property
    def _picture(self) -> ImageSpace:
        return SCREEN if self.source is UNSET else ImageSpace(*self.source)

    @property
    def _channel_names(self) -> tuple[str, ...]:
        count = self._picture.channels
        return _CHANNEL_NAMES.get(count) or tuple(f"channel {number}" for number in range(count))

    def start(self) -> Observer:
        transforms = [step.start() for step in self._image_steps]
        slide_for = self.slider()

        def observe(frame: Array, action: Action | None = None) -> Array:
            image = np.atleast_3d(frame)
            for transform in transforms:
                image = transform(image)
            return np.ascontiguousarray(shift_planes(image.transpose(2, 0, 1), slide_for(frame)))

        return observe

    @property
    def shape(self) -> tuple[int, ...]:
        return self.start()(np.zeros(self._picture.shape, np.uint8)).shape

    def fits(self, env: EnvSpec) -> bool:
        seen, own = env.observation_space, self._picture
        return seen == SCREEN if self.source is UNSET else seen.shape == own.shape

    @property
    def planes(self) -> tuple[str, ...]:
        names = self._channel_names
        for step in self.steps:
            names = step.name_planes(names)
        return names

    @property
    def needs_only_the_frame(self) -> bool:
        return not (self.follow or self.memory)

    @property
    def memory(self) -> int:
        """The number of earlier frames that an observation may depend on."""
        return sum(step.memory for step in self._image_steps)

    @property
    def cues(self) -> tuple[Cue, ...]:
        height = self._picture.height
        kept: dict[Cue, bool] = {
            "motion": self.memory > 0,
            "colour": "red" in self.planes,
            "shades of gray": not any(isinstance(s, Threshold | Shapes) for s in self.steps),
            "fine detail": self.shape[2] > _COARSE_COLUMNS,
            "the score bar": self.screen_rows(height) == (0, height),
            "the objects beyond the nearest of each kind": True,
        }
        return tuple(cue for cue, is_kept in kept.items() if is_kept)

    @property
    def _image_steps(self) -> tuple[PixelStep, ...]:
        return tuple(step for step in self.steps if not isinstance(step, Follow))

    def fixed(self, *, remembers: bool = True) -> "PixelView":
        """Return a view that does not follow the player, with or without this one's memory."""
        steps = (step for step in self._image_steps if remembers or not step.memory)
        return PixelView(tuple(steps), self.source)

    @property
    def follow(self) -> Follow | None:
        return next((step for step in self.steps if isinstance(step, Follow)), None)

    def slider(self) -> Callable[[Array], Slide]:
        if self.follow is None:
            return super().slider()
        return self.follow.start(self.screen_rows(SCREEN.height), self.fixed().shape[1:])

    def screen_rows(self, screen_height: int) -> tuple[int, int]:
        crops = [(step.top, step.bottom) for step in self.steps if isinstance(step, Crop)]
        return crops[0] if crops else (0, screen_height)

    def exported_constants(self) -> dict[str, Any]:
        rows = self.screen_rows(self._picture.height)
        constants = {"VIEW": msgspec.to_builtins(self.steps), "SHAPE": self.shape, "ROWS": rows}
        return constants | ({"SOURCE": self.source} if self.source else {})

    def _player_on(self, screen: Screen) -> tuple[float, float] | None:
        if (follow := self.follow) is None:
            return None
        _, rows, columns = self.shape
        x = (columns // 2 + 0.5) * screen.width / columns
        y = screen.top + (rows // 2 + 0.5) * (screen.bottom - screen.top) / rows
        return (
            x if follow.across else fmean(follow.columns),
            y if follow.down else fmean(follow.rows),
        )


class ImageView(PlaneView, frozen=True, tag="image"):
    """An image view shows a gray image as it is, in one plane."""

    height: Annotated[int, Meta(ge=1, le=MAX_IMAGE_SIDE)]
    width: Annotated[int, Meta(ge=1, le=MAX_IMAGE_SIDE)]

    def start(self) -> Observer:
        return lambda frame, action=None: frame[None]

    @property
    def shape(self) -> tuple[int, ...]:
        return (1, self.height, self.width)

    def fits(self, env: EnvSpec) -> bool:
        return env.observation_space.shape == (self.height, self.width)

    @property
    def planes(self) -> tuple[str, ...]:
        return ("ink",)

    def exported_constants(self) -> dict[str, Any]:
        return {"VIEW": (), "SHAPE": self.shape}
