"""Actions as people read them: by what they do on the screen."""

import re

from msgspec import Struct

from graybox.envs.games import game_of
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


def action_labels(env: EnvSpec) -> list[ActionLabel]:
    moves = game_of(env.id).moves
    return [_label(action, moves) for action in env.actions]


def _label(action: str, moves: dict[str, str]) -> ActionLabel:
    fires = action.endswith("FIRE")
    stick = action.removesuffix("FIRE")
    direction = moves.get(stick, stick)
    if direction not in _ARROWS:
        return ActionLabel("Fire", "•") if fires else ActionLabel("Wait", "○")
    name = re.sub(r"(?<=.)(LEFT|RIGHT)", r"-\1", direction).capitalize()
    return ActionLabel(name + " + fire" * fires, _ARROWS[direction] + "•" * fires)
