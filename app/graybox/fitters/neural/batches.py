"""Samples as tensors, in shuffled batches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import torch
from torch import Tensor

from graybox.fitters.neural.leaves import Leaves
from graybox.fitters.samples import Samples
from graybox.fitters.shared_settings import FitterSettings


@dataclass(frozen=True)
class Rows:
    observations: Tensor
    """The observations as the view gives them, of shape (rows, features)."""
    targets: Tensor
    """The targets that the tree's `Leaves` make of the oracle's scores, times the row's weight."""
    legal: Tensor | None = None
    """The masks, as (rows, actions)."""
    rest: Tensor | None = None
    """The scores that frozen leaves add to the mixture, as (rows, actions)."""

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: Tensor) -> "Rows":
        rows = rows.to(self.targets.device)
        observations, targets = (t.index_select(0, rows) for t in (self.observations, self.targets))
        legal, rest = (None if part is None else part[rows] for part in (self.legal, self.rest))
        return Rows(observations, targets, legal, rest)

    def weighted(self, weights: Tensor) -> "Rows":
        return replace(self, targets=self.targets * weights[:, None])

    def batches(self, size: int, rng: torch.Generator) -> Iterator["Rows"]:
        order = torch.randperm(len(self), generator=rng)
        return map(self.__getitem__, order.tensor_split(ceil(len(self) / size)))


class Batches:
    """This class serves the current samples in batches, with only a part in memory at a time."""

    def __init__(
        self, samples: Samples, leaves: Leaves, settings: FitterSettings, device: torch.device
    ) -> None:
        self._samples, self._device = samples, device
        # The weights are squared, because a tree on pixels cannot copy nearly every move, and must
        # favour those that matter most.
        importance = samples.importance(settings.weigh, np.mean)[:, None] ** 2
        importance = (importance / importance.mean()).astype(np.float32)
        self._targets = torch.from_numpy(leaves.targets(samples, settings.temperature) * importance)
        self._legal = samples.legal()
        self._rng = np.random.default_rng([settings.seed, len(samples)])

    def __len__(self) -> int:
        return len(self._targets)

    def parts(self) -> Iterator[Rows]:
        """Yield every row once, in parts. Each part is a random choice of short runs of rows."""
        for rows, observations in self._samples.shuffled_parts(self._rng):
            targets = self._targets[rows].float().to(self._device)
            legal = (
                None
                if self._legal is None
                else torch.from_numpy(self._legal[rows]).to(self._device)
            )
            yield Rows(torch.from_numpy(observations).to(self._device), targets, legal)

    def batches(self, size: int, rng: torch.Generator) -> Iterator[Rows]:
        for part in self.parts():
            yield from part.batches(size, rng)
