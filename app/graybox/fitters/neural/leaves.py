"""The leaves of a neural tree for each kind of action space: choices, or continuous controls."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from graybox.fitters.neural.outputs import ChoiceOutput, ControlOutput, Output, Paths, split_weights
from graybox.fitters.samples import Samples
from graybox.spaces.actions import ActionSpace
from graybox.spaces.arrays import Array

_ILLEGAL_LOGIT = -1e9
_LEAST_SPREAD = 1e-3
_TINY = 1e-8
_EXPLORATION = 0.3
"""The standard deviation with which refining tries controls, as a share of half their range."""


class Leaves(ABC):
    """Leaves say what a soft tree's numbers mean, and how they are compared with the oracle."""

    size: int
    """The number of outputs of each leaf."""
    least_score = -np.inf

    def adapt(self, samples: Samples) -> None:
        """Choose the units of the outputs to suit these samples, before any training."""
        return

    @abstractmethod
    def targets(self, samples: Samples, temperature: float) -> Array:
        """Return a row for each sample, which a weight multiplies as a whole."""

    @abstractmethod
    def output(self, paths: Paths, numbers: Tensor, legal: Tensor | None) -> Output:
        """Read the leaves' numbers, of shape (actions, leaves) or (actions, leaves, batch)."""

    @abstractmethod
    def agreement(self, mixture: Tensor, targets: Tensor) -> float:
        """Return the percentage to which the mixture acts as the targets do."""

    @abstractmethod
    def gain(self, mixture: Tensor, targets: Tensor) -> float:
        """Return how much better the mixture does than the best constant action."""

    @abstractmethod
    def finished(self, values: Array, slopes: Array | None) -> tuple[Array, Array | None]:
        """Convert trained numbers to logits, or to controls from -1 to 1.

        The values are (leaves, actions), and the slopes are (actions, leaves, features).
        """

    @abstractmethod
    def explore(self, mixture: Tensor) -> Tensor:
        """Draw an action from each row of the mixture, as (batch, choices or controls)."""

    @abstractmethod
    def log_chance(self, mixture: Tensor, actions: Tensor) -> Tensor:
        """Return the log-probability that `explore` draws each action, up to a constant."""


class ChoiceLeaves(Leaves):
    """Each choice has a softmax of its own, over the options that are legal.

    A leaf so learns to rank its options, and pays nothing for a favourite that is forbidden.
    """

    least_score = 0

    def __init__(self, groups: tuple[int, ...]) -> None:
        self._groups, self.size = list(groups), sum(groups)

    def _each(self, scores: Tensor, dim: int = 1) -> tuple[Tensor, ...]:
        return scores.split_with_sizes(self._groups, dim)

    def targets(self, samples: Samples, temperature: float) -> Array:
        return samples.targets(temperature)

    def output(self, paths: Paths, numbers: Tensor, legal: Tensor | None) -> Output:
        if legal is not None:
            numbers = torch.where(
                legal.T[:, None], numbers.reshape(*numbers.shape[:2], -1), _ILLEGAL_LOGIT
            )
        # With the batch as the last axis, the softmax over a few actions is vectorised.
        each = [own.log_softmax(dim=0) for own in self._each(numbers, 0)]
        return ChoiceOutput(paths, torch.cat(each) if each[1:] else each[0])

    def agreement(self, mixture: Tensor, targets: Tensor) -> float:
        pairs = zip(self._each(mixture), self._each(targets), strict=True)
        same = torch.cat([own.argmax(dim=1) == wanted.argmax(dim=1) for own, wanted in pairs])
        return 100 * float(same.float().mean())

    def gain(self, mixture: Tensor, targets: Tensor) -> float:
        return sum(
            float(wanted.gather(1, own.argmax(dim=1, keepdim=True)).sum() - wanted.sum(dim=0).max())
            for own, wanted in zip(self._each(mixture), self._each(targets), strict=True)
        )

    def finished(self, values: Array, slopes: Array | None) -> tuple[Array, Array | None]:
        return self._around_zero(values, 1), None if slopes is None else self._around_zero(slopes)

    def _around_zero(self, logits: Array, axis: int = 0) -> Array:
        """Subtract the mean over each choice's options, which makes no difference to a softmax."""
        each = np.split(logits, np.cumsum(self._groups[:-1], dtype=int), axis)
        return np.concatenate([own - own.mean(axis=axis, keepdims=True) for own in each], axis)

    def explore(self, mixture: Tensor) -> Tensor:
        return torch.cat([torch.multinomial(own, 1) for own in self._each(mixture)], dim=1)

    def log_chance(self, mixture: Tensor, actions: Tensor) -> Tensor:
        firsts = torch.tensor([0, *self._groups[:-1]]).cumsum(0)
        return (mixture.gather(1, actions.long() + firsts) + _TINY).log().sum(dim=1)


