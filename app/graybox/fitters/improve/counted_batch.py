"""A batch of games that counts the steps played in it, by which a search keeps to its budget."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graybox.envs.engine import EnvBatch
from graybox.spaces.arrays import Array, Legal


class CountedBatch:
    def __init__(self, batch: EnvBatch) -> None:
        self._batch, self.speed, self.steps = batch, batch.speed, 0
        self.legal: Legal = None

    def reset(self, seeds: Sequence[int]) -> Array:
        frames = self._batch.reset(seeds)
        self.legal = self._batch.legal
        return frames

    def step(self, actions: Array, playing: Array) -> tuple[Array, Array, Array]:
        self.steps += int(np.count_nonzero(playing))
        outcome = self._batch.step(actions, playing)
        self.legal = self._batch.legal
        return outcome

    def infos(self) -> Sequence[tuple[int, Any]]:
        return self._batch.infos()
