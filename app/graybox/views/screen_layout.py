"""The types that say where the cells of a view lie on the picture of a game."""

from msgspec import Struct

Slide = tuple[int, int]
"""A slide counts the cells, down and across, from the playfield's middle to a view's middle."""


class Screen(Struct):
    """A screen is a picture's size, with the rows [top, bottom) that the model's planes cover."""

    width: int
    height: int
    top: int
    bottom: int


class PixelLayout(Struct):
    """A layout says what a model sees of a picture."""

    screen: Screen
    planes: tuple[str, ...]
    shape: tuple[int, ...]
    """The shape of an observation, as (planes, height, width)."""
    player: tuple[float, float] | None
    """The screen's x and y at which a map holds the player, if the view follows the player."""
