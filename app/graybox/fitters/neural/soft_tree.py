"""The trainable form of a tree, with all nodes in one matrix product."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from graybox.trees.tree_shape import LEFT, RIGHT, TreeShape

_TINY = 1e-6


@dataclass(frozen=True)
class Output:
    margins: Tensor
    """(batch, inner): the log-odds of going right."""
    node_reach: Tensor
    """(batch, inner)"""
    leaf_reach: Tensor
    """(batch, leaves)"""
    log_opinions: Tensor
    """(actions, leaves), or (actions, leaves, batch) of linear leaves."""

    def mixture(self) -> Tensor:
        """(batch, actions)"""
        if self.log_opinions.dim() == 2:
            return self.leaf_reach @ self.log_opinions.exp().T
        return (self.leaf_reach.T * self.log_opinions.exp()).sum(dim=1).T

    def loss_of_leaves(self, targets: Tensor) -> Tensor:
        """Their expected cross-entropy. A row of (batch, actions) counts as its targets sum."""
        if self.log_opinions.dim() == 2:
            fits = targets @ self.log_opinions
        else:
            fits = (targets.T[:, None] * self.log_opinions).sum(dim=0).T
        return -(self.leaf_reach * fits).sum() / len(targets)

    def loss_of_mixture(self, targets: Tensor, rest: Tensor | None = None) -> Tensor:
        """Its cross-entropy. `rest` is what other leaves add, where this is part of a tree."""
        mixture = self.mixture() + (_TINY if rest is None else rest + _TINY)
        return -(targets * mixture.log()).sum() / len(targets)

    def lenient_loss(self, targets: Tensor, power: float) -> Tensor:
        """The mixture's cross-entropy as `power` nears 0, and its error rate at 1."""
        return (targets * (1 - (self.mixture() + _TINY) ** power)).sum() / (power * len(targets))

    def impurity(self, targets: Tensor) -> Tensor:
        """The entropy of the targets that reach each inner node, weighted by their share."""
        shares = self.node_reach.T @ targets / len(targets) + _TINY
        return -(shares * (shares / shares.sum(dim=1, keepdim=True)).log()).sum()

    def imbalance(self) -> Tensor:
        """(inner,): least where a node sends half of what reaches it each way."""
        going_right = (self.node_reach * self.margins.sigmoid()).sum(dim=0)
        alpha = (going_right + _TINY) / (self.node_reach.sum(dim=0) + 2 * _TINY)
        alpha = alpha.clamp(_TINY, 1 - _TINY)
        return -0.5 * (alpha * (1 - alpha)).log()


class SoftTree(nn.Module):
    """`basis` turns what is learnt into weights, row by row."""

    turns: Tensor
    balance_weights: Tensor
    mask: Tensor | None
    """(features,): the only inputs that linear leaves may use."""

    def __init__(
        self,
        shape: TreeShape,
        basis: nn.Module,
        directions: Tensor,
        logits: Tensor,
        slopes: Tensor | None = None,
    ) -> None:
        """Of shapes (inner, features), (leaves, actions) and (leaves, actions, features)."""
        super().__init__()
        self.shape, self.basis = shape, basis
        self.directions, self.logits = nn.Parameter(directions), nn.Parameter(logits)
        self.offsets = nn.Parameter(directions.new_zeros(shape.inner))
        self.log_beta = nn.Parameter(directions.new_zeros(shape.inner))
        self.own = self.common = None
        if slopes is not None:
            # A term that all leaves share learns from every row, however few reach a leaf.
            self.common = nn.Parameter(slopes.mean(dim=0))
            self.own = nn.Parameter(slopes - slopes.mean(dim=0))
        self.register_buffer("mask", None)
        self.register_buffer("turns", directions.new_tensor(shape.turns))
        by_depth = directions.new_tensor(0.5 ** shape.depths[: shape.inner])
        self.register_buffer("balance_weights", by_depth)

    @property
    def slopes(self) -> Tensor | None:
        return None if self.own is None or self.common is None else self.own + self.common

    def weights(self) -> Tensor:
        """(inner + actions * linear leaves, features), with each node's β folded in."""
        tests: Tensor = self.log_beta.exp()[:, None] * self.basis(self.directions)
        if (slopes := self.slopes) is None:
            return tests
        maps: Tensor = self.basis(slopes.transpose(0, 1).flatten(0, 1))
        return torch.cat([tests, maps if self.mask is None else maps * self.mask])

    def bias(self) -> Tensor:
        return self.log_beta.exp() * self.offsets

    def forward(self, sums: Tensor) -> Output:
        """From the products of `weights` with a batch of inputs, (rows of weights, batch)."""
        inner, leaves = self.shape.inner, self.shape.leaves
        margins = sums[:inner].T + self.bias()
        log_right = logsigmoid(margins)
        log_reach = log_right @ self.turns[RIGHT] + (log_right - margins) @ self.turns[LEFT]
        reach = log_reach.clamp(min=-30).exp()  # Denormal numbers are slow.
        # With the batch as the last axis, the softmax over a few actions is vectorised.
        logits: Tensor = self.logits.T
        if self.own is not None:
            logits = logits[..., None] + sums[inner:].view(-1, leaves, len(margins))
        log_opinions = logits.log_softmax(dim=0)
        return Output(margins, reach[:, :inner], reach[:, inner:], log_opinions)


def roughness(maps: Tensor) -> Tensor:
    """The squared differences of neighbouring weights in (..., height, width), summed."""
    return maps.diff(dim=-1).square().sum() + maps.diff(dim=-2).square().sum()
