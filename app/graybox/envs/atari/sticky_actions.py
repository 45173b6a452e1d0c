"""Sticky actions, drawn as the emulator itself would draw them.

The emulator can be seeded only by loading the ROM again, which takes as long as 400 steps.
"""

from collections.abc import Iterator

import numpy as np
from ale_py import Action

_DRAWS_PER_BLOCK = 1024


class StickyJoystick:
    """A sticky joystick has some chance of staying where it was on each frame."""

    def __init__(self, chance: float, seed: int | None) -> None:
        self._held: Action = Action.NOOP
        self._moves = _moves(float(np.float32(chance)), np.random.RandomState(seed))

    def press(self, button: Action) -> Action:
        """Return the action that reaches the game on this frame."""
        if next(self._moves):
            self._held = button
        return self._held


def _moves(chance: float, rng: np.random.RandomState) -> Iterator[bool]:
    """Yield, for each frame, whether the joystick follows the new action."""
    while True:
        # Every other draw is the second player's.
        draws = rng.randint(2**32, size=2 * _DRAWS_PER_BLOCK, dtype=np.uint32)[::2]
        yield from (draws / 2**32 >= chance).tolist()
