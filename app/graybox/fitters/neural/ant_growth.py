"""Growing an adaptive neural tree, one split at a time.

As in the paper, a router is a question and a solver is a leaf. Both are linear here.
"""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from graybox.fitters.neural.batches import Rows
from graybox.fitters.neural.gradient_descent import GradientDescent
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.progress import TaskProgress
from graybox.settings.verbs import MAX_DEPTH
from graybox.trees.tree_shape import TreeShape

PATIENCE = 5
_HOLD_OUT_EVERY = 10
_RUN_LENGTH = 256
"""The most consecutive rows that are held out together, as neighbouring frames are alike."""
_MIN_REACH = 0.01
_SPARSE_GAIN_SHARE = 0.1
"""A sparse solver may reach at most this share of a dense solver's gain over chance."""


@dataclass(frozen=True)
class _Leaf:
    solver: SoftTree
    """A tree that consists of this one leaf."""
    reach: Tensor
    """The probability that each row reaches this leaf, as (rows,)."""


class Growth:
    def __init__(self, descent: GradientDescent, rows: Rows, epochs: int, *, srds: bool) -> None:
        self._descent, self._rows, self._epochs = descent, rows, epochs
        run = max(1, min(_RUN_LENGTH, len(rows) // _HOLD_OUT_EVERY**2))
        runs = torch.arange(len(rows), device=rows.targets.device) // run
        self._held_out = runs % _HOLD_OUT_EVERY == _HOLD_OUT_EVERY - 1
        self._mask: Tensor | None = None
        root = self._root()
        if srds:
            root = self._sparse_root(root)
        self._shape = TreeShape.full(0)
        self._leaves = [_Leaf(root, torch.ones_like(runs, dtype=torch.float32))]
        self._splits: list[SoftTree] = []
        self._mixture = self._scores(root)

    def grow(self, report: TaskProgress, *, by_level: bool) -> SoftTree:
        settings = self._descent.settings
        losses = {0: 0.0}  # A leaf stays in here until its split has been tried.

        def depth(leaf: int) -> int:
            return int(self._shape.depths[self._shape.inner + leaf])

        def priority(leaf: int) -> tuple[int, float]:
            # If the limit allows only part of a level, the leaves with most loss go first.
            return depth(leaf) if by_level else 0, -losses[leaf]

        while losses and self._shape.leaves < settings.max_leaves:
            leaf, new_leaf = min(losses, key=priority), self._shape.leaves
            del losses[leaf]
            self._try_split(leaf)
            if self._shape.leaves > new_leaf and depth(leaf) < (settings.depth or MAX_DEPTH):
                losses |= {new: self._loss_at(new) for new in (leaf, new_leaf)}
            report(self._shape.leaves, settings.max_leaves)
        return self._assemble()

    def _root(self) -> SoftTree:
        actions, features = self._descent.inputs.leaves.size, self._rows.observations.shape[1]
        zeros = self._rows.targets.new_zeros
        root = self._subtree(zeros(1, actions), zeros(1, actions, features))
        everywhere = torch.ones_like(self._held_out)
        self._train(root, *self._training_and_held_out(self._rows, everywhere))
        return root

    def _sparse_root(self, dense: SoftTree) -> SoftTree:
        """Return a root solver with so few inputs that it can do little (the `srds` setting).

        All later solvers use the same inputs, so the routers must do the work.
        """
        spread, targets = self._descent.inputs.spread, self._rows.targets

        def gain(solver: SoftTree) -> float:
            return solver.leaves.gain(self._scores(solver), targets)

        varying = torch.from_numpy(np.flatnonzero(spread))
        kept = varying[torch.randperm(len(varying), generator=self._descent.rng)]
        enough, root = _SPARSE_GAIN_SHARE * gain(dense), dense
        while len(kept) > 1 and gain(root) > enough:
            kept = kept[: max(1, len(kept) // 4)]
            self._mask = targets.new_zeros(len(spread)).index_fill_(0, kept.to(targets.device), 1)
            root = self._root()
        return root

    def _try_split(self, number: int) -> None:
        """Split a leaf into a router and two solvers, if they fit the held-out rows better.

        The rest of the tree stays frozen while they train.
        """
        descent, leaf, rows = self._descent, self._leaves[number], self._rows
        reach, old = leaf.reach[:, None], self._scores(leaf.solver)
        rest = (self._mixture - reach * old).clamp(min=descent.inputs.leaves.least_score)
        if descent.recipe.plain:
            split_rows = replace(rows, rest=rest / reach.clamp(min=_MIN_REACH))
        else:
            split_rows = rows.weighted(leaf.reach)
        training, held_out = self._training_and_held_out(split_rows, leaf.reach > _MIN_REACH)
        if not (len(training) and len(held_out)):
            return
        logits, slopes = _solvers([leaf.solver] * 2)
        split = self._subtree(logits + descent.noise(*logits.shape), slopes)
        if self._train(split, training, held_out) >= descent.total_loss(leaf.solver, held_out):
            return
        shares = torch.cat([out.paths.leaf_reach for out, _ in descent.outputs(split, rows)])
        left, right = (
            _Leaf(self._subtree(logits[None], slopes[None]), leaf.reach * share)
            for logits, slopes, share in zip(*_solvers([split]), shares.T, strict=True)
        )
        self._leaves[number] = left
        self._leaves.append(right)
        self._splits.append(split)
        self._shape = self._shape.split(number)
        self._mixture = rest + reach * self._scores(split)

    def _train(self, subtree: SoftTree, training: Rows, held_out: Rows) -> float:
        """Train a subtree, restore the weights of its best epoch, and return that epoch's loss."""
        descent, settings = self._descent, self._descent.settings
        optimizer, epochs = descent.optimizer(subtree), self._epochs
        best = (np.inf, 0, deepcopy(subtree.state_dict()))
        for epoch in range(epochs):
            rate_factor = 1 if descent.recipe.plain else 1 - epoch / epochs
            for batch in training.batches(settings.batch_size, descent.rng):
                descent.step(subtree, optimizer, batch, rate_factor, elapsed=1)
            loss = descent.total_loss(subtree, held_out if len(held_out) else training)
            if loss < best[0]:
                best = (loss, epoch, deepcopy(subtree.state_dict()))
            elif epoch - best[1] >= PATIENCE:
                break
        subtree.load_state_dict(best[2])
        return best[0]

    def _training_and_held_out(self, rows: Rows, chosen: Tensor) -> tuple[Rows, Rows]:
        training, held_out = chosen & ~self._held_out, chosen & self._held_out
        return rows[training.nonzero()[:, 0]], rows[held_out.nonzero()[:, 0]]

    def _subtree(self, logits: Tensor, slopes: Tensor) -> SoftTree:
        """Return a tree of one solver, or of two solvers under a new router."""
        shape, descent = TreeShape.full(len(logits) - 1), self._descent
        router = descent.noise(shape.inner, slopes.shape[2])
        subtree = SoftTree(
            shape, descent.inputs.basis, descent.inputs.leaves, router, logits.clone(), slopes
        )
        subtree.mask = self._mask
        return subtree

    def _scores(self, subtree: SoftTree) -> Tensor:
        return self._descent.mixture(subtree, self._rows)

    def _loss_at(self, number: int) -> float:
        leaf = self._leaves[number]
        return self._descent.total_loss(leaf.solver, self._rows.weighted(leaf.reach))

    @torch.no_grad()
    def _assemble(self) -> SoftTree:
        """Join the routers and solvers into one tree.

        Sparse solvers become dense. Their slopes restart from zero, because a sparse map is not a
        sum of smooth cosine waves.
        """
        logits, slopes = _solvers([leaf.solver for leaf in self._leaves])
        routers = slopes.new_zeros(self._shape.inner, slopes.shape[2])
        slopes = slopes if self._mask is None else torch.zeros_like(slopes)
        inputs = self._descent.inputs
        tree = SoftTree(self._shape, inputs.basis, inputs.leaves, routers, logits, slopes)
        for node, split in enumerate(self._splits):
            tree.directions[node], tree.offsets[node] = split.directions[0], split.offsets[0]
        return tree


def _solvers(subtrees: list[SoftTree]) -> tuple[Tensor, Tensor]:
    """Return the logits and the slopes of all leaves of these subtrees."""
    slopes = torch.cat([subtree.slopes for subtree in subtrees if subtree.slopes is not None])
    return torch.cat([subtree.logits for subtree in subtrees]).detach(), slopes.detach()
