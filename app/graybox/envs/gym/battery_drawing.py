"""The picture of battery dispatch: the battery's charge, and the prices and moves so far."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from graybox.spaces.arrays import Image

_PICTURE = (400, 600)
_TOP, _BOTTOM = 84, 324
_CELL_LEFT, _CELL_RIGHT, _CHART_LEFT, _CHART_RIGHT = 40, 130, 200, 572
_SHOWN_PRICES = (10, 150)
_INK, _GRAY, _FAINT, _RED = (39, 45, 61), (150, 156, 170), (228, 231, 237), (214, 57, 57)
# These are the colours that the viewer gives to the first move and to the third.
_BOUGHT, _SOLD = (122, 85, 208), (16, 160, 118)
_LEVEL = (140, 176, 226)
_MOVE_COLOURS = (_BOUGHT, _GRAY, _SOLD)
Colour = tuple[int, int, int]


class Hour(NamedTuple):
    price: float
    action: int
    broke: bool
    """Whether this move broke one of the battery's limits."""


def draw_battery(
    past: Sequence[Hour], soc: float, price: float, limits: tuple[int, int], hours: int
) -> Image:
    picture: Image = np.full((*_PICTURE, 3), 255, np.uint8)
    _draw_cell(picture, soc, limits, _RED if past and past[-1].broke else _INK)
    _draw_prices(picture, past, price, hours)
    for left, colour, words in (
        (0, _BOUGHT, "Charge"),
        (104, _SOLD, "Discharge"),
        (234, _RED, "Limit broken"),
    ):
        cv2.circle(picture, (_CHART_LEFT + left + 5, 367), 5, colour, -1, cv2.LINE_AA)
        _write(picture, words, (_CHART_LEFT + left + 17, 373), 0.55, _INK)
    return picture


def _draw_cell(picture: Image, soc: float, limits: tuple[int, int], outline: Colour) -> None:
    def height(percent: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * percent / 100)

    _write(picture, f"{soc:.0f} %", (_CELL_LEFT - 4, 48), 0.8, outline)
    cv2.rectangle(picture, (_CELL_LEFT, height(soc)), (_CELL_RIGHT, _BOTTOM), _LEVEL, -1)
    for limit in limits:
        cv2.line(picture, (_CELL_LEFT, height(limit)), (_CELL_RIGHT, height(limit)), _RED, 1)
        _write(picture, str(limit), (_CELL_RIGHT + 12, height(limit) + 5), 0.5, _GRAY)
    cv2.rectangle(picture, (_CELL_LEFT - 4, _TOP - 4), (_CELL_RIGHT + 4, _BOTTOM + 4), outline, 3)
    cv2.rectangle(picture, (_CELL_LEFT + 27, _TOP - 16), (_CELL_RIGHT - 27, _TOP - 4), outline, -1)


def _draw_prices(picture: Image, past: Sequence[Hour], price: float, hours: int) -> None:
    def point(hour: int, value: float) -> tuple[int, int]:
        x = np.interp(hour, (0, hours), (_CHART_LEFT, _CHART_RIGHT))
        return round(x), round(np.interp(value, _SHOWN_PRICES, (_BOTTOM, _TOP)))

    day, hour = divmod(len(past), 24)
    _write(picture, f"{price:.0f} EUR/MWh", (_CHART_LEFT, 48), 0.8, _INK)
    _write(picture, f"Day {day + 1}, {hour:02}:00", (_CHART_RIGHT - 122, 48), 0.55, _GRAY)
    for midnight in range(0, hours + 1, 24):
        bottom, top = (point(midnight, edge) for edge in _SHOWN_PRICES)
        cv2.line(picture, bottom, top, _FAINT, 1)
    cv2.line(picture, (_CHART_LEFT, _BOTTOM), (_CHART_RIGHT, _BOTTOM), _GRAY, 1)
    points = [point(at, value) for at, value in enumerate([*(each.price for each in past), price])]
    cv2.polylines(picture, [np.array(points)], False, _GRAY, 1, cv2.LINE_AA)
    for place, each in zip(points, past, strict=False):
        colour = _RED if each.broke else _MOVE_COLOURS[each.action]
        cv2.circle(picture, place, 2 if colour == _GRAY else 4, colour, -1, cv2.LINE_AA)
    cv2.circle(picture, points[-1], 6, _INK, 2, cv2.LINE_AA)


def _write(picture: Image, words: str, place: tuple[int, int], size: float, colour: Colour) -> None:
    cv2.putText(picture, words, place, cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
