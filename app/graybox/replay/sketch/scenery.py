"""The scenery of one step gives each measurement its ruler, and each object its way."""

from dataclasses import replace
from math import ceil, copysign, floor

from graybox.objects.floor import Point, floor_of
from graybox.objects.measuring import NEVER, bounced
from graybox.objects.tracking import Body
from graybox.replay.sketch.rulers import RoundRuler, Ruler, StraightRuler, WindingRuler
from graybox.replay.sketch.shapes import Stage
from graybox.spaces.arrays import Array
from graybox.trees.object_questions import Measurement
from graybox.views.object_view import ObjectView

_ROOMS = {"room left": (0, -1), "room right": (0, 1), "room up": (1, -1), "room down": (1, 1)}
_AXES = {"x": 0, "y": 1, "dx": 0, "dy": 1}
_ARROWS = {"x speed": (0, 4), "y speed": (1, 4), "path x": (0, 1.5), "path y": (1, 2.5)}
"""These are too short to see, so each is drawn along its axis at this many times its length."""
_TRACK_BAND, _ARROW_BAND, _ARROW_REACH = 44, 15, 75
_TAG_GAP, _TAG_ROOM, _INNER_GAP = (50, 17), (30, 10), (92, 42)
"""These extents are in the stage's units."""
_MOST_BOUNCES = 12


class Scenery:
    def __init__(self, view: ObjectView, seen: Array, stage: Stage) -> None:
        self._finder, self._measurer, self._stage = view.finder, view.measurer, stage
        situation = view.situation_of(seen)
        self.player = situation.player
        self.bodies = (self.player, *situation.nearest)
        """The body of each kind that the tree sees, or None."""

    def trail(self, measurement: Measurement) -> list[Point]:
        """Return the flight or the path from which a measurement comes, if it has one."""
        kind, quantity = measurement.kind, measurement.quantity
        if (body := self.bodies[kind]) is None:
            return []
        if quantity in ("landing", "landing gap", "arrival"):
            return self._flight(body, self._finder.kinds[kind].bounces)
        if self._finder.is_maze and quantity in ("distance", "path x", "path y"):
            return floor_of(self._finder).path(self.player[:2], body[:2])
        return []

    def ruler(self, measurement: Measurement, value: float) -> Ruler | None:
        """Return None for what has no place on the screen at this step."""
        quantity, player, body = measurement.quantity, self.player, self.bodies[measurement.kind]
        if quantity in ("landing", "landing gap"):
            return self._track_ruler(measurement, body)
        if quantity in _ROOMS:
            axis, sign = _ROOMS[quantity]
            edge = player[axis] + sign * player[2 + axis] / 2
            reach = (edge, self._stage.size[axis]) if sign > 0 else (0, edge)
            return self._beside(player, axis, edge, sign, reach, _ARROW_BAND)
        if quantity in ("x", "y"):
            axis = _AXES[quantity]
            return self._beside(player, axis, 0, 1, self._field(axis), _TRACK_BAND)
        if quantity in _AXES:
            return self._across_field(_AXES[quantity], player[_AXES[quantity]], 1, body or player)
        if quantity == "distance" and not self._finder.is_maze:
            return RoundRuler(player[:2], (body or player)[:2])
        if body is None:
            return None
        if quantity == "distance":
            return WindingRuler(path) if len(path := self.trail(measurement)) > 1 else None
        if quantity == "arrival":
            return self._arrival_ruler(body) if value < NEVER else None
        if quantity in _ARROWS:
            (axis, scale), start = _ARROWS[quantity], body if "speed" in quantity else player
            length = max(_ARROW_REACH / self._stage.scale[axis], abs(value) * scale + 4)
            around = start[axis] - length, start[axis] + length
            return self._beside(start, axis, start[axis], scale, around, _ARROW_BAND)
        return None

    def _flight(self, body: Body, walls: tuple[int, int] | None) -> list[Point]:
        axis = self._measurer.track_axis
        if axis is None or not (steps := self._measurer.steps_to_track(self.player, body)):
            return []
        steps, place, speed = min(steps, NEVER), body[axis], body[4 + axis]
        times = []
        if walls and speed:
            low, gap = walls[0], walls[1] - walls[0]
            first, last = sorted(((place - low) / gap, (place + speed * steps - low) / gap))
            hits = range(ceil(first), floor(last) + 1)[:_MOST_BOUNCES]
            times = sorted((low + hit * gap - place) / speed for hit in hits)
        points = [
            (bounced(place + speed * time, walls), body[1 - axis] + body[5 - axis] * time)
            for time in (*times, steps)
        ]
        return [body[:2], *((other, along) if axis else (along, other) for along, other in points)]

    def _track_ruler(self, measurement: Measurement, body: Body | None) -> Ruler:
        axis, player = self._measurer.track_axis or 0, self.player
        flight, is_gap = self.trail(measurement), measurement.quantity == "landing gap"
        end = flight[-1] if flight else (body or player)[:2]
        scale = copysign(1, end[axis] - player[axis]) if is_gap else 1
        ruler = self._beside(player, axis, player[axis], scale, self._field(axis), _TRACK_BAND)
        level = player[1 - axis] if body else ruler.level
        return replace(ruler, level=level, is_mirrored=is_gap)

    def _arrival_ruler(self, body: Body) -> Ruler | None:
        axis = 1 - (self._measurer.track_axis or 0)
        if not (speed := abs(body[4 + axis])):
            return None
        scale = copysign(speed, body[axis] - self.player[axis])
        return self._across_field(axis, self.player[axis], scale, body)

    def _across_field(self, axis: int, origin: float, scale: float, body: Body) -> Ruler:
        level, band = body[1 - axis], self._field(1 - axis)
        tag_level = self._tag_level(self.player, 1 - axis)
        reach = self._field(axis)
        return StraightRuler(axis, origin, scale, level, band, reach, tag_level, is_wide=True)

    def _beside(
        self,
        body: Body,
        axis: int,
        origin: float,
        scale: float,
        reach: tuple[float, float],
        breadth: float,
    ) -> StraightRuler:
        """Return a ruler whose zones are a band through a body."""
        level, half = body[1 - axis], breadth / self._stage.scale[1 - axis]
        tag_level = self._tag_level(body, 1 - axis) if breadth == _TRACK_BAND else level
        band = level - half, level + half
        if breadth == _TRACK_BAND:
            room = (_TAG_ROOM[1 - axis] + 4) / self._stage.scale[1 - axis]
            band = min(band[0], tag_level - room), max(band[1], tag_level + room)
        return StraightRuler(axis, origin, scale, level, band, reach, tag_level)

    def _tag_level(self, body: Body, axis: int) -> float:
        """Tags stand between a body and the nearer edge, where least happens, if they fit."""
        size, scale = self._stage.size[axis], self._stage.scale[axis]
        place, outwards = body[axis], copysign(1, body[axis] - size / 2)
        level = place + outwards * (body[2 + axis] / 2 + _TAG_GAP[axis] / scale)
        if min(level, size - level) * scale >= _TAG_ROOM[axis]:
            return level
        return place - outwards * (body[2 + axis] / 2 + _INNER_GAP[axis] / scale)

    def _field(self, axis: int) -> tuple[float, float]:
        return self._finder.playfield if axis else (0, self._stage.size[0])
