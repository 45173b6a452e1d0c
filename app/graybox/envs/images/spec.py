"""A set of labelled images, whose classes are its actions."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from msgspec import structs

from graybox.envs.engine import Engine
from graybox.envs.images.drawn_digits import drawn_digits
from graybox.envs.record import EnvRecord, ImagesRecord
from graybox.envs.spec import EnvSpec, Stills
from graybox.errors import GrayboxError
from graybox.settings.domain_defaults import IMAGE_DISPLAY
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.observations import ImageSpace

MNIST = "25c98f992c005963"
"""The content id of the official images and labels."""
_COVER_DIGITS = np.array([[7, 2, 11, 0], [14, 19, 25, 3], [16, 8, 12, 27]])


class ClassLabels(DiscreteActions, frozen=True):
    verb: ClassVar[str] = "read"


@dataclass(frozen=True, kw_only=True)
class ImageSetSpec(EnvSpec):
    observation_space: ImageSpace
    dataset: str
    """The content id of the images."""

    domain = "images"
    display = IMAGE_DISPLAY
    why_no_play = "reads images. Use `gray evaluate`."
    frame_is_picture = True

    @staticmethod
    def of(dataset: str, height: int, width: int, classes: tuple[str, ...]) -> "ImageSetSpec":
        return ImageSetSpec(
            observation_space=ImageSpace(height, width),
            action_space=ClassLabels(classes),
            dataset=dataset,
        )

    @property
    def title(self) -> str:
        return "MNIST" if self.dataset == MNIST else "Labelled images"

    @property
    def short_name(self) -> str:
        return self.title

    @property
    def identity(self) -> object:
        return self.dataset

    @property
    def test_image_size(self) -> tuple[int, int]:
        return self.observation_space.height, self.observation_space.width

    def make_engine(self, *, draws: bool = False) -> Engine:
        raise GrayboxError(
            "This model sorts images, and has no game to play. Evaluate it, or distil its dataset."
        )

    def stills(self) -> Stills:
        digits = drawn_digits(self.observation_space)[0][_COVER_DIGITS]
        cover = np.vstack([np.hstack(list(row)) for row in digits])
        return Stills(np.dstack([cover] * 3), np.zeros((*self.test_image_size, 3), np.uint8))

    def check_movable(self) -> None:
        raise GrayboxError("This model sorts images, and plays no game. Leave the environment out.")

    def record(self) -> EnvRecord:
        images = ImagesRecord(*self.test_image_size, self.dataset)
        return structs.replace(super().record(), images=images)
