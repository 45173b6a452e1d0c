"""Growing an adaptive neural tree's linear routers and solvers, one split at a time."""

from copy import deepcopy
from dataclasses import dataclass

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
_VALIDATION_SHARE = 10
_RUN = 256
"""Neighbouring frames are alike, so whole runs of them are held out."""
_FAINTEST_REACH = 0.01
_BARELY = 0.1
"""A dumb solver makes at most this share of a dense one's gain over chance."""


@dataclass(frozen=True)
class _Leaf:
    solver: SoftTree
    """A tree of this one leaf."""
    reach: Tensor
    """(rows,)"""


class Growth:
    def __init__(self, descent: GradientDescent, rows: Rows, epochs: int, *, srds: bool) -> None:
        self._descent, self._rows, self._epochs = descent, rows, epochs
        run = max(1, min(_RUN, len(rows) // _VALIDATION_SHARE**2))
        runs = torch.arange(len(rows), device=rows.targets.device) // run
        self._held_out = runs % _VALIDATION_SHARE == _VALIDATION_SHARE - 1
        self._mask: Tensor | None = None
        root = self._root()
        if srds:
            root = self._dumb_root(root)
        self._shape = TreeShape.full(0)
        self._leaves = [_Leaf(root, torch.ones_like(runs, dtype=torch.float32))]
        self._splits: list[SoftTree] = []
        self._mixture = self._opinions(root)

    def grow(self, report: TaskProgress, *, by_level: bool) -> SoftTree:
        settings = self._descent.settings
        losses = {0: 0.0}
        """Of the leaves that have not been tried."""

        def depth(leaf: int) -> int:
            return int(self._shape.depths[self._shape.inner + leaf])

        def turn(leaf: int) -> tuple[int, float]:
            # Where the limit leaves room for only some of a level, the worst leaves get it.
            return depth(leaf) if by_level else 0, -losses[leaf]

        while losses and self._shape.leaves < settings.max_leaves:
            leaf, twin = min(losses, key=turn), self._shape.leaves
            del losses[leaf]
            self._try_split(leaf)
            if self._shape.leaves > twin and depth(leaf) < (settings.depth or MAX_DEPTH):
                losses |= {new: self._loss_at(new) for new in (leaf, twin)}
            report(self._shape.leaves, settings.max_leaves)
        return self._whole()

    def _root(self) -> SoftTree:
        actions, features = self._rows.targets.shape[1], self._rows.observations.shape[1]
        zeros = self._rows.targets.new_zeros
        root = self._part(zeros(1, actions), zeros(1, actions, features))
        everywhere = torch.ones_like(self._held_out)
        self._train(root, *self._divided(self._rows, everywhere))
        return root

    def _dumb_root(self, dense: SoftTree) -> SoftTree:
        """SRDS: thin the solvers' inputs until they can do little, so that the routers must."""
        spread, targets = self._descent.inputs.spread, self._rows.targets

        def gain(solver: SoftTree) -> float:
            answers = self._opinions(solver).argmax(dim=1, keepdim=True)
            return float(targets.gather(1, answers).sum() - targets.sum(dim=0).max())

        varying = torch.from_numpy(np.flatnonzero(spread))
        kept = varying[torch.randperm(len(varying), generator=self._descent.rng)]
        enough, root = _BARELY * gain(dense), dense
        while len(kept) > 1 and gain(root) > enough:
            kept = kept[: max(1, len(kept) // 4)]
            self._mask = targets.new_zeros(len(spread)).index_fill_(0, kept.to(targets.device), 1)
            root = self._root()
        return root

    def _try_split(self, number: int) -> None:
        """With all else frozen, a router and two solvers stay if they fit held-out rows better."""
        descent, leaf, rows = self._descent, self._leaves[number], self._rows
        reach, old = leaf.reach[:, None], self._opinions(leaf.solver)
        rest = (self._mixture - reach * old).clamp(min=0)
        if descent.recipe.plain:
            asked = Rows(rows.observations, rows.targets, rest / reach.clamp(min=_FAINTEST_REACH))
        else:
            asked = Rows(rows.observations, rows.targets * reach)
        training, held_out = self._divided(asked, leaf.reach > _FAINTEST_REACH)
        if not (len(training) and len(held_out)):
            return
        logits, slopes = _solvers([leaf.solver] * 2)
        split = self._part(logits + descent.noise(*logits.shape), slopes)
        if self._train(split, training, held_out) >= descent.misfit(leaf.solver, held_out):
            return
        shares = torch.cat([output.leaf_reach for output, _ in descent.outputs(split, rows)])
        left, right = (
            _Leaf(self._part(logits[None], slopes[None]), leaf.reach * share)
            for logits, slopes, share in zip(*_solvers([split]), shares.T, strict=True)
        )
        self._leaves[number] = left
        self._leaves.append(right)
        self._splits.append(split)
        self._shape = self._shape.split(number)
        self._mixture = rest + reach * self._opinions(split)

    def _train(self, part: SoftTree, training: Rows, held_out: Rows) -> float:
        """Leaves it as it was in its best epoch, and returns its misfit then."""
        descent, settings = self._descent, self._descent.settings
        optimizer, epochs = descent.optimizer(part), self._epochs
        best = (np.inf, 0, deepcopy(part.state_dict()))
        for epoch in range(epochs):
            pace = 1 if descent.recipe.plain else 1 - epoch / epochs
            for batch in training.batches(settings.batch_size, descent.rng):
                descent.step(part, optimizer, batch, pace, elapsed=1)
            misfit = descent.misfit(part, held_out if len(held_out) else training)
            if misfit < best[0]:
                best = (misfit, epoch, deepcopy(part.state_dict()))
            elif epoch - best[1] >= PATIENCE:
                break
        part.load_state_dict(best[2])
        return best[0]

    def _divided(self, rows: Rows, chosen: Tensor) -> tuple[Rows, Rows]:
        training, held_out = chosen & ~self._held_out, chosen & self._held_out
        return rows[training.nonzero()[:, 0]], rows[held_out.nonzero()[:, 0]]

    def _part(self, logits: Tensor, slopes: Tensor) -> SoftTree:
        """One solver, or two under a new router."""
        shape, descent = TreeShape.full(len(logits) - 1), self._descent
        router = descent.noise(shape.inner, slopes.shape[2])
        part = SoftTree(shape, descent.inputs.basis, router, logits.clone(), slopes)
        part.mask = self._mask
        return part

    def _opinions(self, part: SoftTree) -> Tensor:
        """(rows, actions)"""
        return torch.cat([out.mixture() for out, _ in self._descent.outputs(part, self._rows)])

    def _loss_at(self, number: int) -> float:
        leaf, rows = self._leaves[number], self._rows
        weighted = Rows(rows.observations, rows.targets * leaf.reach[:, None])
        return self._descent.misfit(leaf.solver, weighted)

    @torch.no_grad()
    def _whole(self) -> SoftTree:
        """Dumb solvers become dense. They start from nothing, as a sparse map has no waves."""
        logits, slopes = _solvers([leaf.solver for leaf in self._leaves])
        routers = slopes.new_zeros(self._shape.inner, slopes.shape[2])
        slopes = slopes if self._mask is None else torch.zeros_like(slopes)
        whole = SoftTree(self._shape, self._descent.inputs.basis, routers, logits, slopes)
        for node, split in enumerate(self._splits):
            whole.directions[node], whole.offsets[node] = split.directions[0], split.offsets[0]
        return whole


def _solvers(parts: list[SoftTree]) -> tuple[Tensor, Tensor]:
    """The logits and slopes of all their leaves."""
    slopes = torch.cat([part.slopes for part in parts if part.slopes is not None])
    return torch.cat([part.logits for part in parts]).detach(), slopes.detach()
