"""A sketch is a list of shapes on a stage of 4:3. `shared/sketch.css` gives each role its looks."""

from collections.abc import Iterable, Sequence
from itertools import product

from msgspec import Struct

from graybox.objects.floor import Point
from graybox.objects.tracking import Body

STAGE_WIDTH, STAGE_HEIGHT = 480, 360
LABEL_HEIGHT = 20
_LETTER_WIDTH, _LABEL_PADDING = 8.0, 12
_BOX_MARGIN = 3.5
_LONGEST_LABEL, _MOST_NOTES = 42, 8

Rectangle = tuple[float, float, float, float]
"""A rectangle is its left, top, right and bottom on the stage."""


class Stroke(Struct, frozen=True):
    role: str
    path: str
    """The data of an SVG path."""


class Tag(Struct, frozen=True):
    """A tag is a short text on a plate, and is placed by its middle."""

    role: str
    text: str
    x: float
    y: float
    width: float


class Grip(Struct, frozen=True):
    """A grip is where a user can take hold of an object. Its middle is in shares of the stage."""

    kind: int
    x: float
    y: float


class Sketch(Struct, frozen=True):
    strokes: tuple[Stroke, ...]
    tags: tuple[Tag, ...]
    grips: tuple[Grip, ...]


class Stage:
    """A stage takes places in the game's pixels, and keeps its tags clear of each other."""

    def __init__(self, width: int, height: int) -> None:
        self.size = width, height
        self.scale = STAGE_WIDTH / width, STAGE_HEIGHT / height
        self.tags: list[Tag] = []
        self._taken: list[Rectangle] = []

    def place(self, point: Point) -> Point:
        return point[0] * self.scale[0], point[1] * self.scale[1]

    def line(self, points: Iterable[Point]) -> str:
        return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in map(self.place, points))

    def ellipse(self, middle: Point, radius: float) -> str:
        """Return what is a circle in the game's pixels."""
        return _ellipse(self.place(middle), *self.place((radius, radius)))

    def dot(self, middle: Point, radius: float) -> str:
        """Return what is a circle on the stage."""
        return _ellipse(self.place(middle), radius, radius)

    def box(self, body: Body) -> Rectangle:
        (x, y), (width, height) = self.place(body[:2]), self.place(body[2:4])
        across, down = abs(width) / 2 + _BOX_MARGIN, abs(height) / 2 + _BOX_MARGIN
        return x - across, y - down, x + across, y + down

    def around(self, point: Point, radius: float) -> Rectangle:
        x, y = self.place(point)
        return x - radius, y - radius, x + radius, y + radius

    def keep_clear(self, area: Rectangle) -> None:
        self._taken.append(area)

    def tag_at(self, role: str, text: str, points: Sequence[Point], *, is_needed: bool) -> None:
        """Put a tag on the first free point. If none is free, only a needed tag shows."""
        self._tag(role, text, list(map(self.place, points)), is_needed=is_needed)

    def tag_beside(self, role: str, text: str, area: Rectangle, *, is_needed: bool) -> None:
        (left, top, right, bottom), across = area, _width_of(text) / 2 + 3
        x, y, down = (left + right) / 2, (top + bottom) / 2, LABEL_HEIGHT / 2 + 2
        columns, rows = (right + across, left - across), (top - down, bottom + down)
        places = [(x, rows[0]), (columns[0], y), (columns[1], y), (x, rows[1])]
        self._tag(role, text, [*places, *product(columns, rows)], is_needed=is_needed)

    def note(self, text: str) -> None:
        """Put a tag in the top left corner, under those that are there."""
        places = [(0, 2 + (row + 0.5) * (LABEL_HEIGHT + 3)) for row in range(_MOST_NOTES)]
        self._tag("note", text, places, is_needed=False)

    def _tag(self, role: str, text: str, places: Sequence[Point], *, is_needed: bool) -> None:
        areas = [_on_stage(text, place) for place in places]
        area = next((area for area in areas if not self._covered(area)), None)
        if area is None and is_needed:
            area = min(areas, key=self._covered, default=None)
        if area is None:
            return
        left, top, right, bottom = area
        self._taken.append(area)
        text = text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
        x, y = round((left + right) / 2, 1), round((top + bottom) / 2, 1)
        self.tags.append(Tag(role, text, x, y, round(right - left)))

    def _covered(self, area: Rectangle) -> float:
        left, top, right, bottom = area
        return sum(
            (min(right, other[2]) - max(left, other[0]))
            * (min(bottom, other[3]) - max(top, other[1]))
            for other in self._taken
            if left < other[2] and other[0] < right and top < other[3] and other[1] < bottom
        )


def outline(area: Rectangle) -> str:
    left, top, right, bottom = area
    return f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z"


def _ellipse(middle: Point, across: float, down: float) -> str:
    (x, y), arc = middle, f"A{across:.1f} {down:.1f} 0 1 0"
    return f"M{x - across:.1f} {y:.1f}{arc} {x + across:.1f} {y:.1f}{arc} {x - across:.1f} {y:.1f}Z"


def _width_of(text: str) -> float:
    return _LETTER_WIDTH * min(len(text), _LONGEST_LABEL) + _LABEL_PADDING


def _on_stage(text: str, middle: Point) -> Rectangle:
    across, down = _width_of(text) / 2, LABEL_HEIGHT / 2
    x = min(max(middle[0], across + 2), STAGE_WIDTH - across - 2)
    y = min(max(middle[1], down + 2), STAGE_HEIGHT - down - 2)
    return x - across, y - down, x + across, y + down
