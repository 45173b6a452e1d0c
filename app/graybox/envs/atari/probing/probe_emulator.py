"""A bare emulator to experiment with."""

from collections.abc import Iterator, Sequence

import numpy as np
from ale_py import AtariEnv

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.gym_ids import registration
from graybox.spaces.arrays import Image

_SERVE_FRAMES = 8


class ProbeEmulator:
    """A probe emulator always plays a game the same way, so all machines find the same facts."""

    def __init__(self, env_id: str) -> None:
        rom = registration(env_id).kwargs["game"]
        atari = AtariEnv(rom, frameskip=1, repeat_action_probability=0)
        atari.reset(seed=0)
        self._ale, self._rng = atari.ale, np.random.default_rng(0)
        names = atari.get_action_meanings()
        self._buttons = dict(zip(names, self._ale.getMinimalActionSet(), strict=True))
        self._serves = facts_of(env_id).waits_for_fire and "FIRE" in names
        self.actions = tuple(names)

    def wander(self, pushes: int, longest: int) -> Iterator[bool]:
        """Make random pushes, each of which holds one action for up to `longest` frames.

        After each push, yield whether it changed the score or the lives.
        """
        ale = self._ale
        for push in range(pushes):
            lives, action = ale.lives(), str(self._rng.choice(self.actions))
            scored = self._push(action, int(self._rng.integers(longest)) + 1)
            if is_over := ale.game_over():
                ale.reset_game()
            if (died := is_over or ale.lives() != lives) or push == 0:
                self._push("FIRE", _SERVE_FRAMES * self._serves)
            yield scored or died

    def steady_screen(self) -> Image:
        """Return the maximum of this screen and the next, as some things show on every other."""
        screen: Image = self._ale.getScreenRGB()
        np.maximum(screen, self.outcomes(self.actions[:1], 1)[0], out=screen)
        return screen

    def outcomes(
        self, actions: Sequence[str], frames: int, *, within_life: bool = False
    ) -> list[Image]:
        """Return the screen after holding each action from now. The game stays where it was."""
        state, lives, screens = self._ale.cloneState(), self._ale.lives(), []
        for action in actions:
            for _ in range(frames):
                self._push(action, 1)
                if within_life and self._ale.lives() != lives:
                    break
            screens.append(self._ale.getScreenRGB())
            self._ale.restoreState(state)
        return screens

    def film(self, action: str, frames_apart: int, count: int) -> list[Image]:
        """Return some screens while one action is held from now. The game stays where it was."""
        state, screens = self._ale.cloneState(), []
        for _ in range(count):
            self._push(action, frames_apart)
            screens.append(self._ale.getScreenRGB())
        self._ale.restoreState(state)
        return screens

    def _push(self, action: str, frames: int) -> bool:
        return sum(abs(self._ale.act(self._buttons[action], 1.0)) for _ in range(frames)) > 0
