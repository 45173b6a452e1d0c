"""The Atari emulator as an engine."""

import weakref
from dataclasses import replace
from typing import Any

import numpy as np
from ale_py import ALEState

from graybox.envs.atari.emulator_pool import borrow
from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.sticky_actions import StickyJoystick
from graybox.envs.engine import Step
from graybox.envs.record import PlayRules
from graybox.errors import GrayboxError
from graybox.spaces.arrays import Action, Array, Image

_NOOP = 0
_FIRE_PRESSES = 2  # A sticky action can swallow one press.


class AtariEngine:
    def __init__(
        self, env_id: str, kwargs: dict[str, Any], rules: PlayRules, actions: tuple[str, ...]
    ) -> None:
        emulator = borrow(env_id, kwargs)
        self._rules, self._actions = rules, actions
        self._atari, self._ale = emulator.atari, emulator.atari.ale
        self._emulator_skip: int | tuple[int, int] = emulator.settings["frameskip"]
        self._action_set = (
            self._ale.getLegalActionSet()
            if emulator.settings.get("full_action_space")
            else self._ale.getMinimalActionSet()
        )
        self._lives, self._dying = 0, facts_of(env_id).dying
        self._stickiness: float = emulator.settings["repeat_action_probability"]
        self._sticky_joystick = StickyJoystick(self._stickiness, None)
        self._power_on_state: ALEState | None = emulator.switched_on
        if self._ale.getFrameNumber() or "mode" in kwargs:
            # This game plays frames while it starts, as Berzerk does, so the emulator must draw
            # the sticky actions itself.
            self._ale.setFloat("repeat_action_probability", self._stickiness)
            self._sticky_joystick, self._power_on_state = StickyJoystick(0, None), None
            self._atari.load_game()
        else:
            weakref.finalize(self, emulator.give_back)
        if tuple(self._atari.get_action_meanings()) != actions:
            raise GrayboxError(
                f"{env_id} has {len(self._action_set)} actions that are not this model's "
                f"{len(actions)}. It was made for another game: distil or train it again."
            )

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        if seed is not None and self._power_on_state is not None:
            _, emulator_seed = self._atari.seed_game(seed)
            self._sticky_joystick = StickyJoystick(self._stickiness, int(emulator_seed))
            self._ale.restoreState(self._power_on_state)
            seed = None
        self._atari.reset(seed=seed)
        self._finish_frame(frame := self._begin_frame())
        self._lives = self._ale.lives()
        step = Step(frame, 0.0, self._lives, terminated=False, truncated=False)
        rng = self._atari.np_random
        if self._rules.max_noops:
            idle = int(rng.integers(1, self._rules.max_noops + 1))
            step = self._hold(_NOOP, self._frames_of(idle) if self._rules.pools_steps else idle)
        step = self._auto_fire(step)
        for _ in range(scramble):
            step = _followed_by(step, self.step(int(rng.integers(len(self._action_set)))))
            if step.over:
                return self.reset(None)
        return step

    def step(self, action: Action) -> Step:
        repeats = self._rules.frame_skip
        if self._rules.pools_steps:
            earlier, last = self._frames_of(repeats - 1), self._frames_of(1)
            step = self._hold(int(action), earlier + last, last if earlier else 0)
        else:
            step = self._hold(int(action), self._frames_of(repeats))
        lost_life, self._lives = step.lives < self._lives, step.lives
        return self._auto_fire(step) if lost_life and not step.over else step

    def picture(self, step: Step) -> Image:
        return step.frame

    def _auto_fire(self, step: Step) -> Step:
        if not self._rules.auto_fire:
            return step
        frames = _FIRE_PRESSES * self._frames_of(self._rules.frame_skip)
        return _followed_by(step, self._hold(self._actions.index("FIRE"), frames))

    def _frames_of(self, repeats: int) -> int:
        skip = self._emulator_skip
        if isinstance(skip, int):
            return skip * repeats
        return sum(int(self._atari.np_random.integers(*skip)) for _ in range(repeats))

    def _hold(self, action: int, frames: int, apart: int = 1) -> Step:
        """Hold a button, and show the brighter of the last frame and the one `apart` before it."""
        ale, button, press = self._ale, self._action_set[action], self._sticky_joystick.press
        reward = 0
        for _ in range(frames - apart):
            reward += ale.act(press(button), 1.0)
        frame = self._begin_frame()
        for _ in range(apart):
            reward += ale.act(press(button), 1.0)
        self._finish_frame(frame)
        terminated = ale.game_over(with_truncation=False)
        # ALE's frame counters are left out, as one of them runs on from game to game.
        lives = ale.lives()
        info = {"lives": lives} if lives or self._lives else None
        dying = self._dying is not None and int(ale.getRAM()[self._dying[0]]) in self._dying[1]
        truncated = ale.game_truncated()
        return Step(frame, float(reward), lives, terminated, truncated, None, info, dying)

    def _begin_frame(self) -> Array:
        """Return a new frame that holds the screen as it is now."""
        screen: Image = self._ale.getScreenRGB()
        return screen

    def _finish_frame(self, frame: Array) -> None:
        """Add the screen as it is now to a frame that holds an earlier one."""
        np.maximum(frame, self._ale.getScreenRGB(), out=frame)


def _followed_by(first: Step, second: Step) -> Step:
    return replace(second, reward=first.reward + second.reward)
