"""The named steps of a view of the screen. Each transforms a (height, width, planes) image."""

from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, cast

import cv2
import numpy as np
from msgspec import Meta, Struct

from graybox.envs.atari.screen_size import SCREEN
from graybox.settings.view_names import ThresholdKind
from graybox.spaces.arrays import Array, Image

ImageTransform = Callable[[Image], Image]
_Pixels = Annotated[int, Meta(ge=1, le=SCREEN.tallest)]
_Frames = Annotated[int, Meta(ge=1, le=16)]

_RGB = 3
_FIXED = {
    "binary": cv2.THRESH_BINARY,
    "inverse": cv2.THRESH_BINARY_INV,
    "truncated": cv2.THRESH_TRUNC,
    "to-zero": cv2.THRESH_TOZERO,
    "to-zero-inverse": cv2.THRESH_TOZERO_INV,
}
_ADAPTIVE = {
    "adaptive-mean": cv2.ADAPTIVE_THRESH_MEAN_C,
    "adaptive-gaussian": cv2.ADAPTIVE_THRESH_GAUSSIAN_C,
}
_NEIGHBOURHOOD, _ADAPTIVE_OFFSET = 11, 2
_ROW_STRIDE = 8
"""A row's median is taken from one pixel in so many, for speed."""

# The images are so small that OpenCV's threads cost more than they save.
cv2.setNumThreads(0)


class _Step(Struct, frozen=True, forbid_unknown_fields=True, tag_field="step", tag=str.lower):
    def start(self) -> ImageTransform:
        """Return the step as a function, with no memory of earlier episodes."""
        raise NotImplementedError

    @property
    def memory(self) -> int:
        """The number of earlier images that its result may depend on."""
        return 0

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        return planes


class Crop(_Step, frozen=True):
    """Keep the screen rows [top, bottom)."""

    top: Annotated[int, Meta(ge=0, le=255)]
    bottom: _Pixels

    def __post_init__(self) -> None:
        if self.top >= min(self.bottom, SCREEN.height):
            raise ValueError("the crop keeps nothing")

    def start(self) -> ImageTransform:
        return lambda image: image[self.top : self.bottom]


class Resize(_Step, frozen=True):
    """Shrink by averaging."""

    height: _Pixels
    width: _Pixels

    def start(self) -> ImageTransform:
        def resize(image: Image) -> Image:
            small = cv2.resize(image, (self.width, self.height), interpolation=cv2.INTER_AREA)
            return cast(Image, small).reshape(self.height, self.width, -1)

        return resize


