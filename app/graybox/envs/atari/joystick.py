"""The actions of an Atari game, which are named by what they do on the screen."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.probing.equivalent_actions import find_equivalent_actions
from graybox.errors import GrayboxError
from graybox.spaces.action_labels import ActionLabel
from graybox.spaces.discrete_actions import DiscreteActions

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


class JoystickActions(DiscreteActions, frozen=True, kw_only=True):
    """These are the actions of an Atari game.

    Their names are the emulator's, such as UPLEFTFIRE.
    """

    env_id: str

    def labels(self) -> list[ActionLabel]:
        return [_label(self.env_id, name) for name in self.names]

    def canonical_actions(self) -> list[int]:
        first = find_equivalent_actions(self.env_id)
        return [self.names.index(first.get(name, name)) for name in self.names]

    def with_names(self, names: Sequence[str]) -> Self:
        raise GrayboxError("An Atari game names its own actions. Leave the action names out.")


@lru_cache(maxsize=1024)
def _label(env_id: str, action: str) -> ActionLabel:
    fires = action.endswith("FIRE")
    stick = action.removesuffix("FIRE")
    direction = facts_of(env_id).moves.get(stick, stick)
    if direction not in _ARROWS:
        return ActionLabel("Fire", "•") if fires else ActionLabel("Wait", "○")
    name = re.sub(r"(?<=.)(LEFT|RIGHT)", r"-\1", direction).capitalize()
    return ActionLabel(name + " + fire" * fires, _ARROWS[direction] + "•" * fires)
