"""One game in progress."""

from collections.abc import Sequence

import numpy as np

from graybox.envs.engine import Engine, Image, Step
from graybox.envs.starts import Start
from graybox.envs.views import View


class Episode:
    """A game is its start and its actions. It owns the engine until it is dropped."""

    step: Step
    observations: list[Image]
    """The current frame through each view."""

    def __init__(self, engine: Engine, start: Start, views: Sequence[View]) -> None:
        self.start = start
        self.rng = np.random.default_rng(start.seed)
        """For the policy's own draws."""
        self.length = 0
        self.score = 0.0
        self.engine = engine
        self._observers = [view.start() for view in views]
        self._arrive(engine.reset(start.seed, start.scramble))

    def advance(self, action: int) -> None:
        self.length += 1
        self._arrive(self.engine.step(action))

    def _arrive(self, step: Step) -> None:
        self.step = step
        self.score += step.reward
        self.observations = [observe(step.frame) for observe in self._observers]
