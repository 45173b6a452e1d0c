"""Finding the actions that do the same, such as a button that fires nothing."""

from functools import cache

import numpy as np

from graybox.envs.probing.console import Console
from graybox.envs.spec import EnvSpec

_PROBES, _PROBE_FRAMES, _LONGEST_PUSH = 150, 8, 40
_ALIKE = 0.97


def stand_ins(env: EnvSpec) -> list[int]:
    """For each action, the first that does the same."""
    twins = _twins(env.id or "") if env.is_atari else {}
    return [
        env.actions.index(twins[name]) if name in twins else own
        for own, name in enumerate(env.actions)
    ]


@cache
def _twins(env_id: str) -> dict[str, str]:
    console, alike = Console(env_id), []
    for _ in console.wander(_PROBES, _LONGEST_PUSH):
        screens = [screen.tobytes() for screen in console.outcomes(console.actions, _PROBE_FRAMES)]
        # While no action does anything, as in a pause, all look alike.
        if len(set(screens)) > 1:
            alike.append([[one == other for other in screens] for one in screens])
    if not alike:
        return {}
    firsts = (np.mean(alike, axis=0) >= _ALIKE).argmax(axis=1)
    return {
        name: console.actions[firsts[first]]
        for name, first in zip(console.actions, firsts, strict=True)
    }
