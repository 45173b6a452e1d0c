"""Following objects from step to step, which gives them speeds and bridges their flicker."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from graybox.objects.locating import Box

if TYPE_CHECKING:
    from graybox.objects.finder import Finder

_REMEMBERED_STEPS = 2
_LONGEST_STRIDE = 24
"""An object that is further than this many pixels from where one was expected is a new one."""
_JITTER = 1.5
"""A speed that changes by no more than this is the same speed, rounded to other pixels."""

Walls = tuple[int, int, int]
"""Walls are an axis, and the two places along it between which a body bounces."""


class Body(NamedTuple):
    """A body is one object: its middle and its size in pixels, and its speed in pixels a step."""

    x: float
    y: float
    width: float
    height: float
    x_speed: float = 0
    y_speed: float = 0
    unseen: int = 0
    """The number of steps since it was last on the screen."""


class Tracker:
    """A tracker takes the boxes of one episode's screens in order."""

    def __init__(self, finder: "Finder") -> None:
        self._finder = finder
        self._bodies: list[list[Body]] = [[] for _ in finder.kinds]

    def update(self, boxes: list[list[Box]]) -> list[list[Body]]:
        """Return the bodies of each kind. The player has one, from the first sight of it on."""
        bodies = [self._player(boxes[0])]
        for kind, own, before in zip(
            self._finder.kinds[1:], boxes[1:], self._bodies[1:], strict=True
        ):
            seen = list(map(_body_in, own))
            walls = (int(self._finder.moves_down), *kind.bounces) if kind.bounces else None
            bodies.append(seen if kind.is_still else _follow(before, seen, walls))
        self._bodies = bodies
        return bodies

    def _player(self, boxes: list[Box]) -> list[Body]:
        """While the player is hidden, it stands where it was last seen."""
        before = self._bodies[0][0] if self._bodies[0] else None
        if not boxes:
            return [Body(*before[:4], unseen=before.unseen + 1)] if before else []
        width, height = self._finder.kinds[0].size

        def unlikeness(body: Body) -> float:
            stride = abs(body.x - before.x) + abs(body.y - before.y) if before else 0
            return abs(body.width - width) + abs(body.height - height) + min(stride / 4, 6)

        now = min(map(self._uncut, boxes), key=unlikeness)
        if before is None or before.unseen:
            return [now]
        x_speed, y_speed = now.x - before.x, now.y - before.y
        if abs(x_speed) + abs(y_speed) > 2 * _LONGEST_STRIDE:
            return [now]
        return [Body(*now[:4], x_speed, y_speed)]

    def _uncut(self, box: Box) -> Body:
        """Give the player its usual height where the playfield's top or bottom cuts it off."""
        left, top, width, height = box
        usual, (first, end) = self._finder.kinds[0].size[1], self._finder.playfield
        if height < usual and (top == first or top + height == end):
            top, height = top - (usual - height) * (top == first), usual
        return Body(left + width / 2, top + height / 2, width, height)


@lru_cache(maxsize=1024)
def _body_in(box: Box) -> Body:
    """Most of a crowd is where it was a step ago, so the bodies are kept."""
    left, top, width, height = box
    return Body(left + width / 2, top + height / 2, width, height)


def _follow(before: list[Body], seen: list[Body], walls: Walls | None) -> list[Body]:
    """Pair each body with the one that was expected closest to it, closest pairs first."""
    if not before:
        return seen
    if len(before) == len(seen) == 1 and before[0][:2] != seen[0][:2]:
        # A lone ball or paddle needs no search.
        (lone,), (found,) = before, seen
        way = abs(found.x - (lone.x + lone.x_speed)) + abs(found.y - (lone.y + lone.y_speed))
        if way <= _LONGEST_STRIDE:
            return [_moved(lone, found, walls)]
    # Most of a crowd stands still on most steps, and so needs no search.
    standing = {body[:2] for body in before if not (body.x_speed or body.y_speed)}
    standing &= {body[:2] for body in seen}
    bodies = [body for body in seen if body[:2] in standing]
    old = {n: body for n, body in enumerate(before) if body[:2] not in standing}
    new = {n: body for n, body in enumerate(seen) if body[:2] not in standing}
    expected = [(n, body.x + body.x_speed, body.y + body.y_speed) for n, body in old.items()]
    pairs = [
        (gap, was, now)
        for now, body in new.items()
        for was, x, y in expected
        if (gap := abs(body.x - x) + abs(body.y - y)) <= _LONGEST_STRIDE
    ]
    for _, was, now in sorted(pairs):
        if was in old and now in new:
            bodies.append(_moved(old.pop(was), new.pop(now), walls))
    remembered = [
        Body(body.x + body.x_speed, body.y + body.y_speed, *body[2:6], body.unseen + 1)
        for body in old.values()
        if body.unseen < _REMEMBERED_STEPS
    ]
    return [*bodies, *new.values(), *remembered]


def _moved(was: Body, now: Body, walls: Walls | None) -> Body:
    x_speed, y_speed = speeds = [now.x - was.x, now.y - was.y]
    if walls:
        # Around a bounce, the way from one place to the next is shorter than the way flown.
        axis, low, high = walls
        flown, room = abs(was[4 + axis]), min(now[axis] - low, high - now[axis])
        is_slowed = abs(speeds[axis] - was[4 + axis]) > _JITTER and abs(speeds[axis]) <= flown
        if is_slowed and room < 2 * flown and abs(speeds[1 - axis] - was[5 - axis]) <= _JITTER:
            speeds[axis] = flown if now[axis] - low == room else -flown
            return Body(*now[:4], speeds[0], speeds[1])
    is_steady = abs(x_speed - was.x_speed) <= _JITTER and abs(y_speed - was.y_speed) <= _JITTER
    if is_steady and (x_speed or y_speed) and (was.x_speed or was.y_speed):
        # The mean of old and new, in quarters of a pixel, is exact on every processor.
        x_speed = round(2 * (x_speed + was.x_speed)) / 4
        y_speed = round(2 * (y_speed + was.y_speed)) / 4
    return Body(*now[:4], x_speed, y_speed)
