"""One game in progress."""

from collections.abc import Callable, Sequence

import numpy as np

from graybox.envs.engine import Engine, Step
from graybox.envs.episode_starts import Start
from graybox.spaces.arrays import Action, Array
from graybox.views.view import View


class Episode:
    """An episode is a game in progress, which its start and its actions determine.

    It owns the engine until it is dropped.
    """

    step: Step
    observations: list[Array]
    """The current frame as seen through each view."""

    def __init__(
        self,
        engine: Engine,
        start: Start,
        views: Sequence[View],
        rng: np.random.Generator | None = None,
        frame_of: Callable[[Step], Array] = lambda step: step.frame,
    ) -> None:
        self.start = start
        self.rng = rng or np.random.default_rng(start.seed)
        """The generator for the policy's own random draws."""
        self.length = 0
        self.score = 0.0
        self.engine = engine
        self._observers = [view.start() for view in views]
        self._frame_of = frame_of
        first = engine.reset(start.seed, start.scramble)
        self._show(first, frame_of(first), None)

    def advance(self, action: Action) -> None:
        step = self.engine.step(action)
        self.move_to(step, self._frame_of(step), action)

    def move_to(self, step: Step, frame: Array, action: Action) -> None:
        """Take a step that the engine has already made, and show `frame` to the views."""
        self.length += 1
        self._show(step, frame, action)

    def _show(self, step: Step, frame: Array, action: Action | None) -> None:
        self.step = step
        self.score += step.reward
        self.observations = [observe(frame, action) for observe in self._observers]
