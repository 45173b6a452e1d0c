"""The trainable form of a tree, with all nodes in one matrix product."""

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from graybox.fitters.neural.leaves import Leaves
from graybox.fitters.neural.outputs import Output, Paths
from graybox.trees.tree_shape import LEFT, RIGHT, TreeShape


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
        leaves: Leaves,
        directions: Tensor,
        logits: Tensor,
        slopes: Tensor | None = None,
    ) -> None:
        """Build the tree from its initial parameters.

        `directions` is (inner, features), `logits` is (leaves, actions), and `slopes` is (leaves,
        actions, features).
        """
        super().__init__()
        self.shape, self.basis, self.leaves = shape, basis, leaves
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

    def forward(self, sums: Tensor, legal: Tensor | None = None) -> Output:
        """Compute the output from `sums`, the products of `weights()` with a batch of inputs.

        `sums` is (rows of weights, batch), and `legal` is (batch, actions).
        """
        inner, leaves = self.shape.inner, self.shape.leaves
        margins = sums[:inner].T + self.bias()
        log_right = logsigmoid(margins)
        log_reach = log_right @ self.turns[RIGHT] + (log_right - margins) @ self.turns[LEFT]
        reach = log_reach.clamp(min=-30).exp()  # Denormal numbers are slow.
        logits: Tensor = self.logits.T
        if self.own is not None:
            logits = logits[..., None] + sums[inner:].view(-1, leaves, len(margins))
        return self.leaves.output(Paths(margins, reach[:, :inner], reach[:, inner:]), logits, legal)


def roughness(maps: Tensor) -> Tensor:
    """Sum the squared differences of neighbouring weights in maps of (..., height, width)."""
    return maps.diff(dim=-1).square().sum() + maps.diff(dim=-2).square().sum()
