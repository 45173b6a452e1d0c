"""Measuring the player and the nearest object of each kind, which gives a tree its features."""

from collections.abc import Sequence
from math import sqrt
from typing import TYPE_CHECKING, NamedTuple

from graybox.objects.floor import FAR, floor_of
from graybox.objects.tracking import Body

if TYPE_CHECKING:
    from graybox.objects.finder import Finder, Kind

NEVER = 60
"""This is the arrival, in steps, of what is not coming or takes longer."""
_PATH_POINTS_AHEAD = 3

Move = tuple[int, int, int]
"""A move says how an action pushes the player to the right and down, and whether it fires."""

PLAYER_QUANTITIES = (
    *("x", "y", "width", "height", "x speed", "y speed"),
    *("room left", "room right", "room up", "room down"),
    *("last move x", "last move y", "last fire"),
)
_OBJECT_QUANTITIES = ("seen", "dx", "dy", "width", "height", "x speed", "y speed", "distance")
_TRACK_QUANTITIES = ("landing", "landing gap", "arrival")
_MAZE_QUANTITIES = ("path x", "path y")
_ABSENT = {"distance": FAR, "landing gap": FAR, "arrival": NEVER}


class Situation(NamedTuple):
    """A situation is all that the features of one step depend on."""

    player: Body
    last_move: Move
    nearest: tuple[Body | None, ...]
    """The nearest body of each kind after the player's, or None where there is none."""


class Measurer:
    def __init__(self, finder: "Finder") -> None:
        self._finder, self._floor = finder, floor_of(finder)
        self.track_axis = None if finder.moves_across == finder.moves_down else +finder.moves_down
        """The axis along which the player moves, 0 for x and 1 for y, if there is only one."""
        self.object_quantities = (
            _OBJECT_QUANTITIES
            + _TRACK_QUANTITIES * (self.track_axis is not None)
            + _MAZE_QUANTITIES * finder.is_maze
        )
        self._absent = [_ABSENT.get(quantity, 0) for quantity in self.object_quantities]
        kind = finder.kinds[0]
        self._unseen_player = Body(sum(kind.columns) / 2, sum(kind.rows) / 2, *kind.size)

    def situation(self, bodies: Sequence[Sequence[Body]], last_move: Move) -> Situation:
        player = bodies[0][0] if bodies[0] else self._unseen_player
        return Situation(player, last_move, tuple(self._nearest(player, own) for own in bodies[1:]))

    def measure(self, situation: Situation) -> list[float]:
        """Return the player's quantities, and then the object quantities of each other kind."""
        player = situation.player
        left, right, up, down = self._floor.room(player.x, player.y)
        across, along = player.width // 2, player.height // 2
        room = [left - across, right - across, up - along, down - along]
        values = [*player[:6], *[max(pixels, 0) for pixels in room], *situation.last_move]
        for kind, body in zip(self._finder.kinds[1:], situation.nearest, strict=True):
            values += self._measure_object(player, kind, body) if body else self._absent
        return values

    def steps_to_track(self, player: Body, body: Body) -> float | None:
        """Return the time until a body's middle is on the player's track, if it is coming.

        One that is not coming, but touches the track, is there already.
        """
        assert self.track_axis is not None
        axis = 1 - self.track_axis
        offset, speed = body[axis] - player[axis], body[4 + axis]
        if offset * speed < 0:
            return -offset / speed
        return 0 if abs(offset) <= (body[2 + axis] + player[2 + axis]) / 2 else None

    def can_land(self, kind: int) -> bool:
        """Tell whether a kind is ever on the player's track. A paddle across the court is not."""
        player, other = (
            own.columns if self.track_axis else own.rows
            for own in (self._finder.kinds[0], self._finder.kinds[kind])
        )
        return other[0] < player[1] and player[0] < other[1]

    def _nearest(self, player: Body, bodies: Sequence[Body]) -> Body | None:
        """For a player on a track, what moves away from that track counts last."""
        if len(bodies) < 2:
            return bodies[0] if bodies else None
        x, y = player[:2]
        gaps: Sequence[float] = [(body.x - x) ** 2 + (body.y - y) ** 2 for body in bodies]
        if self._finder.is_maze:
            lengths = self._floor.distances((x, y), [body[:2] for body in bodies])
            return min(zip(lengths, gaps, bodies, strict=True))[2]
        if self.track_axis is None:
            return min(zip(gaps, bodies, strict=True))[1]
        axis = 1 - self.track_axis
        leaving = [(body[axis] - player[axis]) * body[4 + axis] > 0 for body in bodies]
        return min(zip(leaving, gaps, bodies, strict=True))[2]

    def _measure_object(self, player: Body, kind: "Kind", body: Body) -> list[float]:
        dx, dy = body.x - player.x, body.y - player.y
        values = [1, dx, dy, *body[2:6]]
        if self._finder.is_maze:
            path = self._floor.path(player[:2], body[:2])
            if len(path) > _PATH_POINTS_AHEAD:
                (x, y), (next_x, next_y) = path[0], path[_PATH_POINTS_AHEAD]
                dx, dy = next_x - x, next_y - y
            return [*values, *self._floor.distances(player[:2], [body[:2]]), dx, dy]
        values.append(round(sqrt(dx * dx + dy * dy)))
        if (axis := self.track_axis) is None:
            return values
        steps, place = self.steps_to_track(player, body), body[axis]
        if steps is not None:
            place = bounced(place + body[4 + axis] * min(steps, NEVER), kind.bounces)
        landing = round(place - player[axis])
        arrival = NEVER if steps is None else min(round(steps), NEVER)
        return [*values, landing, abs(landing), arrival]


def bounced(place: float, walls: tuple[int, int] | None) -> float:
    """Return where something is that would have reached `place` if it did not bounce."""
    if walls is None:
        return place
    low, high = walls
    travelled = (place - low) % (2 * (high - low))
    return low + min(travelled, 2 * (high - low) - travelled)
