"""Matching a log's titles to an environment's names, which it may shorten or word otherwise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graybox.spaces.names import key_of

_SYNONYMS = {
    **dict.fromkeys(("pos", "location"), "position"),
    **dict.fromkeys(("v", "vel", "speed", "dot", "rate"), "velocity"),
    **dict.fromkeys(("theta", "th", "ang", "angular"), "angle"),
    **dict.fromkeys(("spin", "omega", "angvel", "thetadot", "thdot", "dtheta"), "angle velocity"),
    **dict.fromkeys(("vx", "xdot", "xvel", "velx"), "x velocity"),
    **dict.fromkeys(("vy", "ydot", "yvel", "vely"), "y velocity"),
    **dict.fromkeys(("contact", "touch"), "down"),
    **dict.fromkeys(("obs", "observation", "state"), ""),
}
_NUMBERED = re.compile(r"(\D*)(\d+)")
_SHORTEST_PREFIX = 3
_MOST_COMPARED = 100
"""Longer lists are matched by whole names only."""


@dataclass(frozen=True)
class NameMatch:
    places: tuple[int | None, ...]
    """For each name, the place of the title that means it, if one does."""
    sure: tuple[bool, ...]
    """Whether that title says the same, and not merely some of it."""

    @property
    def order(self) -> list[int] | None:
        """The place of each name's title, if all have one."""
        found = [place for place in self.places if place is not None]
        return found if len(found) == len(self.places) else None

    def misplaced(self, *, surely: bool) -> list[tuple[int, int]]:
        """Return each name's place and its title's, where those differ."""
        pairs = zip(enumerate(self.places), self.sure, strict=True)
        return [
            (own, at)
            for (own, at), sure in pairs
            if at is not None and at != own and sure == surely
        ]


def match_names(titles: Sequence[str], names: Sequence[str]) -> NameMatch:
    """A title and a name match if each is the other's one best."""
    spelt = {_spelling(title): place for place, title in enumerate(titles)}
    places = [spelt.get(_spelling(name)) for name in names]
    if len(set(map(_spelling, names))) < len(names):
        places = [None] * len(names)
    # A title such as x1 says only where it stands, and its numbers may count from 1.
    if None in places:
        is_numbered = [re.fullmatch(r"x?_?\d+", key_of(name)) for name in names]
        places = [
            None if numbered else at for at, numbered in zip(places, is_numbered, strict=True)
        ]
    sure = [place is not None for place in places]
    if None not in places or max(len(titles), len(names)) > _MOST_COMPARED or not titles:
        return NameMatch(tuple(places), tuple(sure))
    has_axes = any("x" in key_of(name).split("_") for name in names)
    said, meant = ([_ideas(own, has_axes=has_axes) for own in each] for each in (titles, names))
    likeness = np.array([[_likeness(title, name) for title in said] for name in meant])
    likeness[sure], likeness[:, [place for place in places if place is not None]] = 0, 0
    for name, title in np.argwhere(likeness > 0).tolist():
        rivals = np.append(likeness[name], likeness[:, title]) >= likeness[name, title]
        if rivals.sum() == 2:
            places[name], sure[name] = title, bool(likeness[name, title] == 1)
    return NameMatch(tuple(places), tuple(sure))


def order_by_number(titles: Sequence[str]) -> list[int] | None:
    """Return the order of titles such as `obs_1, obs_0`, which count from 0 or from 1."""
    matches = [match for title in titles if (match := _NUMBERED.fullmatch(key_of(title)))]
    numbers = [int(match[2]) for match in matches]
    if len(matches) < len(titles) or len({match[1] for match in matches}) != 1:
        return None
    first = min(*numbers, 1)
    is_complete = sorted(numbers) == list(range(first, first + len(numbers)))
    return np.argsort(numbers).tolist() if is_complete else None


def _spelling(name: str) -> str:
    return "_".join([key_of(name), *re.findall(r"[^\w\s\[\]().:/'-]", name.partition(" (")[0])])


def _ideas(text: str, *, has_axes: bool) -> set[str]:
    """Return what a name speaks of. Where there is only one axis, `x` is the position."""
    words = key_of(text.replace("'s ", " ")).split("_")
    ideas = {idea for word in words for idea in _SYNONYMS.get(word, word).split()}
    if _NUMBERED.fullmatch("".join(words)) and len(words[0]) == 1:
        return set()
    if not has_axes and "x" in ideas:
        ideas = ideas - {"x"} | {"position"}
    return ideas - {"position"} if ideas & {"x", "y", "velocity"} else ideas


def _likeness(title: set[str], name: set[str]) -> float:
    """Return the share of their ideas that both have, if one has all of the other's."""
    shared = sum(any(_is_short_for(own, other) for other in name) for own in title)
    if not shared or shared < min(len(title), len(name)) or all(map(str.isdigit, title)):
        return 0
    return min(shared / max(len(title), len(name)), 1 if title == name else 0.99)


def _is_short_for(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    return short == long or (len(short) >= _SHORTEST_PREFIX and long.startswith(short))
