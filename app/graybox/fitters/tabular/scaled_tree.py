"""The form that a small tree has while it is fitted, and its conversion to and from a Tree."""

from dataclasses import dataclass

import numpy as np

from graybox.fitters.rounding import significant, to_nearest
from graybox.fitters.tabular.scaled_samples import Scaling
from graybox.spaces.arrays import Array
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.trees.whole_questions import tidied

_DIGITS = 3
SHARPNESS = 20.0
"""The log-odds per standard deviation of a test's value. Only the soft modes depend on it."""


@dataclass(frozen=True)
class ScaledTree:
    """A scaled tree is a tree whose tests and leaves apply to standardised features."""

    shape: TreeShape
    tests: Array
    """The weights of the tests, as (inner, 1 + features).

    A row goes right where the product of its inputs and the test is above zero.
    """
    leaves: Array
    """The logits, or the continuous actions from -1 to 1, as (leaves, terms, actions).

    A constant leaf has 1 term, and a linear leaf has 1 + features.
    """

    def leaf_of(self, inputs: Array) -> Array:
        return self.shape.descend((inputs @ self.tests.T > 0).astype(np.int64)) - self.shape.inner

    def split(self, leaf: int, test: Array) -> "ScaledTree":
        """Return the tree with `leaf` split by `test`. The new leaf is a copy, and comes last."""
        leaves = np.concatenate([self.leaves, self.leaves[[leaf]]])
        return ScaledTree(self.shape.split(leaf), np.vstack([self.tests, test]), leaves)


def to_scaled(tree: Tree, scaling: Scaling) -> ScaledTree:
    def standardised(weights: Array, bias: Array) -> Array:
        offset = bias + weights @ scaling.mean
        return np.concatenate([offset[..., None], weights * scaling.spread], axis=-1)

    tests = standardised(tree.weights, tree.bias - tree.weights @ tree.centre)
    tests /= np.maximum(np.linalg.norm(tests[:, 1:], axis=1, keepdims=True), 1e-12)
    middle, half_range = scaling.loss.middle, scaling.loss.half_range
    leaves = (tree.values - middle)[..., None]
    if tree.slopes is not None:
        leaves = standardised(tree.slopes, tree.values - middle)
    return ScaledTree(tree.shape, tests, leaves.swapaxes(1, 2) / half_range)


def from_scaled(tree: ScaledTree, scaling: Scaling, sharpness: Array | float = SHARPNESS) -> Tree:
    """Return a Tree in the environment's units, rounded so that its printed rules are exact.

    Each test is rescaled so that its most influential feature has the weight 1.
    """
    tests = tree.tests * np.append(1, scaling.spread > 0)
    lead = abs(tests[:, 1:]).argmax(axis=1)
    unit = (tests[:, 1:] * scaling.scale)[np.arange(len(tests)), lead]
    unit[unit == 0] = 1
    weights, bias, size = _in_own_units(tests / unit[:, None], scaling)
    children = np.where(unit[:, None] > 0, tree.shape.children, tree.shape.children[:, ::-1])
    values, slopes = leaves_of(tree.leaves, scaling)
    return tidied(
        Tree(
            scaling.env,
            scaling.view,
            TreeShape(children),
            weights=weights,
            bias=bias,
            sharpness=significant(sharpness / size, _DIGITS),
            values=values,
            slopes=slopes,
            centre=np.zeros_like(scaling.mean),
            spread=scaling.spread,
        )
    )


def leaves_of(leaves: Array, scaling: Scaling) -> tuple[Array, Array | None]:
    """Convert scaled leaves to the `values` and `slopes` of a Tree."""
    loss = scaling.loss
    formulas = (leaves * loss.half_range).swapaxes(1, 2)
    formulas[..., 0] += loss.middle
    if not formulas[..., 1:].any():
        return loss.tidy_constants(formulas[..., 0]), None
    slopes, values, _ = _in_own_units(formulas, scaling, loss.rounding_unit)
    return values, slopes


def _in_own_units(
    formulas: Array, scaling: Scaling, size: Array | None = None
) -> tuple[Array, Array, Array]:
    """Convert linear formulas from standardised units to the environment's.

    Return the rounded weights, a bias that makes up for their rounding, and each formula's usual
    size.
    """
    weights = significant(formulas[..., 1:] * scaling.scale, _DIGITS)
    if size is None:
        size = np.linalg.norm(formulas[..., 1:], axis=-1)
        size[size == 0] = 1
    return weights, to_nearest(formulas[..., 0] - weights @ scaling.mean, size), size
