"""The loss for each kind of action space, and the parts of fitting that depend on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.fitters.rounding import to_nearest
from graybox.fitters.samples import Samples
from graybox.fitters.tabular.linear_leaf import PRIOR, SATURATED, fit_line
from graybox.fitters.tabular.ranked_leaf import ranked_logits
from graybox.spaces.actions import ActionSpace
from graybox.spaces.arrays import Array, Legal

if TYPE_CHECKING:
    from torch import Tensor

_ILLEGAL = -1e-9
"""This target marks an illegal action. It weighs nothing, and goes wherever its row goes."""
LeafActor = Callable[[Array, Array, Array, Legal], Array]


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
    def leaf_actor(self, leaves: Array) -> LeafActor:
        """Return a function from each row's inputs, tree, leaf and mask to its action.

        The leaves are (trees, leaves, terms, actions).
        """

    @abstractmethod
    def variants(self, leaves: Array) -> Array:
        """Return the leaves from which a search for a larger tree may draw its own."""

    def counted(self, targets: Array) -> Array:
        """Tell which targets say anything about their row. Those of illegal actions do not."""
        return np.ones(targets.shape, bool)

    @property
    def rounding_unit(self) -> Array | None:
        """The size to which a linear leaf's rounding is relative.

        None means the leaf's own size.
        """
        return None


class _CrossEntropy(Loss):
    def __init__(self, space: ActionSpace) -> None:
        self._space, self.middle, self.half_range = space, np.zeros(space.size), np.ones(space.size)

    def targets(self, samples: Samples, temperature: float) -> Array:
        return samples.targets(temperature)

    def best_leaf(
        self, inputs: Array, targets: Array, weights: Array, *, linear: bool, sparsity: float
    ) -> Array:
        total = weights @ targets + PRIOR
        logits = [np.log(total[span] / total[span].sum()) for span in self._space.spans]
        return np.concatenate(logits)[None]

    def tunable(self, leaves: Array) -> Array:
        return np.zeros(leaves.shape, bool)

    def leaf_losses(self, leaf: Array, inputs: Array, targets: Array) -> Array:
        """Return the chance that the oracle takes another action than the leaf."""
        chances = [targets[:, span][:, leaf[0, span].argmax()] for span in self._space.spans]
        losses: Array = 1 - np.mean(chances, axis=0)
        return losses

    def soft_costs(self, leaves: "Tensor", inputs: "Tensor", targets: "Tensor") -> "Tensor":
        first, *others = (
            -(targets[:, span] @ leaves[:, :, 0, span].log_softmax(dim=2).mT)
            for span in self._space.spans
        )
        return sum(others, first)

    def baseline_loss(self, targets: Array) -> float:
        return 1

    def cart(self, targets: Array) -> tuple[Any, Array]:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier, targets.argmax(axis=1)

    def tidy_constants(self, values: Array) -> Array:
        centred: Array = values - values.mean(axis=1, keepdims=True)
        return centred

    def leaf_actor(self, leaves: Array) -> LeafActor:
        logits = leaves[:, :, 0]
        choices = self._space.best(logits.reshape(-1, logits.shape[2]))
        choices = choices.reshape(*logits.shape[:2], *self._space.shape)
        return lambda inputs, tree, leaf, legal: (
            choices[tree, leaf] if legal is None else self._space.best(logits[tree, leaf], legal)
        )

    def variants(self, leaves: Array) -> Array:
        """Return the leaves, or one leaf for every action if there is only one.

        A search never changes a leaf's action, so copies of one leaf could never act differently.
        """
        return np.eye(leaves.shape[2])[:, None] if len(leaves) == 1 else leaves


class _MaskedCrossEntropy(_CrossEntropy):
    """Under masks, a leaf ranks its options, and is judged by the best legal one."""

    def targets(self, samples: Samples, temperature: float) -> Array:
        legal = samples.legal()
        assert legal is not None
        return np.where(legal, samples.targets(temperature), _ILLEGAL)

    def counted(self, targets: Array) -> Array:
        return targets >= 0

    def best_leaf(
        self, inputs: Array, targets: Array, weights: Array, *, linear: bool, sparsity: float
    ) -> Array:
        each = (targets[:, span] for span in self._space.spans)
        return np.concatenate([ranked_logits(own, own >= 0, weights) for own in each])[None]

    def leaf_losses(self, leaf: Array, inputs: Array, targets: Array) -> Array:
        space = self._space
        taken = space.scores_of(space.best(np.broadcast_to(leaf[0], targets.shape), targets >= 0))
        losses: Array = 1 - (taken * targets).sum(axis=1) / len(space.groups)
        return losses

    def soft_costs(self, leaves: "Tensor", inputs: "Tensor", targets: "Tensor") -> "Tensor":
        costs, legal = super().soft_costs(leaves, inputs, targets), (targets >= 0).float()
        for span in self._space.spans:
            legal_share = legal[:, span] @ leaves[:, :, 0, span].softmax(dim=2).mT
            costs = costs + legal_share.clamp(min=1e-30).log()
        return costs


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

    def leaf_actor(self, leaves: Array) -> LeafActor:
        def act(inputs: Array, tree: Array, leaf: Array, legal: Legal) -> Array:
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


def loss_of(env: EnvSpec) -> Loss:
    space = env.action_space
    return _MaskedCrossEntropy(space) if env.masked else _LOSSES[space.loss](space)
