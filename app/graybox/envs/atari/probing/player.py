"""Finding the player of any Atari game: the small thing that the joystick moves."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from statistics import fmean
from typing import Annotated, cast

import cv2
import numpy as np
from msgspec import Meta, Struct

from graybox.envs.atari.probing.probe_emulator import ProbeEmulator
from graybox.envs.atari.probing.score_bar import playfield_of
from graybox.spaces.arrays import Array, Image

_PROBES, _PROBE_FRAMES, _LONGEST_PUSH = 120, 8, 60
_OPPOSITES = (("LEFT", "RIGHT"), ("UP", "DOWN"))
_LARGEST_SPRITE = 28
_MIN_TRAVEL = 20
"""A player that covers fewer pixels than this along an axis is not followed along it."""
_MIN_SIGHTINGS = 20


Byte = Annotated[int, Meta(ge=0, le=255)]
Colour = tuple[Byte, Byte, Byte]
Span = tuple[Byte, Byte]


class PlayerTrack(Struct, frozen=True):
    """A track says how to find the player on a screen.

    The player is the middle of the pixels of `colour` within `rows` and `columns`.
    """

    colour: Colour
    rows: Span
    columns: Span
    down: bool
    """Whether the player moves up and down."""
    across: bool
    """Whether the player moves left and right."""


def solid_colour_mask(screen: Image, colour: Colour) -> Image:
    """Return a mask of the squares of four pixels that have this colour.

    Thin lines drop out, as they are never the player.
    """
    matches = cast(Image, cv2.inRange(screen, np.array(colour), np.array(colour)))
    pairs = matches[:-1] & matches[1:]
    return pairs[:, :-1] & pairs[:, 1:]


@cache
def find_player(env_id: str) -> PlayerTrack | None:
    """Return the player's track, or None if the joystick moves no compact patch of one colour."""
    top, bottom = playfield_of(env_id)
    sightings: dict[Colour, list[Array]] = defaultdict(list)
    screens = []
    for one, other in _opposite_outcomes(env_id):
        screens.append(one)
        first, second = one[top:bottom], other[top:bottom]
        for colour in _moved_colours(first, second):
            here, there = solid_colour_mask(first, colour), solid_colour_mask(second, colour)
            pixels = [np.argwhere(here & ~there), np.argwhere(there & ~here)]
            if all(map(_is_compact, pixels)):
                sightings[colour].append(np.concatenate(pixels) + np.array([top, 0]))
    # The background changes wherever the player does, but it is found all over the screen.
    min_sightings = max(_MIN_SIGHTINGS, max(map(len, sightings.values()), default=0) / 2)
    candidates = [
        track
        for colour, sighted in sightings.items()
        if len(sighted) >= min_sightings
        for track in _candidates(colour, sighted, (top, bottom), screens[0].shape[1])
    ]
    scored = [(_compact_share(track, screens), track) for track in candidates]
    share, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if share > 0.5 and best and (best.down or best.across) else None


def _opposite_outcomes(env_id: str) -> Iterator[list[Image]]:
    """Yield pairs of screens, after opposite pushes from the same moment of random play."""
    emulator = ProbeEmulator(env_id)
    pairs = [pair for pair in _OPPOSITES if set(pair) <= set(emulator.actions)]
    for _ in emulator.wander(_PROBES, _LONGEST_PUSH):
        yield from (emulator.outcomes(pair, _PROBE_FRAMES) for pair in pairs)


def _moved_colours(one: Image, other: Image) -> list[Colour]:
    changed = (one != other).any(axis=2)
    before, after = (set(map(tuple, screen[changed].tolist())) for screen in (one, other))
    return sorted(before & after)


def _is_compact(pixels: Array) -> bool:
    return len(pixels) > 0 and bool(np.ptp(pixels, axis=0).max() <= _LARGEST_SPRITE)


def _candidates(
    colour: Colour, sighted: list[Array], playfield: Span, width: int
) -> list[PlayerTrack]:
    """Return the tracks that could explain the sightings of one colour.

    The widest comes first, as good play may go further than random play did.
    """
    middles = np.array([pixels.mean(axis=0) for pixels in sighted])
    down, across = (np.ptp(np.percentile(middles, (5, 95), axis=0), axis=0) > _MIN_TRAVEL).tolist()
    if down and across:
        return [PlayerTrack(colour, playfield, (0, width), down, across)]

    # The player moves on a line. Things off the line, or beyond its ends, may share its colour.
    def extent(axis: int, outlier_percent: int) -> Span:
        first = np.percentile([pixels[:, axis].min() for pixels in sighted], outlier_percent)
        last = np.percentile([pixels[:, axis].max() for pixels in sighted], 100 - outlier_percent)
        return int(first), int(last) + 2

    rows, columns = extent(0, 0 if down else 10), extent(1, 0 if across else 10)
    whole_line = (playfield if down else rows, (0, width) if across else columns)
    return [PlayerTrack(colour, *span, down, across) for span in (whole_line, (rows, columns))]


def _compact_share(track: PlayerTrack, screens: list[Array]) -> float:
    """Return the share of the screens on which the track's pixels form one sprite."""
    regions = (screen[slice(*track.rows), slice(*track.columns)] for screen in screens)
    return fmean(
        _is_compact(np.argwhere(solid_colour_mask(region, track.colour))) for region in regions
    )
