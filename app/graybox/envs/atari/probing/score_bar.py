"""Finding the score bar: rows at the top or bottom that change only when score or lives do."""

from functools import cache

import numpy as np

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.probing.probe_emulator import ProbeEmulator
from graybox.envs.atari.screen import SCREEN

WHOLE_SCREEN = (2, SCREEN.height)
_PUSHES, _LONGEST_PUSH = 1_200, 16
_LAG = 3
"""Pushes by which the bar may lead or trail the emulator's own count."""
_MARGIN = 45
_FEWEST_CHANGES, _TIED = 3, 0.7
_CELL = 4


def playfield_of(env_id: str) -> tuple[int, int]:
    """The screen rows [top, bottom) where play happens."""
    return facts_of(env_id).playfield or find_playfield(env_id)


@cache
def find_playfield(env_id: str) -> tuple[int, int]:
    """The whole screen, if random play shows no bar."""
    console, counted, changes = ProbeEmulator(env_id), [], []
    before = console.steady_screen()
    for event in console.wander(_PUSHES, _LONGEST_PUSH):
        screen = console.steady_screen()
        counted.append(event)
        changes.append((screen != before).reshape(len(screen), -1).any(axis=1))
        before = screen
    near = np.convolve(counted, np.ones(2 * _LAG + 1), "same") > 0
    changed = np.array(changes)[:, : WHOLE_SCREEN[1]]
    often = changed.sum(axis=0)
    # Where points come all the time, every row changes near one, so the share must beat chance.
    excess = (changed[near].sum(axis=0) / often.clip(1) - near.mean()) / max(1 - near.mean(), 1e-9)
    bar = np.flatnonzero((often >= _FEWEST_CHANGES) & (excess >= _TIED))
    top, bottom = WHOLE_SCREEN
    top, bottom = (
        int(bar[bar < _MARGIN].max(initial=top - 1)) + 1,
        int(bar[bar >= bottom - _MARGIN].min(initial=bottom)),
    )
    return top + (bottom - top) % _CELL, bottom
