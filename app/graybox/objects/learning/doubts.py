"""Checking a finder on screens, so that a wrong result never passes for a right one."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from graybox.objects.finder import Finder, Span
from graybox.objects.learning.player import SURE_OBEDIENCE, Player
from graybox.objects.locating import Box, Locator
from graybox.spaces.arrays import Array

_CLOSE_RIVAL = 0.5
_MIN_SEEN, _MAX_DOUBLED, _MAX_UNBOXED = 0.6, 0.25, 0.4
_FLASH = 0.25
"""Where more than this share of the playfield changes at once, the light has changed."""
_SLACK = 2


def doubts_about_player(player: Player, playfield: Span) -> Iterator[str]:
    if player.is_against_stick:
        yield "The player may be scenery that scrolls: it moves against the joystick."
    elif player.rival_obedience >= _CLOSE_RIVAL * player.obedience:
        yield "The player may be the wrong sprite: another follows the joystick nearly as often."
    elif player.obedience < SURE_OBEDIENCE:
        yield "The player may be the wrong sprite: it seldom follows the joystick."
    if not player.is_against_stick and player.directions.get("DOWN") == (0, -1):
        yield "The last move may be upside down: DOWN seems to move the player up."
    if player.rows != playfield:
        first, end = player.rows
        yield f"The player is sought only in rows {first} to {end - 1}: beyond them is a lookalike."


def doubts_on_screens(finder: Finder, pairs: Sequence[tuple[Array, Array]]) -> Iterator[str]:
    """Say what a finder gets wrong on pairs of playfields, each of which is a moment apart."""
    locator = Locator(finder)
    found = [[locator.locate_in_codes(codes) for codes in pair] for pair in pairs]
    # A sprite may flicker, so it need show on only one screen of a pair.
    players = [max(len(before[0]), len(after[0])) for before, after in found]
    if (seen := fmean(count > 0 for count in players)) < _MIN_SEEN:
        yield f"The player is found on only {100 * seen:.0f} % of screens."
    if (doubled := fmean(count > 1 for count in players)) > _MAX_DOUBLED:
        yield f"Something else is taken for the player too, on {100 * doubled:.0f} % of screens."
    shares = []
    for (before, after), both in zip(pairs, found, strict=True):
        if 0 < (changed := before != after).mean() <= _FLASH:
            boxes = [box for kinds in both for own in kinds for box in own]
            shares.append(_share_outside(changed, boxes, finder.playfield[0]))
    if shares and (unboxed := fmean(shares)) > _MAX_UNBOXED:
        yield (
            f"Objects may be missing: {100 * unboxed:.0f} % of what moves is of no kind. "
            "It may also be scenery or a display."
        )


def _share_outside(changed: Array, boxes: list[Box], top: int) -> float:
    outside = changed.copy()
    for left, first, width, height in boxes:
        rows = slice(max(first - top - _SLACK, 0), first - top + height + _SLACK)
        outside[rows, max(left - _SLACK, 0) : left + width + _SLACK] = False
    return np.count_nonzero(outside) / np.count_nonzero(changed)
