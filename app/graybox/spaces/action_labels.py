"""Actions as people read them: each has a name and a glyph."""

import re
from collections.abc import Sequence

from msgspec import Struct


class ActionLabel(Struct, frozen=True):
    name: str
    glyph: str


_WORD_GLYPHS = {
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
    "main": "↑",
    "clockwise": "↻",
    "anticlockwise": "↺",
    **dict.fromkeys(("coast", "drift", "relax", "wait", "stay", "noop", "none"), "○"),
}


def labels_for(names: Sequence[str]) -> list[ActionLabel]:
    """Choose a glyph for each name. If two would share one, all are numbered instead."""
    glyphs = [name if name.isdecimal() else _glyph(name) for name in names]
    if len(set(glyphs)) < len(glyphs):
        # An action that is known by a number must not show another.
        glyphs = [name.removeprefix("Action ") for name in names]
        if not all(re.fullmatch(r"-?\d+", glyph) for glyph in glyphs):
            glyphs = [str(number) for number in range(len(glyphs))]
    return list(map(ActionLabel, names, glyphs))


def _glyph(name: str) -> str:
    words = re.findall(r"[a-z]+", name.lower())
    return next((_WORD_GLYPHS[word] for word in words if word in _WORD_GLYPHS), name[:1].upper())
