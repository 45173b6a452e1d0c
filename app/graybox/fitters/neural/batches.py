"""Samples as tensors, in shuffled batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from torch import Tensor

from graybox.fitters.samples import Samples
from graybox.fitters.shared_settings import FitterSettings


@dataclass(frozen=True)
class Rows:
    observations: Tensor
    """The observations as the view gives them, of shape (rows, features)."""
    targets: Tensor
    """The oracle's probabilities times the row's weight, as (rows, actions)."""
    rest: Tensor | None = None
    """The probabilities that frozen leaves add to the mixture, as (rows, actions)."""

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: Tensor) -> "Rows":
        rows = rows.to(self.targets.device)
        observations, targets = (t.index_select(0, rows) for t in (self.observations, self.targets))
        return Rows(observations, targets, None if self.rest is None else self.rest[rows])

    def batches(self, size: int, rng: torch.Generator) -> Iterator["Rows"]:
        order = torch.randperm(len(self), generator=rng)
        return map(self.__getitem__, order.tensor_split(ceil(len(self) / size)))


class Batches:
    """This class serves the current samples in batches, with only a part in memory at a time."""

    def __init__(self, samples: Samples, settings: FitterSettings, device: torch.device) -> None:
        self._samples, self._device = samples, device
        self.actions = samples.env.action_space.size
        # The weights are squared, because a tree on pixels cannot copy nearly every move, and must
        # favour those that matter most.
        importance = samples.importance(settings.weigh, np.mean)[:, None] ** 2
        importance = (importance / importance.mean()).astype(np.float32)
        self._targets = torch.from_numpy(samples.targets(settings.temperature) * importance)
        self._rng = np.random.default_rng([settings.seed, len(samples)])

    def __len__(self) -> int:
        return len(self._targets)

    def parts(self) -> Iterator[Rows]:
        """Yield every row once, in parts. Each part is a random choice of short runs of rows."""
        for rows, observations in self._samples.shuffled_parts(self._rng):
            targets = self._targets[rows].float().to(self._device)
            yield Rows(torch.from_numpy(observations).to(self._device), targets)

    def batches(self, size: int, rng: torch.Generator) -> Iterator[Rows]:
        for part in self.parts():
            yield from part.batches(size, rng)
