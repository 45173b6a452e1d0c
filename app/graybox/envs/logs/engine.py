"""An engine that shows stored observations, for a model whose environment is not at hand."""

from graybox.envs.engine import Step
from graybox.spaces.arrays import Action, Array


class LogEngine:
    """This engine shows the same rows in order, whatever the seed and the actions."""

    def __init__(self, rows: Array) -> None:
        self._rows, self._row = rows, 0

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        self._row = -1
        return self.step(0)

    def step(self, action: Action) -> Step:
        self._row += 1
        return Step(self._rows[self._row], 0.0, 0, False, self._row == len(self._rows) - 1)

    def picture(self, step: Step) -> None:
        return None
