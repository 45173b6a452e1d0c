"""Fitting a CART tree. Each test compares one feature with a threshold, or names categories."""

from dataclasses import replace
from itertools import count

import numpy as np

from graybox.fitters.rounding import significant
from graybox.fitters.tabular.category_growth import grow
from graybox.fitters.tabular.fitter import TabularSettings
from graybox.fitters.tabular.leaf_fitting import fit_leaves, row_losses
from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.fitters.tabular.scaled_tree import SHARPNESS, leaves_of, to_scaled
from graybox.settings.verbs import MAX_DEPTH_BY_LEAVES
from graybox.spaces.arrays import Array
from graybox.spaces.features import flag_groups
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.trees.whole_questions import tidied

_WILD_SHIFT = 100
_SAMPLE, _SQUEEZED = 5_000, 1e-4


def fit_cart(samples: ScaledSamples, settings: TabularSettings) -> Tree:
    tree, usual = _fit_grown_on(samples, samples, settings), samples.scaling.usual
    if tree.slopes is None or not len(usual.wild_features):
        return tree
    # No formula fits both usual and wild readings, so a second tree asks about those first.
    wildness = np.sign(samples.observations - usual.tamed(samples.observations))
    shifted = samples.targets + _WILD_SHIFT * wildness.sum(axis=1, keepdims=True)
    parted = _fit_grown_on(replace(samples, targets=shifted), samples, settings)

    def loss(candidate: Tree) -> float:
        leaves = to_scaled(candidate, samples.scaling).leaves
        return float(row_losses(samples, leaves, candidate.hard_leaves(samples.observations)).sum())

    return min(tree, parted, key=loss)


def _fit_grown_on(guide: ScaledSamples, samples: ScaledSamples, settings: TabularSettings) -> Tree:
    """Grow the questions on the targets of `guide`, and fit the leaves to those of `samples`."""
    scaling, env = samples.scaling, samples.scaling.env
    depth = settings.depth or MAX_DEPTH_BY_LEAVES
    if env.masked or len(env.action_space.groups) > 1 or flag_groups(scaling.view.features(env)):
        shape, weights, cuts = grow(guide, settings.max_leaves, depth)
        sums = samples.observations @ weights.T
        leaf_of = shape.descend((sums > cuts).astype(np.int64)) - shape.inner
    else:
        shape, weights, leaf_of = _grow_with_scikit_learn(guide, settings, depth)
        sums = samples.observations @ weights.T
    thresholds = [
        _threshold(values, *shape.turns[:, node, shape.inner :][:, leaf_of])
        for node, values in enumerate(sums.T)
    ]
    linear = settings.leaves == "linear"
    leaves = fit_leaves(samples, leaf_of, shape.leaves, linear=linear, sparsity=settings.sparsity)
    values, slopes = leaves_of(leaves, scaling)
    return tidied(
        Tree(
            env,
            scaling.view,
            shape,
            weights=weights,
            bias=-np.array(thresholds, np.float64),
            sharpness=significant(SHARPNESS * scaling.scale[weights.argmax(axis=1)], 3),
            values=values,
            slopes=slopes,
            centre=np.zeros_like(scaling.mean),
            spread=scaling.spread,
        )
    )


def _grow_with_scikit_learn(
    samples: ScaledSamples, settings: TabularSettings, depth: int
) -> tuple[TreeShape, Array, Array]:
    """Return a tree's shape, the weights of its questions, and the leaf of each row."""
    estimator_class, labels = samples.scaling.loss.cart(samples.targets)
    model = estimator_class(
        max_depth=depth, max_leaf_nodes=max(settings.max_leaves, 2), random_state=settings.seed
    )
    # With one leaf allowed, constant labels leave nothing to split.
    labels = labels * (settings.max_leaves > 1)
    # The inputs are standardised, because scikit-learn treats values within 1e-7 as equal.
    inputs = samples.inputs[:, 1:].astype(np.float32)
    # Taming makes all wild values one, and a long tail squeezes the rest. Ranks keep them apart.
    middle_half = np.ptp(np.quantile(inputs[:_SAMPLE], [0.25, 0.75], axis=0), axis=0)
    is_squeezed = (middle_half < _SQUEEZED) & (samples.scaling.spread > 0)
    for feature in np.union1d(samples.scaling.usual.wild_features, np.flatnonzero(is_squeezed)):
        inputs[:, feature] = np.unique(samples.observations[:, feature], return_inverse=True)[1]
    grown = model.fit(inputs, labels, sample_weight=samples.weights).tree_
    is_leaf = grown.children_left < 0
    order = np.argsort(is_leaf, kind="stable")
    number, inner = np.argsort(order), order[: np.count_nonzero(~is_leaf)]
    shape = TreeShape(number[np.stack([grown.children_left, grown.children_right], axis=1)[inner]])
    weights = np.eye(inputs.shape[1])[grown.feature[inner]]
    return shape, weights, number[model.apply(inputs)] - shape.inner


def _threshold(values: Array, goes_left: Array, goes_right: Array) -> float:
    """Return the number with the fewest digits near the middle of the gap between two sides."""
    low, high = float(values[goes_left > 0].max()), float(values[goes_right > 0].min())
    middle = (low + high) / 2
    shorter = (round(middle, places) for places in count(-3))
    return next(number for number in shorter if abs(number - middle) <= 0.4 * (high - low))
