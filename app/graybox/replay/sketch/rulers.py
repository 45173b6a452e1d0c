"""A ruler lays a measurement on the screen, so that its value and its limits have places."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import ceil, floor, hypot

from graybox.objects.floor import Point
from graybox.replay.sketch.shapes import Stage

_FURTHEST = 400
"""No line needs to be drawn further out than this many pixels."""
_TAG_INSET = (48, 20)
"""An open zone has its tag this far inside it on the stage, across or down."""


class Ruler(ABC):
    @property
    @abstractmethod
    def zone_role(self) -> str:
        """The role of its zones. Wide ones cover most of the game, and so are fainter."""

    @abstractmethod
    def point(self, value: float) -> Point:
        """Return the place of a value's marker."""

    @abstractmethod
    def limit(self, stage: Stage, value: float) -> str:
        """Return the line of all places with this value. It is empty if there are none."""

    @abstractmethod
    def zone(self, stage: Stage, low: float, high: float) -> str:
        """Return the area between two values, of which either may be infinite."""

    @abstractmethod
    def tag_places(self, stage: Stage, low: float, high: float) -> list[Point]:
        """Return places for a zone's tag, the best first. A zone that is out of sight has none."""

    def span(self, stage: Stage, value: float) -> str:
        """Return the line that is as long as the value."""
        return stage.line([self.point(0), self.point(value)])


@dataclass(frozen=True)
class StraightRuler(Ruler):
    axis: int
    origin: float
    scale: float
    """The pixels along the axis for each unit of the value."""
    level: float
    """The place of the marker on the other axis."""
    band: tuple[float, float]
    """The extent of its lines and zones on the other axis."""
    reach: tuple[float, float]
    """The extent of its zones along the axis."""
    tag_level: float
    is_mirrored: bool = False
    """Whether the value is a gap, which is the same on both sides of the origin."""
    is_wide: bool = False

    @property
    def zone_role(self) -> str:
        return "zone wide" if self.is_wide else "zone"

    def point(self, value: float) -> Point:
        return self._at(self.origin + self.scale * value, self.level)

    def limit(self, stage: Stage, value: float) -> str:
        if self.is_mirrored and value < 0:
            return ""
        places = (self.origin + scale * value for scale in self._scales)
        return "".join(
            stage.line(self._at(place, level) for level in self.band)
            for place in places
            if self.reach[0] <= place <= self.reach[1]
        )

    def zone(self, stage: Stage, low: float, high: float) -> str:
        near, far = self.band
        return "".join(
            stage.line(self._at(*at) for at in ((a, near), (b, near), (b, far), (a, far))) + "Z"
            for a, b in self._stretches(low, high)
        )

    def tag_places(self, stage: Stage, low: float, high: float) -> list[Point]:
        if not (stretches := self._stretches(low, high)):
            return []
        (first, last), inset = stretches[0], _TAG_INSET[self.axis] / stage.scale[self.axis]
        middle = (first + last) / 2
        if self.is_mirrored and low <= 0:
            middle = self.origin
        elif first == self.reach[0] and last < self.reach[1]:
            middle = max(middle, last - inset)
        elif last == self.reach[1] and first > self.reach[0]:
            middle = min(middle, first + inset)
        # A tag that gives way must stay in its own zone.
        alongs = [at for at in (middle, middle + inset, middle - inset) if first <= at <= last]
        aside = _TAG_INSET[1 - self.axis] / stage.scale[1 - self.axis]
        levels = self.tag_level, self.tag_level - aside, self.tag_level + aside
        return [self._at(along, level) for level in levels for along in alongs]

    @property
    def _scales(self) -> tuple[float, ...]:
        return (self.scale, -self.scale)[: 1 + self.is_mirrored]

    def _stretches(self, low: float, high: float) -> list[tuple[float, float]]:
        low = max(low, 0) if self.is_mirrored else low
        ends = [sorted(self.origin + scale * at for at in (low, high)) for scale in self._scales]
        cut = [(max(first, self.reach[0]), min(last, self.reach[1])) for first, last in ends]
        return [(first, last) for first, last in cut if first < last and low < high]

    def _at(self, along: float, level: float) -> Point:
        return (level, along) if self.axis else (along, level)


@dataclass(frozen=True)
class RoundRuler(Ruler):
    """A round ruler measures the distance from its middle."""

    middle: Point
    towards: Point

    @property
    def zone_role(self) -> str:
        return "zone wide"

    def point(self, value: float) -> Point:
        (x, y), (to_x, to_y) = self.middle, self.towards
        length = hypot(to_x - x, to_y - y)
        if not length:
            return x, y - value
        return x + (to_x - x) * value / length, y + (to_y - y) * value / length

    def limit(self, stage: Stage, value: float) -> str:
        return stage.ellipse(self.middle, value) if 0 < value < _FURTHEST else ""

    def zone(self, stage: Stage, low: float, high: float) -> str:
        if high <= 0 or low >= _FURTHEST:
            return ""
        return stage.ellipse(self.middle, min(high, _FURTHEST)) + self.limit(stage, low)

    def tag_places(self, stage: Stage, low: float, high: float) -> list[Point]:
        if high <= 0:
            return []
        (x, y), inset = self.middle, _TAG_INSET[1] / stage.scale[1]
        radius = low + min(inset, (high - low) / 2) if low > 0 else max(high - inset, high / 2)
        places = [(x, y - radius), (x, y + radius), (x - radius, y), (x + radius, y)]
        return [(x, y) for x, y in places if 0 < x < stage.size[0] and 0 < y < stage.size[1]]


@dataclass(frozen=True)
class WindingRuler(Ruler):
    """A winding ruler measures along a path through a maze, whose points are evenly spaced."""

    path: list[Point]

    @property
    def zone_role(self) -> str:
        return "lane"

    def point(self, value: float) -> Point:
        steps = min(max(value / self._stride, 0), len(self.path) - 1)
        (x, y), (next_x, next_y) = self.path[floor(steps)], self.path[ceil(steps)]
        return x + (next_x - x) * (steps % 1), y + (next_y - y) * (steps % 1)

    def limit(self, stage: Stage, value: float) -> str:
        if not 0 <= value <= self._length:
            return ""
        (x, y), first = self.point(value), min(int(value / self._stride), len(self.path) - 2)
        is_level = self.path[first][1] == self.path[first + 1][1]
        return stage.line([(x, y - 7), (x, y + 7)] if is_level else [(x - 4, y), (x + 4, y)])

    def zone(self, stage: Stage, low: float, high: float) -> str:
        low, high = max(low, 0), min(high, self._length)
        if low >= high:
            return ""
        between = self.path[ceil(low / self._stride) : floor(high / self._stride) + 1]
        return stage.line([self.point(low), *between, self.point(high)])

    def tag_places(self, stage: Stage, low: float, high: float) -> list[Point]:
        low, high = max(low, 0), min(high, self._length)
        middles = [self.point(low + share * (high - low)) for share in (0.5, 0.8, 0.2)]
        # A tag on the path would hide it.
        across, down = (inset / scale for inset, scale in zip(_TAG_INSET, stage.scale, strict=True))
        sides = [(0, -down), (0, down), (-across / 1.5, 0), (across / 1.5, 0)]
        return [(x + dx, y + dy) for x, y in middles for dx, dy in sides if low < high]

    def span(self, stage: Stage, value: float) -> str:
        return self.zone(stage, 0, value)

    @property
    def _stride(self) -> float:
        (x, y), (next_x, next_y) = self.path[:2]
        return hypot(next_x - x, next_y - y)

    @property
    def _length(self) -> float:
        return self._stride * (len(self.path) - 1)
