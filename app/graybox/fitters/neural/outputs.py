"""What a soft tree computes for one batch, and the losses that follow from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor

_TINY = 1e-6


@dataclass(frozen=True)
class Paths:
    """Paths say where the rows of one batch go."""

    margins: Tensor
    """The log-odds of going right, as (batch, inner)."""
    node_reach: Tensor
    """The probability of reaching each inner node, as (batch, inner)."""
    leaf_reach: Tensor
    """The probability of reaching each leaf, as (batch, leaves)."""

    def average(self, by_leaf: Tensor) -> Tensor:
        """Average the leaves' numbers by their reach, as (batch, actions)."""
        if by_leaf.dim() == 2:
            return self.leaf_reach @ by_leaf.T
        return (self.leaf_reach.T * by_leaf).sum(dim=1).T

    def impurity(self, targets: Tensor) -> Tensor:
        """Return the entropy of the targets at each inner node, summed with reach as the weight."""
        shares = self.node_reach.T @ targets / len(targets) + _TINY
        return -(shares * (shares / shares.sum(dim=1, keepdim=True)).log()).sum()

    def imbalance(self) -> Tensor:
        """Return the balance penalty, as (inner,). It is least where a node splits evenly."""
        going_right = (self.node_reach * self.margins.sigmoid()).sum(dim=0)
        alpha = (going_right + _TINY) / (self.node_reach.sum(dim=0) + 2 * _TINY)
        alpha = alpha.clamp(_TINY, 1 - _TINY)
        return -0.5 * (alpha * (1 - alpha)).log()


@dataclass(frozen=True)
class Output(ABC):
    """An output holds what a `SoftTree` computes for one batch.

    Its losses take the targets that the tree's `Leaves` make, times each row's weight.
    """

    paths: Paths
    by_leaf: Tensor
    """What each leaf gives each action, as (actions, leaves) or (actions, leaves, batch)."""

    @abstractmethod
    def mixture(self) -> Tensor:
        """Return the leaves' scores averaged by their reach, as (batch, actions)."""

    @abstractmethod
    def loss_of_leaves(self, targets: Tensor) -> Tensor:
        """Return the leaves' own losses, averaged by their reach."""

    @abstractmethod
    def loss_of_mixture(self, targets: Tensor, rest: Tensor | None = None) -> Tensor:
        """Return the loss of the mixture.

        If this tree is part of a larger one, `rest` is what the other leaves add to the mixture.
        """

    def lenient_loss(self, targets: Tensor, power: float) -> Tensor:
        """Return a loss that is the cross-entropy as `power` nears 0, and the error rate at 1.

        It is for the classes of labelled images.
        """
        return (targets * (1 - (self.mixture() + _TINY) ** power)).sum() / (power * len(targets))


@dataclass(frozen=True)
class ChoiceOutput(Output):
    """Its leaves give log-probabilities, and its loss is the cross-entropy."""

    def mixture(self) -> Tensor:
        return self.paths.average(self.by_leaf.exp())

    def loss_of_leaves(self, targets: Tensor) -> Tensor:
        if self.by_leaf.dim() == 2:
            fits = targets @ self.by_leaf
        else:
            fits = (targets.T[:, None] * self.by_leaf).sum(dim=0).T
        return -(self.paths.leaf_reach * fits).sum() / len(targets)

    def loss_of_mixture(self, targets: Tensor, rest: Tensor | None = None) -> Tensor:
        mixture = self.mixture() + (_TINY if rest is None else rest + _TINY)
        return -(targets * mixture.log()).sum() / len(targets)


@dataclass(frozen=True)
class ControlOutput(Output):
    """Its leaves give standardised controls, and its loss is the squared error."""

    limits: Tensor
    """The lowest value of each control and then the highest, as (2, controls)."""

    def mixture(self) -> Tensor:
        return self.paths.average(self.by_leaf)

    def loss_of_leaves(self, targets: Tensor) -> Tensor:
        controls = self.by_leaf.reshape(*self.by_leaf.shape[:2], -1).permute(1, 2, 0)
        return (self.paths.leaf_reach.T * self.errors(controls, targets)).sum() / len(targets)

    def loss_of_mixture(self, targets: Tensor, rest: Tensor | None = None) -> Tensor:
        return self.errors(self.mixture() + (0 if rest is None else rest), targets).mean()

    def errors(self, controls: Tensor, targets: Tensor) -> Tensor:
        """Return the weighted squared errors of (..., batch, controls), as (..., batch).

        Controls are clipped in play, so going past a bound at which the oracle stands is no error.
        """
        (low, high), (wanted, weights) = self.limits, split_weights(targets)
        near = 1e-4 * (high - low)
        gaps = controls - wanted
        is_clipped = torch.where(gaps > 0, wanted >= high - near, wanted <= low + near)
        return gaps.masked_fill(is_clipped, 0).square().mean(dim=-1) * weights


def split_weights(targets: Tensor) -> tuple[Tensor, Tensor]:
    """Return the wanted controls and the rows' weights, which the targets' last column holds."""
    return targets[:, :-1] / targets[:, -1:].clamp(min=1e-30), targets[:, -1]
