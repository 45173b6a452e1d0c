"""Actions as people read them: by what they do on the screen."""

import re
from functools import lru_cache

from msgspec import Struct

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.spec import EnvSpec

_ARROWS = {
    "UP": "↑",
    "DOWN": "↓",
    "LEFT": "←",
    "RIGHT": "→",
    "UPLEFT": "↖",
    "UPRIGHT": "↗",
    "DOWNLEFT": "↙",
    "DOWNRIGHT": "↘",
}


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


def action_labels(env: EnvSpec) -> list[ActionLabel]:
    if env.is_atari:
        return [_label(env.id or "", action) for action in env.actions]
    glyphs = [name if name.isdecimal() else _glyph(name) for name in env.actions]
    if len(set(glyphs)) < len(glyphs):
        glyphs = [str(number) for number in range(len(glyphs))]
    return list(map(ActionLabel, env.actions, glyphs))


def _glyph(name: str) -> str:
    words = re.findall(r"[a-z]+", name.lower())
    return next((_WORD_GLYPHS[word] for word in words if word in _WORD_GLYPHS), name[:1].upper())


@lru_cache(maxsize=1024)
def _label(env_id: str, action: str) -> ActionLabel:
    fires = action.endswith("FIRE")
    stick = action.removesuffix("FIRE")
    direction = facts_of(env_id).moves.get(stick, stick)
    if direction not in _ARROWS:
        return ActionLabel("Fire", "•") if fires else ActionLabel("Wait", "○")
    name = re.sub(r"(?<=.)(LEFT|RIGHT)", r"-\1", direction).capitalize()
    return ActionLabel(name + " + fire" * fires, _ARROWS[direction] + "•" * fires)
