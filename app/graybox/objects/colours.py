"""Colour codes: their blends, their RGB values and their plain names."""

from colorsys import rgb_to_hsv

_CHANNELS = (0xF800, 0x07E0, 0x001F)
_HUES = (
    *((15, "red"), (42, "orange"), (70, "yellow"), (160, "green"), (195, "turquoise")),
    *((255, "blue"), (290, "purple"), (345, "pink"), (361, "red")),
)
"""Each name is for the hues below its angle."""


def blend(one: int, other: int) -> int:
    """Return the colour that the brighter of two screens shows where they have these two."""
    return sum(max(one & channel, other & channel) for channel in _CHANNELS)


def rgb_of(code: int) -> tuple[int, int, int]:
    return (code >> 11) << 3, (code >> 5 & 0x3F) << 2, (code & 0x1F) << 3


def colour_name(code: int) -> str:
    hue, saturation, value = rgb_to_hsv(*(channel / 255 for channel in rgb_of(code)))
    if value < 0.15 or saturation < 0.15:
        return "black" if value < 0.15 else "gray" if value < 0.72 else "white"
    return next(name for angle, name in _HUES if 360 * hue < angle)
