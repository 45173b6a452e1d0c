"""Games that are drawn, so that the place of every object is known."""

import zlib

import numpy as np

from graybox.objects.finder import Finder, Kind
from graybox.objects.learning.survey import OPPOSITES, Survey, Trial
from graybox.objects.patches import colour_codes

PLAYFIELD = TOP, BOTTOM = 20, 200
BLACK, GRAY, WHITE, RED = (0, 0, 0), (144, 144, 144), (240, 240, 240), (200, 72, 72)
GREEN, BLUE, YELLOW, PINK = (72, 160, 72), (64, 72, 200), (208, 208, 64), (200, 88, 176)


def figure(*rows):
    return np.array([[mark == "#" for mark in row] for row in rows]).repeat(2, axis=0)


def block(width, height):
    return np.ones((height, width), bool)


HERO = figure("..####..", "########", "..####..", ".##..##.", "##....##")
GHOST = figure(".######.", "##.##.##", "########", "########", "#.#..#.#")
GEM = figure("...#...", ".#####.", "#######", ".#####.", "...#...")


def screen(*sprites):
    """Each sprite is (mask, colour, left, top), and later ones cover earlier ones."""
    pixels = np.zeros((210, 160, 3), np.uint8)
    for mask, colour, left, top in sprites:
        pixels[top : top + len(mask), left : left + mask.shape[1]][mask] = colour
    return pixels


def code(colour):
    return int(colour_codes(np.array([[colour]], np.uint8))[0, 0])


def survey_of(draw, pairs=OPPOSITES, trials=120):
    """`draw(rng, push, time)` gives the sprites. A trial's screens share its random numbers.

    The push is how far the joystick has moved a player, as (x, y), and the time is 1 or 2.
    """
    made = []
    for number in range(trials):
        pair = pairs[number % len(pairs)]
        way = np.array([0, 1] if "UP" in pair else [1, 0])
        screens = [
            screen(*draw(np.random.default_rng(number), push * way, time))
            for push, time in ((-3, 1), (-6, 2), (6, 2))
        ]
        made.append(Trial(pair, *(colour_codes(each[TOP:BOTTOM]) for each in screens)))
    return Survey(PLAYFIELD, made)


def anywhere(rng):
    return rng.integers((20, 40), (130, 170))


def hero(rng, push, colour=YELLOW):
    return (HERO, colour, *(anywhere(rng) + push))


def drifting(rng, time, mask=GHOST, colour=RED):
    return (mask, colour, *np.add(anywhere(rng), (4 * time, 0)))


def written_finder(*, moves_down=False, bounces=None, walls=(), is_maze=False):
    """A finder of a yellow `hero` and a red `ghost`, among gray walls."""
    region = {"columns": (0, 160), "rows": PLAYFIELD, "widths": (2, 16), "heights": (2, 16)}
    kinds = (
        Kind("hero", (code(YELLOW),), size=(8, 10), **region),
        Kind("ghost", (code(RED),), size=(8, 10), bounces=bounces, **region),
    )
    scene = screen(*((block(w, h), GRAY, x, y) for x, y, w, h in walls))[TOP:BOTTOM]
    packed = zlib.compress(colour_codes(scene).astype("<u2").tobytes())
    return Finder(PLAYFIELD, packed, kinds, True, moves_down, (code(GRAY),), is_maze)
