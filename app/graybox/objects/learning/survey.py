"""A survey of a game: what random play shows, and what opposite pushes of the joystick change."""

from dataclasses import dataclass
from itertools import cycle

from graybox.envs.atari.probing.probe_emulator import ProbeEmulator
from graybox.envs.atari.probing.score_bar import playfield_of
from graybox.objects.patches import colour_codes
from graybox.spaces.arrays import Array

OPPOSITES = (("LEFT", "RIGHT"), ("UP", "DOWN"))
_TRIALS, _LONGEST_PUSH = 420, 70
_FRAMES_APART = 8


@dataclass(frozen=True)
class Trial:
    """A trial tries two opposite pushes from one moment. Its screens are colour codes."""

    pushes: tuple[str, str]
    halfway: Array
    """The playfield halfway through the first push, which shows what moves."""
    first: Array
    second: Array
    """This field and the one before are the playfield at the end of each push."""


@dataclass(frozen=True)
class Survey:
    playfield: tuple[int, int]
    trials: list[Trial]

    @property
    def screens(self) -> list[Array]:
        """One playfield from each trial."""
        return [trial.first for trial in self.trials]


def survey_game(env_id: str) -> Survey:
    """Survey single screens, on which sprites are neither smeared nor blended with the scene."""
    top, bottom = playfield_of(env_id)
    emulator = ProbeEmulator(env_id)
    pairs = [pair for pair in OPPOSITES if set(pair) <= set(emulator.actions)]
    trials = []
    for pair, _ in zip(cycle(pairs), emulator.wander(_TRIALS, _LONGEST_PUSH), strict=False):
        screens = emulator.film(pair[0], _FRAMES_APART, 2)
        screens += emulator.film(pair[1], 2 * _FRAMES_APART, 1)
        trials.append(Trial(pair, *(colour_codes(screen[top:bottom]) for screen in screens)))
    return Survey((top, bottom), trials)
