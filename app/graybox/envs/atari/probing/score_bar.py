"""Finding the score bar: rows at the top or bottom that change only when score or lives do."""

from functools import cache

import numpy as np

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.probing.probe_emulator import ProbeEmulator
from graybox.envs.atari.screen_size import SCREEN

WHOLE_SCREEN = (2, SCREEN.height)
_PUSHES, _LONGEST_PUSH = 1_200, 16
_LAG = 3
"""The bar may lead or trail the emulator's own count by this many pushes."""
_MAX_BAR_ROWS = 45
_MIN_CHANGES, _MIN_EXCESS = 3, 0.7
_CELL = 4


def playfield_of(env_id: str) -> tuple[int, int]:
    """Return the screen rows [top, bottom) where play happens."""
    return facts_of(env_id).playfield or find_playfield(env_id)


@cache
def find_playfield(env_id: str) -> tuple[int, int]:
    """Return the rows clear of the score bar, or the whole screen if random play shows none."""
    emulator, events, changes = ProbeEmulator(env_id), [], []
    before = emulator.steady_screen()
    for event in emulator.wander(_PUSHES, _LONGEST_PUSH):
        screen = emulator.steady_screen()
        events.append(event)
        changes.append((screen != before).reshape(len(screen), -1).any(axis=1))
        before = screen
    near_event = np.convolve(events, np.ones(2 * _LAG + 1), "same") > 0
    changed = np.array(changes)[:, : WHOLE_SCREEN[1]]
    change_counts = changed.sum(axis=0)
    # Where points come all the time, every row changes near one, so the share must beat chance.
    excess = (changed[near_event].sum(axis=0) / change_counts.clip(1) - near_event.mean()) / max(
        1 - near_event.mean(), 1e-9
    )
    bar = np.flatnonzero((change_counts >= _MIN_CHANGES) & (excess >= _MIN_EXCESS))
    top, bottom = WHOLE_SCREEN
    top, bottom = (
        int(bar[bar < _MAX_BAR_ROWS].max(initial=top - 1)) + 1,
        int(bar[bar >= bottom - _MAX_BAR_ROWS].min(initial=bottom)),
    )
    return top + (bottom - top) % _CELL, bottom
