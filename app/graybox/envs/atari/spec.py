"""An Atari game, with the rules that it is played by."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from graybox.envs.atari.coded_engine import CodedEngine
from graybox.envs.atari.emulator_pool import borrow
from graybox.envs.atari.engine import AtariEngine
from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.joystick import JoystickActions
from graybox.envs.atari.probing.score_bar import WHOLE_SCREEN, playfield_of
from graybox.envs.atari.screen_size import SCREEN
from graybox.envs.engine import Engine
from graybox.envs.record import EnvRecord, PlayRules
from graybox.envs.spec import EnvSpec, Stills
from graybox.settings.domain_defaults import ATARI_BUDGET, ATARI_DISPLAY
from graybox.spaces.arrays import Array

_COVER_MOVES = 140
_POWER_ON_STEPS = 10  # The console's power-on picture is no part of the game.


@dataclass(frozen=True, kw_only=True)
class AtariSpec(EnvSpec):
    id: str
    rules: PlayRules

    domain = "atari"
    budget = ATARI_BUDGET
    display = ATARI_DISPLAY
    starts_alike = True
    frame_is_picture = True
    warm_up_steps = 4  # The power-on picture lingers in the views of these steps.
    longest_episode = 108_000  # The emulator ends a game after this many frames.

    @staticmethod
    def of(
        env_id: str, actions: tuple[str, ...], rules: PlayRules, kwargs: dict[str, Any]
    ) -> "AtariSpec":
        joystick = JoystickActions(actions, env_id=env_id)
        return AtariSpec(
            id=env_id, observation_space=SCREEN, action_space=joystick, kwargs=kwargs, rules=rules
        )

    @staticmethod
    def with_default_rules(env_id: str, kwargs: dict[str, Any]) -> "AtariSpec":
        emulator = borrow(env_id, kwargs)
        actions, settings = tuple(emulator.atari.get_action_meanings()), emulator.settings
        emulator.give_back()
        rules = PlayRules(
            frame_skip=4 if settings["frameskip"] == 1 else 1,
            max_noops=0 if settings["repeat_action_probability"] else 30,
            auto_fire=facts_of(env_id).waits_for_fire and "FIRE" in actions,
        )
        return AtariSpec.of(env_id, actions, rules, kwargs)

    @property
    def title(self) -> str:
        return facts_of(self.id).title

    def make_engine(self, *, draws: bool = False) -> Engine:
        return AtariEngine(self.id, self.kwargs, self.rules, self.action_space.names)

    def make_coded_engine(self, frame: Array) -> Engine:
        return CodedEngine(self.id, self.kwargs, self.rules, self.action_space.names, frame)

    def playfield(self) -> tuple[int, int] | None:
        rows = playfield_of(self.id)
        return None if rows == WHOLE_SCREEN else rows

    def stills(self) -> Stills:
        frames = [step.frame for step in self._random_play(self.make_engine(), _COVER_MOVES)]
        return Stills(
            frames[-1], np.median(frames[_POWER_ON_STEPS + 1 :: 10], axis=0).astype(np.uint8)
        )

    def adopt(self, other: EnvSpec) -> EnvSpec:
        if (other.domain, other.title) != (self.domain, self.title):
            raise self._other_game_error(other)
        if other.id != self.id or not isinstance(other, AtariSpec):
            return other
        # Other arguments leave alone each rule that an agent's wrapper has set.
        usual = AtariSpec.with_default_rules(self.id, self.kwargs).rules
        return other if self.rules == usual else replace(other, rules=self.rules)

    def record(self) -> EnvRecord:
        return structs.replace(super().record(), rules=self.rules)
