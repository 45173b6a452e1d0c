"""The search for an oblique tree's tests, by annealing from several starts."""

from dataclasses import replace

import numpy as np

from graybox.fitters.samples import Samples
from graybox.fitters.tabular.annealing import anneal
from graybox.fitters.tabular.cart_growth import fit_cart
from graybox.fitters.tabular.fitter import TabularSettings
from graybox.fitters.tabular.leaf_fitting import fit_leaves, row_losses
from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.fitters.tabular.scaled_tree import ScaledTree, from_scaled, to_scaled
from graybox.spaces.arrays import Array
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape

_UPDATES = 300
_FIRST_RIVALS, _LATER_RIVALS = 10, 3
_ROWS_FOR_STARTS = 3_000
_LEAVES_IN_A_BATCH = 64


class ObliqueSearch:
    """All tests are learnt together, from several starts, and the best result is kept."""

    def __init__(self, samples: Samples, settings: TabularSettings) -> None:
        self._samples, self._settings = samples, settings
        self.latest: Tree | None = None
        """The next search also starts from this tree: the last result, or a smaller tree."""
        self._rng = np.random.default_rng(settings.seed)
        self._linear = settings.leaves == "linear"
        self._rivals = _FIRST_RIVALS

    def fit(self) -> Tree:
        table = ScaledSamples.of(self._samples, self._settings, self._rng)
        grow = self._split_by_split if self._settings.preset == "paper" else self._all_at_once
        scaled = self._with_leaves(grow(table), table, self._settings.sparsity)
        self.latest, self._rivals = from_scaled(scaled, table.scaling), _LATER_RIVALS
        return self.latest

    def _all_at_once(self, table: ScaledSamples) -> ScaledTree:
        limit, few = self._settings.max_leaves, self._few(table, _ROWS_FOR_STARTS)
        if limit == 1:
            return _stump(table)
        first = self._rivals == _FIRST_RIVALS
        trees = [self.latest, fit_cart(few, self._settings) if first else None]
        known = [to_scaled(tree, table.scaling) for tree in trees if tree]
        rivals = max(len(known), min(self._rivals, _LEAVES_IN_A_BATCH // limit))
        # A smaller tree can be grown in many ways, so it gets half of the other places.
        seeds = known + known[:1] * ((rivals - len(known)) // 2 * (known[0].shape.leaves < limit))
        seeds += [_stump(table)] * (rivals - len(seeds))
        return self._best_annealed([self._grown(seed, few, limit) for seed in seeds], table)

    def _split_by_split(self, table: ScaledSamples) -> ScaledTree:
        """The paper's induction: from the root down, each split is fitted alone and then fixed."""
        scaled, tried = _stump(table), np.zeros(1, bool)
        while scaled.shape.leaves < self._settings.max_leaves:
            leaf_of = scaled.leaf_of(table.inputs)
            losses = self._leaf_losses(scaled, table) * ~tried
            if not losses.any():
                break
            leaf = int(losses.argmax())
            part = table.subset(np.flatnonzero(leaf_of == leaf))
            few = self._few(part, _ROWS_FOR_STARTS)
            starts = [self._grown(_stump(table), few, 2) for _ in range(_LATER_RIVALS)]
            best = self._best_annealed(starts, part)
            if len(np.unique(best.leaf_of(part.inputs))) == 2:
                scaled, tried = scaled.split(leaf, best.tests[0]), np.append(tried, False)
            else:
                tried[leaf] = True
        return scaled

    def _best_annealed(self, starts: list[ScaledTree], table: ScaledSamples) -> ScaledTree:
        def loss(scaled: ScaledTree) -> float:
            fitted = self._with_leaves(scaled, judge)
            return float(row_losses(judge, fitted.leaves, fitted.leaf_of(judge.inputs)).sum())

        judge = self._few(table, 4 * _ROWS_FOR_STARTS)
        return min(anneal(starts, table, _UPDATES, self._settings.sparsity, self._rng), key=loss)

    def _grown(self, scaled: ScaledTree, table: ScaledSamples, leaves: int) -> ScaledTree:
        """Split leaves at random, the worse the likelier, each through the middle of its rows."""
        while scaled.shape.leaves < leaves:
            chances = self._leaf_losses(scaled, table) + 1e-9 * self._may_split(scaled.shape)
            leaf = int(self._rng.choice(len(chances), p=chances / chances.sum()))
            rows = table.inputs[scaled.leaf_of(table.inputs) == leaf]
            test = np.append(0, self._rng.normal(size=table.inputs.shape[1] - 1))
            test[0] = -np.median(rows @ test) if len(rows) else 0
            scaled = scaled.split(leaf, test / np.linalg.norm(test[1:]))
        return self._with_leaves(scaled, table)

    def _leaf_losses(self, scaled: ScaledTree, table: ScaledSamples) -> Array:
        """(leaves,): 0 for a leaf that is too deep to split."""
        leaf_of = scaled.leaf_of(table.inputs)
        losses = row_losses(table, self._with_leaves(scaled, table).leaves, leaf_of)
        totals: Array = np.bincount(leaf_of, losses, scaled.shape.leaves) * self._may_split(
            scaled.shape
        )
        return totals

    def _may_split(self, shape: TreeShape) -> Array:
        return shape.depths[shape.inner :] < (self._settings.depth or shape.nodes)

    def _with_leaves(
        self, scaled: ScaledTree, table: ScaledSamples, sparsity: float = 0
    ) -> ScaledTree:
        leaf_of = scaled.leaf_of(table.inputs)
        leaves = fit_leaves(
            table, leaf_of, scaled.shape.leaves, linear=self._linear, sparsity=sparsity
        )
        return replace(scaled, leaves=leaves)

    def _few(self, table: ScaledSamples, rows: int) -> ScaledSamples:
        return table.subset(self._rng.permutation(len(table.inputs))[:rows])


def _stump(table: ScaledSamples) -> ScaledTree:
    leaves = np.zeros((1, 1, table.targets.shape[1]))
    return ScaledTree(TreeShape.full(0), np.zeros((0, table.inputs.shape[1])), leaves)
