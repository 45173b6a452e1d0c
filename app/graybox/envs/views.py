"""A view turns the engine's frames into what one model sees."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from graybox.envs.engine import Image
from graybox.envs.games import game_of
from graybox.envs.view_steps import (
    Crop,
    Gray,
    History,
    Motion,
    Resize,
    Threshold,
    Transform,
    ViewStep,
)

SCREEN_HEIGHT, SCREEN_WIDTH = 210, 160
_SHRINK = 4  # A whole factor keeps every cell of a map on the same screen pixels.


class View(Struct, frozen=True, forbid_unknown_fields=True):
    steps: Annotated[tuple[ViewStep, ...], Meta(max_length=16)]
    version: Literal[1] = 1

    def start(self) -> Transform:
        """For one episode: a function from each frame, in order, to (planes, height, width)."""
        transforms = [step.start() for step in self.steps]

        def observe(image: Image) -> Image:
            for transform in transforms:
                image = transform(image)
            return np.ascontiguousarray(image.transpose(2, 0, 1))

        return observe

    @property
    def shape(self) -> tuple[int, ...]:
        return self.start()(np.zeros((SCREEN_HEIGHT, SCREEN_WIDTH, 3), np.uint8)).shape

    @property
    def planes(self) -> tuple[str, ...]:
        names: tuple[str, ...] = ("red", "green", "blue")
        for step in self.steps:
            names = step.name_planes(names)
        return names

    def screen_rows(self, screen_height: int) -> tuple[int, int]:
        """The rows [top, bottom) of the screen that each plane covers, at its full width."""
        crops = [(step.top, step.bottom) for step in self.steps if isinstance(step, Crop)]
        return crops[0] if crops else (0, screen_height)


def named_view(name: str, env_id: str) -> View:
    """One of the views that the settings offer by name, fitted to a game."""
    game = game_of(env_id)
    top, bottom = game.playfield
    field = (Crop(top, bottom), Resize((bottom - top) // _SHRINK, SCREEN_WIDTH // _SHRINK))
    binary = Threshold(game.threshold)
    views: dict[str, tuple[ViewStep, ...]] = {
        "gray": (*field, Gray()),
        "gray-motion": (*field, Gray(), Motion()),
        "gray-history": (*field, Gray(), History(3)),
        "colour": field,
        "colour-motion": (*field, Motion()),
        "colour-history": (*field, History(3)),
        "thesis": (Gray(), Resize(52, 40), binary),
        "thesis-oracle": (Gray(), Resize(105, 80), binary),
        "nature": (Gray(), Resize(84, 84), History(3)),
    }
    return View(views[name])