class Pool(_Step, frozen=True):
    """Shrink to the mean of each block of whole pixels, rounded down.

    Unlike `Resize`, it takes any number of planes, and an exported file can repeat it exactly.
    """

    height: _Pixels
    width: _Pixels

    def start(self) -> ImageTransform:
        def pool(image: Image) -> Image:
            rows, heights = _blocks(image.shape[0], self.height)
            columns, widths = _blocks(image.shape[1], self.width)
            sums = np.add.reduceat(np.add.reduceat(image, rows, 0, np.int32), columns, 1)
            means: Image = (sums // np.outer(heights, widths)[..., None]).astype(np.uint8)
            return means

        return pool


class Gray(_Step, frozen=True):
    """Keep only the brightness."""

    def start(self) -> ImageTransform:
        return _brightness

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        return ("brightness",)


class Shapes(_Step, frozen=True):
    """Make a pixel white wherever it is unlike most of its row.

    A car is then the same to a linear test on grass, on snow and at night, whatever its paint.
    """

    def start(self) -> ImageTransform:
        def shapes(image: Image) -> Image:
            gray = _brightness(image)
            sampled = np.sort(gray[:, ::_ROW_STRIDE], axis=1, kind="stable")
            return cast(Image, (gray != sampled[:, None, sampled.shape[1] // 2]) * np.uint8(255))

        return shapes

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        return ("shapes",)


class Threshold(_Step, frozen=True):
    """Apply one of OpenCV's thresholds.

    `binary` is white where a pixel is brighter than `level`, and black elsewhere. The adaptive
    kinds ignore `level`, and compare a pixel with its neighbourhood.
    """

    level: Annotated[int, Meta(ge=0, le=255)]
    kind: ThresholdKind = "binary"

    def start(self) -> ImageTransform:
        def threshold(plane: Image) -> Any:
            if self.kind in _FIXED:
                return cv2.threshold(plane, self.level, 255, _FIXED[self.kind])[1]
            return cv2.adaptiveThreshold(
                plane,
                255,
                _ADAPTIVE[self.kind],
                cv2.THRESH_BINARY,
                _NEIGHBOURHOOD,
                _ADAPTIVE_OFFSET,
            )

        return lambda image: np.dstack([threshold(plane) for plane in image.transpose(2, 0, 1)])


class History(_Step, frozen=True):
    """Add the brightness of the previous `frames` steps. A game's first frame is its own past."""

    frames: _Frames

    def start(self) -> ImageTransform:
        past: deque[Image] = deque(maxlen=self.frames)

        def with_history(image: Image) -> Image:
            now = _brightness(image)
            if not past:
                past.extend([now] * self.frames)
            planes = _joined(image, *past)
            past.appendleft(now)
            return planes

        return with_history

    @property
    def memory(self) -> int:
        return self.frames

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        return (*planes, *(f"brightness {age} back" for age in range(1, self.frames + 1)))


class Motion(_Step, frozen=True):
    """Add half the change in brightness since the last step, with 128 for no change."""

    def start(self) -> ImageTransform:
        before: Image | None = None

        def with_motion(image: Image) -> Image:
            nonlocal before
            now = _brightness(image)
            then, before = now if before is None else before, now
            # OpenCV rounds to the nearest, so with a quarter less the half is rounded down.
            motion = cv2.addWeighted(now, 0.5, then, -0.5, 128 - 0.25)
            return _joined(image, cast(Image, motion).reshape(now.shape))

        return with_motion

    @property
    def memory(self) -> int:
        return 1

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        return (*planes, "motion")


class Changes(_Step, frozen=True):
    """Add what has grown brighter since the last step, and what darker, as a plane each.

    In `Motion` a ball's new place and its old one cancel under a smooth map. Here each stands
    alone, with no scenery around it.
    """

    def start(self) -> ImageTransform:
        before: Image | None = None

        def with_changes(image: Image) -> Image:
            nonlocal before
            now = _brightness(image)
            then, before = now if before is None else before, now
            common = np.minimum(now, then)
            return _joined(image, now - common, then - common)

        return with_changes

    @property
    def memory(self) -> int:
        return 1

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        return (*planes, "brighter", "darker")


class Stack(_Step, frozen=True):
    """Stack the last `frames` images as SB3 does: oldest first, and black before the game."""

    frames: _Frames

    def start(self) -> ImageTransform:
        past: deque[Image] = deque(maxlen=self.frames)

        def stacked(image: Image) -> Image:
            if not past:
                past.extend([np.zeros_like(image)] * self.frames)
            past.append(image)
            return _joined(*past)

        return stacked

    @property
    def memory(self) -> int:
        return self.frames - 1

    def name_planes(self, planes: tuple[str, ...]) -> tuple[str, ...]:
        ages = range(self.frames - 1, 0, -1)
        return (*(f"{plane} {age} back" for age in ages for plane in planes), *planes)


PixelStep = Crop | Resize | Pool | Gray | Shapes | Threshold | History | Motion | Changes | Stack


@cache
def _blocks(pixels: int, count: int) -> tuple[Array, Array]:
    """Divide a side into `count` blocks, and return where each begins and how long it is."""
    edges = np.arange(count + 1) * pixels // count
    return edges[:-1], np.diff(edges).clip(1)


def _joined(*images: Image) -> Image:
    """Join the images' planes. Each stays whole in memory, as it will be in the observation."""
    planes = np.empty((sum([image.shape[2] for image in images]), *images[0].shape[:2]), np.uint8)
    return np.concatenate(images, axis=2, out=planes.transpose(1, 2, 0))


def _brightness(image: Image) -> Image:
    if image.shape[2] < _RGB:
        return image[..., :1]
    return cast(Image, cv2.cvtColor(image[..., :_RGB], cv2.COLOR_RGB2GRAY))[..., None]
