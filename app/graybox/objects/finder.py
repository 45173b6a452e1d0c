"""The finder: what was learned about a game's objects, in the form that is stored with a tree."""

import zlib
from typing import Annotated

from msgspec import Meta, Struct

from graybox.envs.atari.screen_size import SCREEN

MAX_KINDS = 10
MAX_COLOURS = 1024
MAX_NAME_LENGTH = 40

Pixels = Annotated[int, Meta(ge=0, le=255)]
Span = tuple[Pixels, Pixels]
Colours = Annotated[tuple[Annotated[int, Meta(ge=0, lt=2**16)], ...], Meta(max_length=MAX_COLOURS)]
"""Colours are 16-bit codes, with five bits of red, six of green and five of blue."""


class Kind(Struct, frozen=True, forbid_unknown_fields=True):
    """An object of a kind is a patch of its colours and of about its size, within its region."""

    name: Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
    colours: Colours
    """Its commonest colour comes first."""
    columns: Span
    rows: Span
    """This field and the one before are its region of the screen, each as [first, end)."""
    widths: Span
    heights: Span
    """This field and the one before hold the least and the greatest size of a patch."""
    size: Span
    """Its usual width and height."""
    is_still: bool = False
    """Whether it neither moves nor blinks, and so needs no following."""
    is_solid: bool = False
    """Whether thin lines of its colours are dropped, because they are something else."""
    bounces: Span | None = None
    """The places along the player's track between which its middle bounces, if it does."""
    other_colours: Colours | None = None
    """If a kind comes in any colour, these are the only ones that are not its own."""


class Finder(Struct, frozen=True, forbid_unknown_fields=True):
    playfield: Span
    """The rows [top, bottom) in which it looks."""
    scene: bytes
    """The playfield without its objects, as colour codes that zlib has compressed."""
    kinds: Annotated[tuple[Kind, ...], Meta(min_length=1, max_length=MAX_KINDS)]
    """The first kind is the player."""
    moves_across: bool
    moves_down: bool
    """This field and the one before say along which axes the joystick moves the player."""
    walls: Colours = ()
    """The colours of the scene that the player cannot cross."""
    is_maze: bool = False
    """Whether walls so often stand in the way that distances are measured along paths."""

    def __post_init__(self) -> None:
        top, bottom = self.playfield
        size = 2 * (bottom - top) * SCREEN.width
        try:
            unpacked = zlib.decompressobj().decompress(self.scene, max(size, 0) + 1)
        except zlib.error as error:
            raise ValueError("the scene is damaged") from error
        if len(unpacked) != size:
            raise ValueError("the scene must fill the playfield")
        if not (self.moves_across or self.moves_down) or bottom > SCREEN.height:
            raise ValueError("the player must move, on the screen")
        for kind in self.kinds:
            (left, right), (first, end) = kind.columns, kind.rows
            if not (top <= first < end <= bottom and left < right <= SCREEN.width and kind.colours):
                raise ValueError("each kind must have colours, and a region within the playfield")
            if kind.bounces and kind.bounces[0] >= kind.bounces[1]:
                raise ValueError("a kind must have room to bounce")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(kind.name for kind in self.kinds)
