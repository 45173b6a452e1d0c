"""A tree on standardised features while it is fitted, and the way to and from a real one."""

from dataclasses import dataclass

import numpy as np

from graybox.fitters.tabular.rounding import significant, to_nearest
from graybox.fitters.tabular.scaled_samples import Scaling
from graybox.spaces.arrays import Array
from graybox.trees.pruning import renumbered
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape

_DIGITS = 3
SHARPNESS = 20.0
"""Log-odds per standard deviation of a test's value. Only the soft modes feel it."""


@dataclass(frozen=True)
class ScaledTree:
    shape: TreeShape
    tests: Array
    """(inner, 1 + features): a row goes right where its product with the inputs is above zero."""
    leaves: Array
    """(leaves, 1 or 1 + features, actions): logits, or continuous actions from -1 to 1."""

    def leaf_of(self, inputs: Array) -> Array:
        return self.shape.descend((inputs @ self.tests.T > 0).astype(np.int64)) - self.shape.inner

    def split(self, leaf: int, test: Array) -> "ScaledTree":
        """The leaf's twin is the last leaf."""
        leaves = np.concatenate([self.leaves, self.leaves[[leaf]]])
        return ScaledTree(self.shape.split(leaf), np.vstack([self.tests, test]), leaves)


def to_scaled(tree: Tree, scaling: Scaling) -> ScaledTree:
    def standardised(weights: Array, bias: Array) -> Array:
        offset = bias + weights @ scaling.mean
        return np.concatenate([offset[..., None], weights * scaling.spread], axis=-1)

    tests = standardised(tree.weights, tree.bias - tree.weights @ tree.centre)
    tests /= np.maximum(np.linalg.norm(tests[:, 1:], axis=1, keepdims=True), 1e-12)
    middle, reach = scaling.loss.middle, scaling.loss.reach
    leaves = (tree.values - middle)[..., None]
    if tree.slopes is not None:
        leaves = standardised(tree.slopes, tree.values - middle)
    return ScaledTree(tree.shape, tests, leaves.swapaxes(1, 2) / reach)


def from_scaled(scaled: ScaledTree, scaling: Scaling, sharpness: Array | float = SHARPNESS) -> Tree:
    """In the environment's units and with short numbers, so that the printed rules are exact.

    Each test is turned so that its most influential feature has the weight 1.
    """
    tests = scaled.tests * np.append(1, scaling.spread > 0)
    lead = abs(tests[:, 1:]).argmax(axis=1)
    unit = (tests[:, 1:] * scaling.scale)[np.arange(len(tests)), lead]
    unit[unit == 0] = 1
    weights, bias, size = _in_own_units(tests / unit[:, None], scaling)
    children = np.where(unit[:, None] > 0, scaled.shape.children, scaled.shape.children[:, ::-1])
    values, slopes = leaves_of(scaled.leaves, scaling)
    return renumbered(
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
    """A tree's `values` and `slopes`."""
    loss = scaling.loss
    formulas = (leaves * loss.reach).swapaxes(1, 2)
    formulas[..., 0] += loss.middle
    if not formulas[..., 1:].any():
        return loss.tidy_constants(formulas[..., 0]), None
    slopes, values, _ = _in_own_units(formulas, scaling, loss.rounding_unit)
    return values, slopes


def _in_own_units(
    formulas: Array, scaling: Scaling, size: Array | None = None
) -> tuple[Array, Array, Array]:
    """Rounded weights, a bias that makes up for their rounding, and each formula's usual size."""
    weights = significant(formulas[..., 1:] * scaling.scale, _DIGITS)
    if size is None:
        size = np.linalg.norm(formulas[..., 1:], axis=-1)
        size[size == 0] = 1
    return weights, to_nearest(formulas[..., 0] - weights @ scaling.mean, size), size
