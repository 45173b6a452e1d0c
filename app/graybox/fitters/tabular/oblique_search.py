"""The search for an oblique tree's tests, by annealing from several starts."""

from dataclasses import replace

import numpy as np

from graybox.fitters.samples import Samples
from graybox.fitters.tabular.cart_growth import fit_cart
from graybox.fitters.tabular.fitter import TabularSettings
from graybox.fitters.tabular.leaf_fitting import fit_leaves, row_losses
from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.fitters.tabular.scaled_tree import ScaledTree, from_scaled, to_scaled
from graybox.fitters.tabular.soft_to_hard_descent import anneal
from graybox.spaces.arrays import Array
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape

_UPDATES = 300
_FIRST_STARTS, _LATER_STARTS = 10, 3
_ROWS_FOR_STARTS = 3_000
_LEAVES_IN_A_BATCH = 64


class ObliqueSearch:
    """An oblique search learns all tests together from several starts, and keeps the best tree."""

    def __init__(self, samples: Samples, settings: TabularSettings) -> None:
        self._samples, self._settings = samples, settings
        self.latest: Tree | None = None
        """The last result, or a smaller tree. The next search uses it as one of its starts."""
        self._rng = np.random.default_rng(settings.seed)
        self._linear = settings.leaves == "linear"
        self._start_count = _FIRST_STARTS

    def fit(self) -> Tree:
        samples = ScaledSamples.of(self._samples, self._settings, self._rng)
        grow = self._fit_greedily if self._settings.preset == "paper" else self._fit_jointly
        tree = self._with_fitted_leaves(grow(samples), samples, self._settings.sparsity)
        self.latest, self._start_count = from_scaled(tree, samples.scaling), _LATER_STARTS
        return self.latest

    def _fit_jointly(self, samples: ScaledSamples) -> ScaledTree:
        max_leaves = self._settings.max_leaves
        subsample = self._subsample(samples, _ROWS_FOR_STARTS)
        if max_leaves == 1:
            return _single_leaf(samples)
        is_first = self._start_count == _FIRST_STARTS
        trees = [self.latest, fit_cart(subsample, self._settings) if is_first else None]
        known = [to_scaled(tree, samples.scaling) for tree in trees if tree]
        count = max(len(known), min(self._start_count, _LEAVES_IN_A_BATCH // max_leaves))
        # A smaller tree can be grown in many ways, so it gets half of the remaining starts.
        copies = (count - len(known)) // 2 * (known[0].shape.leaves < max_leaves)
        starts = known + known[:1] * copies
        starts += [_single_leaf(samples)] * (count - len(starts))
        return self._best_annealed(
            [self._grow_randomly(start, subsample, max_leaves) for start in starts], samples
        )

    def _fit_greedily(self, samples: ScaledSamples) -> ScaledTree:
        """Grow the tree as the paper does: from the root down, fit each split alone and fix it."""
        tree, tried = _single_leaf(samples), np.zeros(1, bool)
        while tree.shape.leaves < self._settings.max_leaves:
            leaf_of = tree.leaf_of(samples.inputs)
            losses = self._leaf_losses(tree, samples) * ~tried
            if not losses.any():
                break
            leaf = int(losses.argmax())
            part = samples.subset(np.flatnonzero(leaf_of == leaf))
            subsample = self._subsample(part, _ROWS_FOR_STARTS)
            starts = [
                self._grow_randomly(_single_leaf(samples), subsample, 2)
                for _ in range(_LATER_STARTS)
            ]
            best = self._best_annealed(starts, part)
            if len(np.unique(best.leaf_of(part.inputs))) == 2:
                tree, tried = tree.split(leaf, best.tests[0]), np.append(tried, False)
            else:
                tried[leaf] = True
        return tree

    def _best_annealed(self, starts: list[ScaledTree], samples: ScaledSamples) -> ScaledTree:
        def loss(tree: ScaledTree) -> float:
            fitted = self._with_fitted_leaves(tree, scoring_samples)
            leaf_of = fitted.leaf_of(scoring_samples.inputs)
            return float(row_losses(scoring_samples, fitted.leaves, leaf_of).sum())

        scoring_samples = self._subsample(samples, 4 * _ROWS_FOR_STARTS)
        sparsity, max_terms = self._settings.sparsity, self._samples.limits.max_terms
        return min(anneal(starts, samples, _UPDATES, sparsity, max_terms, self._rng), key=loss)

    def _grow_randomly(self, tree: ScaledTree, samples: ScaledSamples, leaves: int) -> ScaledTree:
        """Split random leaves until the tree has `leaves` of them.

        A leaf with more loss is more likely to be split. Each new test has a random direction, and
        passes through the median of the leaf's rows.
        """
        while tree.shape.leaves < leaves:
            chances = self._leaf_losses(tree, samples) + 1e-9 * self._may_split(tree.shape)
            leaf = int(self._rng.choice(len(chances), p=chances / chances.sum()))
            rows = samples.inputs[tree.leaf_of(samples.inputs) == leaf]
            test = np.append(0, self._rng.normal(size=samples.inputs.shape[1] - 1))
            test[0] = -np.median(rows @ test) if len(rows) else 0
            tree = tree.split(leaf, test / np.linalg.norm(test[1:]))
        return self._with_fitted_leaves(tree, samples)

    def _leaf_losses(self, tree: ScaledTree, samples: ScaledSamples) -> Array:
        """Return each leaf's loss, as (leaves,). It is 0 for a leaf that is too deep to split."""
        leaf_of = tree.leaf_of(samples.inputs)
        losses = row_losses(samples, self._with_fitted_leaves(tree, samples).leaves, leaf_of)
        may_split = self._may_split(tree.shape)
        totals: Array = np.bincount(leaf_of, losses, tree.shape.leaves) * may_split
        return totals

    def _may_split(self, shape: TreeShape) -> Array:
        return shape.depths[shape.inner :] < (self._settings.depth or shape.nodes)

    def _with_fitted_leaves(
        self, tree: ScaledTree, samples: ScaledSamples, sparsity: float = 0
    ) -> ScaledTree:
        leaf_of = tree.leaf_of(samples.inputs)
        leaves = fit_leaves(
            samples, leaf_of, tree.shape.leaves, linear=self._linear, sparsity=sparsity
        )
        return replace(tree, leaves=leaves)

    def _subsample(self, samples: ScaledSamples, rows: int) -> ScaledSamples:
        return samples.subset(self._rng.permutation(len(samples.inputs))[:rows])


def _single_leaf(samples: ScaledSamples) -> ScaledTree:
    leaves = np.zeros((1, 1, samples.targets.shape[1]))
    return ScaledTree(TreeShape.full(0), np.zeros((0, samples.inputs.shape[1])), leaves)
