"""A view's planes in words. Stored views keep their short names, which do not fit a sentence."""

import re

from msgspec import Struct

_AGE = re.compile(r" (\d+) back")
_WORDS = {
    "brightness": ("brightness", "A bright spot"),
    "red": ("red light", "Red light"),
    "green": ("green light", "Green light"),
    "blue": ("blue light", "Blue light"),
    "shapes": ("shapes", "A shape"),
    "ink": ("ink", "Ink"),
    "motion": ("motion", "A spot growing brighter"),
    "brighter": ("brightening", "A spot growing brighter"),
    "darker": ("darkening", "A spot growing darker"),
}


class PlaneWords(Struct, frozen=True):
    title: str
    """What the plane holds, as in "brightness 2 steps ago"."""
    cause: str
    """What raises the plane's value, as the subject of a sentence."""


def words_for(plane: str) -> PlaneWords:
    # A stack of frames that have a history gives a plane two ages.
    name, age = _AGE.sub("", plane), sum(map(int, _AGE.findall(plane)))
    title, cause = _WORDS.get(name, (name, f"A high value of “{name}”"))
    when = {0: "", 1: " a step ago"}.get(age, f" {age} steps ago")
    return PlaneWords(title + when, cause + when)
