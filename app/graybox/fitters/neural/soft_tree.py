"""The trainable form of a tree, with all nodes in one matrix product."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from graybox.trees.tree_shape import LEFT, RIGHT, TreeShape

_TINY = 1e-6


@dataclass(frozen=True)
class Output:
    """An output holds what a `SoftTree` computes for one batch."""

    margins: Tensor
    """The log-odds of going right, as (batch, inner)."""
    node_reach: Tensor
    """The probability of reaching each inner node, as (batch, inner)."""
    leaf_reach: Tensor
    """The probability of reaching each leaf, as (batch, leaves)."""
    leaf_log_probs: Tensor
    """The log-probability that each leaf gives each action.

    The shape is (actions, leaves), or (actions, leaves, batch) if the leaves are linear.
    """

    def mixture(self) -> Tensor:
        """Return the leaves' probabilities averaged by their reach, as (batch, actions)."""
        if self.leaf_log_probs.dim() == 2:
            return self.leaf_reach @ self.leaf_log_probs.exp().T
        return (self.leaf_reach.T * self.leaf_log_probs.exp()).sum(dim=1).T

    def loss_of_leaves(self, targets: Tensor) -> Tensor:
        """Return the expected cross-entropy of the leaves.

        The targets are (batch, actions), and the sum of a row is its weight.
        """
        if self.leaf_log_probs.dim() == 2:
            fits = targets @ self.leaf_log_probs
        else:
            fits = (targets.T[:, None] * self.leaf_log_probs).sum(dim=0).T
        return -(self.leaf_reach * fits).sum() / len(targets)

    def loss_of_mixture(self, targets: Tensor, rest: Tensor | None = None) -> Tensor:
        """Return the cross-entropy of the mixture.

        If this tree is part of a larger one, `rest` is what the other leaves add to the mixture.
        """
        mixture = self.mixture() + (_TINY if rest is None else rest + _TINY)
        return -(targets * mixture.log()).sum() / len(targets)

    def lenient_loss(self, targets: Tensor, power: float) -> Tensor:
        """Return a loss that is the cross-entropy as `power` nears 0, and the error rate at 1."""
        return (targets * (1 - (self.mixture() + _TINY) ** power)).sum() / (power * len(targets))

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


class SoftTree(nn.Module):
    """A soft tree sends each input down every branch with some probability, so it has gradients.

    `basis` turns the learnt parameters into weights, row by row.
    """

    turns: Tensor
    balance_weights: Tensor
    mask: Tensor | None
    """A mask of the only inputs that linear leaves may use, as (features,)."""

    def __init__(
        self,
        shape: TreeShape,
        basis: nn.Module,
        directions: Tensor,
        logits: Tensor,
        slopes: Tensor | None = None,
    ) -> None:
        """Build the tree from its initial parameters.

        `directions` is (inner, features), `logits` is (leaves, actions), and `slopes` is (leaves,
        actions, features).
        """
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
        """Return the weights of all questions and linear leaves, with each node's β folded in.

        The shape is (inner + actions * linear leaves, features).
        """
        tests: Tensor = self.log_beta.exp()[:, None] * self.basis(self.directions)
        if (slopes := self.slopes) is None:
            return tests
        maps: Tensor = self.basis(slopes.transpose(0, 1).flatten(0, 1))
        return torch.cat([tests, maps if self.mask is None else maps * self.mask])

    def bias(self) -> Tensor:
        return self.log_beta.exp() * self.offsets

    def forward(self, sums: Tensor) -> Output:
        """Compute the output from `sums`, the products of `weights()` with a batch of inputs.

        `sums` is (rows of weights, batch).
        """
        inner, leaves = self.shape.inner, self.shape.leaves
        margins = sums[:inner].T + self.bias()
        log_right = logsigmoid(margins)
        log_reach = log_right @ self.turns[RIGHT] + (log_right - margins) @ self.turns[LEFT]
        reach = log_reach.clamp(min=-30).exp()  # Denormal numbers are slow.
        # With the batch as the last axis, the softmax over a few actions is vectorised.
        logits: Tensor = self.logits.T
        if self.own is not None:
            logits = logits[..., None] + sums[inner:].view(-1, leaves, len(margins))
        leaf_log_probs = logits.log_softmax(dim=0)
        return Output(margins, reach[:, :inner], reach[:, inner:], leaf_log_probs)


def roughness(maps: Tensor) -> Tensor:
    """Sum the squared differences of neighbouring weights in maps of (..., height, width)."""
    return maps.diff(dim=-1).square().sum() + maps.diff(dim=-2).square().sum()
