"""Where the cells of a view lie on the picture of a game."""

from msgspec import Struct

Slide = tuple[int, int]
"""The middle of a view lies this many cells down and across from that of the playfield."""


class Screen(Struct):
    """The size of the picture, and the rows [top, bottom) that the model's planes cover."""

    width: int
    height: int
    top: int
    bottom: int


class PixelLayout(Struct):
    """What a model sees of a picture."""

    screen: Screen
    planes: tuple[str, ...]
    shape: tuple[int, ...]
    """Of an observation: planes, height, width."""
    player: tuple[float, float] | None
    """Of a view that follows the player: the screen's x and y at which a map holds it."""