class ControlLeaves(Leaves):
    """A leaf gives the controls, in the environment's own units until `adapt` is called."""

    def __init__(self, space: ActionSpace) -> None:
        self.size, self._limits = space.size, np.array(space.bounds).T
        self._half_range = np.maximum(np.ptp(self._limits, axis=0) / 2, _TINY)
        self._zero: Array = np.zeros(self.size)
        self._unit: Array = np.ones(self.size)

    def adapt(self, samples: Samples) -> None:
        """Standardise the controls, so that one recipe suits a timid oracle and a bold one.

        They share one spread, so a control that hardly moves counts for little.
        """
        controls = samples.scores().astype(np.float64)
        spread = np.sqrt((controls / self._half_range).var(axis=0).mean())
        self._zero, self._unit = (
            controls.mean(axis=0),
            self._half_range * max(spread, _LEAST_SPREAD),
        )

    def targets(self, samples: Samples, temperature: float) -> Array:
        """Return the standardised controls and a 1, which keeps the weight that multiplies them."""
        standardised = ((samples.scores() - self._zero) / self._unit).astype(np.float32)
        return np.insert(standardised, self.size, 1, axis=1)

    def output(self, paths: Paths, numbers: Tensor, legal: Tensor | None) -> Output:
        return ControlOutput(paths, numbers, self._limits_like(numbers))

    def _limits_like(self, numbers: Tensor) -> Tensor:
        return numbers.new_tensor((self._limits - self._zero) / self._unit)

    def agreement(self, mixture: Tensor, targets: Tensor) -> float:
        error, variance = self._error_and_variance(mixture, targets)
        return 100 * max(0.0, 1 - error / max(variance, _TINY))

    def gain(self, mixture: Tensor, targets: Tensor) -> float:
        error, variance = self._error_and_variance(mixture, targets)
        return variance - error

    def _error_and_variance(self, mixture: Tensor, targets: Tensor) -> tuple[float, float]:
        (wanted, _), (low, high) = split_weights(targets), self._limits_like(mixture)
        error = (mixture.clamp(low, high) - wanted).square().mean()
        return float(error), float((wanted - wanted.mean(dim=0)).square().mean())

    def finished(self, values: Array, slopes: Array | None) -> tuple[Array, Array | None]:
        factor = self._unit / self._half_range
        offset = (self._zero - self._limits.mean(axis=0)) / self._half_range
        if slopes is None:
            return (values * factor + offset).clip(-1, 1), None
        return values * factor + offset, slopes * factor[:, None, None]

    def explore(self, mixture: Tensor) -> Tensor:
        return mixture + torch.randn_like(mixture) * self._noise(mixture)

    def log_chance(self, mixture: Tensor, actions: Tensor) -> Tensor:
        return -0.5 * ((actions - mixture) / self._noise(mixture)).square().sum(dim=1)

    def _noise(self, mixture: Tensor) -> Tensor:
        return mixture.new_tensor(_EXPLORATION * self._half_range / self._unit)


_LEAVES: dict[str, Callable[[ActionSpace], Leaves]] = {
    "cross-entropy": lambda actions: ChoiceLeaves(actions.groups),
    "squared-error": ControlLeaves,
}


def leaves_for(space: ActionSpace) -> Leaves:
    return _LEAVES[space.loss](space)
