"""Finding the actions that do the same, such as a button that fires nothing."""

from collections import defaultdict
from functools import cache

from graybox.envs.atari.probing.probe_emulator import ProbeEmulator

_PROBES, _LONGEST_PUSH = 100, 40
_HELD_FRAMES = 60
"""An action is held this long so as to meet rare moments.

Pong's button, for example, counts only while the paddle hits the ball.
"""


@cache
def find_equivalent_actions(env_id: str) -> dict[str, str]:
    """Map each action that has an equivalent to the first action of its group.

    One difference separates two actions for good, because a rare moment may decide the game.
    """
    emulator = ProbeEmulator(env_id)
    groups = [list(emulator.actions)]
    for _ in emulator.wander(_PROBES, _LONGEST_PUSH):
        alike = defaultdict(list)
        for group in groups:
            # After a lost life Graybox serves by itself, so a button that serves does nothing.
            screens = emulator.outcomes(group, _HELD_FRAMES, within_life=True)
            for action, screen in zip(group, screens, strict=True):
                alike[group[0], screen.tobytes()].append(action)
        if not (groups := [group for group in alike.values() if len(group) > 1]):
            break
    return {action: group[0] for group in groups for action in group}
