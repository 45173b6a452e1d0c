"""The loss for each kind of action space, and the parts of fitting that depend on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from graybox.fitters.samples import Samples
from graybox.fitters.tabular.linear_leaf import PRIOR, SATURATED, fit_line
from graybox.fitters.tabular.rounding import to_nearest
from graybox.spaces.actions import ActionSpace
from graybox.spaces.arrays import Array

if TYPE_CHECKING:
    from torch import Tensor


class Loss(ABC):
    """A loss says how the leaves of a small tree are fitted and scored for one action space.

    Targets and the outputs of leaves are scaled as `(value - middle) / half_range`.
    """

    middle: Array
    half_range: Array

    @abstractmethod
    def targets(self, samples: Samples, temperature: float) -> Array:
        """Return the outputs that the leaves should give, as (samples, actions)."""

    @abstractmethod
    def best_leaf(
        self, inputs: Array, targets: Array, weights: Array, *, linear: bool, sparsity: float
    ) -> Array:
        """Return the leaf that fits these rows best, as (terms, actions).

        The leaf is linear if `linear` is set and the loss allows it.
        """

    @abstractmethod
    def tunable(self, leaves: Array) -> Array:
        """Return a mask of the numbers that refining may change, as (leaves, terms, actions)."""

    @abstractmethod
    def leaf_losses(self, leaf: Array, inputs: Array, targets: Array) -> Array:
        """Return the loss of one leaf on each row, as (rows,)."""

    @abstractmethod
    def soft_costs(self, leaves: "Tensor", inputs: "Tensor", targets: "Tensor") -> "Tensor":
        """Return a differentiable loss of every leaf on every row, as (trees, batch, leaves)."""

    @abstractmethod
    def baseline_loss(self, targets: Array) -> float:
        """Estimate the loss per row of a tree that is wholly unlike the oracle."""

    @abstractmethod
    def cart(self, targets: Array) -> tuple[Any, Array]:
        """Return scikit-learn's class of tree for this loss, and the labels to give it."""

    @abstractmethod
    def tidy_constants(self, values: Array) -> Array:
        """Return the values of constant leaves as a tree stores them."""

    @abstractmethod
    def leaf_actor(self, leaves: Array) -> Callable[[Array, Array, Array], Array]:
        """Return a function from each row's inputs, tree and leaf to its action.

        The leaves are (trees, leaves, terms, actions).
        """

    @abstractmethod
    def variants(self, leaves: Array) -> Array:
        """Return the leaves from which a search for a larger tree may draw its own."""

    @property
    def rounding_unit(self) -> Array | None:
        """The size to which a linear leaf's rounding is relative.

        None means the leaf's own size.
        """
        return None


class _CrossEntropy(Loss):
    def __init__(self, space: ActionSpace) -> None:
        self.middle, self.half_range = np.zeros(space.size), np.ones(space.size)

    def targets(self, samples: Samples, temperature: float) -> Array:
        return samples.targets(temperature)

    def best_leaf(
        self, inputs: Array, targets: Array, weights: Array, *, linear: bool, sparsity: float
    ) -> Array:
        total = (weights @ targets)[None] + PRIOR
        logits: Array = np.log(total / total.sum())
        return logits

    def tunable(self, leaves: Array) -> Array:
        return np.zeros(leaves.shape, bool)

    def leaf_losses(self, leaf: Array, inputs: Array, targets: Array) -> Array:
        """Return the chance that the oracle takes another action than the leaf."""
        return 1 - targets[:, leaf[0].argmax()]

    def soft_costs(self, leaves: "Tensor", inputs: "Tensor", targets: "Tensor") -> "Tensor":
        return -(targets @ leaves[:, :, 0].log_softmax(dim=2).mT)

    def baseline_loss(self, targets: Array) -> float:
        return 1

    def cart(self, targets: Array) -> tuple[Any, Array]:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier, targets.argmax(axis=1)

    def tidy_constants(self, values: Array) -> Array:
        centred: Array = values - values.mean(axis=1, keepdims=True)
        return centred

    def leaf_actor(self, leaves: Array) -> Callable[[Array, Array, Array], Array]:
        choices: Array = leaves[:, :, 0].argmax(axis=2)
        return lambda inputs, tree, leaf: choices[tree, leaf]

    def variants(self, leaves: Array) -> Array:
        """Return the leaves, or one leaf for every action if there is only one.

        A search never changes a leaf's action, so copies of one leaf could never act differently.
        """
        return np.eye(leaves.shape[2])[:, None] if len(leaves) == 1 else leaves


class _SquaredError(Loss):
    def __init__(self, space: ActionSpace) -> None:
        self._space, (low, high) = space, np.array(space.bounds).T
        self.middle, self.half_range = (low + high) / 2, np.where(high > low, (high - low) / 2, 1)

    def targets(self, samples: Samples, temperature: float) -> Array:
        scaled: Array = (samples.scores() - self.middle) / self.half_range
        return scaled

    def best_leaf(
        self, inputs: Array, targets: Array, weights: Array, *, linear: bool, sparsity: float
    ) -> Array:
        if linear:
            return fit_line(inputs, targets, sparsity)
        mean: Array = (weights @ targets)[None] / max(float(weights.sum()), PRIOR)
        return mean

    def tunable(self, leaves: Array) -> Array:
        """Leave out the features that a leaf does not use, so that its formula stays short."""
        free: Array = leaves != 0
        free[:, 0] = True
        return free

    def leaf_losses(self, leaf: Array, inputs: Array, targets: Array) -> Array:
        predicted = (inputs[:, : len(leaf)] @ leaf).clip(-1, 1)
        errors: Array = np.square(predicted - targets).sum(axis=1)
        return errors

    def soft_costs(self, leaves: "Tensor", inputs: "Tensor", targets: "Tensor") -> "Tensor":
        import torch

        predicted = torch.einsum("bk,slka->slab", inputs[:, : leaves.shape[2]], leaves)
        lowest = torch.where(targets.T < -SATURATED, 0, -torch.inf)
        highest = torch.where(targets.T > SATURATED, 0, torch.inf)
        return (predicted - targets.T).clamp(lowest, highest).square().sum(dim=2).mT

    def baseline_loss(self, targets: Array) -> float:
        return float(targets.var(axis=0).sum())

    def cart(self, targets: Array) -> tuple[Any, Array]:
        from sklearn.tree import DecisionTreeRegressor

        return DecisionTreeRegressor, targets

    def tidy_constants(self, values: Array) -> Array:
        return to_nearest(self._space.clip(values), self.half_range)

    def leaf_actor(self, leaves: Array) -> Callable[[Array, Array, Array], Array]:
        def act(inputs: Array, tree: Array, leaf: Array) -> Array:
            outputs = np.einsum("rk,rka->ra", inputs[:, : leaves.shape[2]], leaves[tree, leaf])
            controls: Array = self.middle + self.half_range * outputs.clip(-1, 1)
            return controls

        return act

    def variants(self, leaves: Array) -> Array:
        return leaves

    @property
    def rounding_unit(self) -> Array:
        return self.half_range


_LOSSES: dict[str, Callable[[ActionSpace], Loss]] = {
    "cross-entropy": _CrossEntropy,
    "squared-error": _SquaredError,
}


def loss_of(space: ActionSpace) -> Loss:
    return _LOSSES[space.loss](space)
