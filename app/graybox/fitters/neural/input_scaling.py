"""Scaling the inputs of a neural tree, and converting the trained model to a Tree."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from graybox.fitters.neural.cosine_basis import CosineBasis
from graybox.fitters.neural.leaves import leaves_for
from graybox.fitters.neural.recipe import NeuralRecipe
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.fitters.samples import Samples
from graybox.fitters.tabular.losses import loss_of
from graybox.fitters.tabular.scaled_samples import Scaling
from graybox.fitters.tabular.scaled_tree import ScaledTree, from_scaled
from graybox.oracles.device import has_fast_bfloat16
from graybox.spaces.arrays import Array
from graybox.trees.pruning import renumbered
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape

_DROPOUT_MASKS = 4096


class InputScaling(ABC):
    """An input scaling centres and scales observations, and folds that into the finished tree."""

    _RAW_SCALE: ClassVar[float]
    """The factor by which the published recipes multiply each input. They do not centre it."""
    basis: nn.Module
    map_shape: tuple[int, ...] | None = None
    """The shape of a node's weights, if they form maps that can be smoothed."""

    def __init__(self, samples: Samples, recipe: NeuralRecipe, device: torch.device) -> None:
        self._samples, self._recipe, self.device = samples, recipe, device
        self.leaves = leaves_for(samples.env.action_space)
        self.leaves.adapt(samples)
        usual = samples.usual_values()
        centre, self.spread = usual.mean, usual.spread
        # Wild readings are tamed, so that they do not drown all others.
        limits = (usual.low, usual.high) if len(usual.wild_features) else ()
        self._limits = [torch.tensor(own, device=device) for own in limits]
        # Every plane gets a mean squared length of 1, so that one learning rate and one smoothness
        # serve a game with one moving ball and a game with a screen full of pellets.
        # A named feature counts as a plane of one pixel.
        planes = self.spread.reshape(samples.view.shape[0], -1)
        lengths = np.linalg.norm(planes, axis=1)
        lengths[lengths == 0] = 1
        self._scale = np.repeat(1 / lengths, planes.shape[1])
        self._centre = centre
        if recipe.plain:
            self._centre, self._scale = 0 * centre, np.full_like(centre, self._RAW_SCALE)
        self.basis, self._precision = nn.Identity(), torch.float32
        self._centre_tensor = torch.tensor(self._centre, dtype=torch.float64, device=device)
        self._scale_tensor = torch.tensor(self._scale, dtype=torch.float32, device=device)
        self._masks: Tensor | None = None

    def sums(self, weights: Tensor, observations: Tensor, rng: torch.Generator | None) -> Tensor:
        """Return the weighted sums of the scaled observations, as (rows of weights, batch).

        If `rng` is given, dropout is applied to the inputs, as in training.
        """
        if self._limits:
            observations = observations.clamp(*self._limits)
        centred = observations.to(self._centre_tensor.dtype, copy=True).sub_(self._centre_tensor)
        centred = centred.to(self._precision)
        if rng is not None and self._recipe.dropout:
            centred *= self._dropout_masks(len(centred), rng)
        return ((weights * self._scale_tensor).to(self._precision) @ centred.T).float()

    def _dropout_masks(self, count: int, rng: torch.Generator) -> Tensor:
        """Pick `count` masks from a fixed stock. Drawing new ones would cost more than a step."""
        if self._masks is None:
            kept = 1 - self._recipe.dropout
            draws = torch.rand(_DROPOUT_MASKS, len(self.spread), generator=rng)
            self._masks = ((draws < kept) / kept).to(self.device, self._precision)
        chosen = torch.randint(_DROPOUT_MASKS, (count,), generator=rng)
        return self._masks.index_select(0, chosen.to(self.device))

    @torch.no_grad()
    def tree(self, model: SoftTree) -> Tree:
        """Convert the model to a Tree that applies to unscaled observations."""
        samples, shape = self._samples, model.shape
        centre, spread = samples.centre_and_spread()
        rows = model.weights().cpu().numpy() * self._scale
        shifts = rows @ (centre - self._centre)
        # Smoothing spreads weight onto pixels that never change, where it means nothing.
        rows = np.where(spread > 0, rows, 0)
        weights, bias = rows[: shape.inner], model.bias().cpu().numpy() + shifts[: shape.inner]
        logits, slopes = model.logits.cpu().numpy(), None
        if model.own is not None:
            logits = logits + shifts[shape.inner :].reshape(-1, shape.leaves).T
            slopes = rows[shape.inner :].reshape(-1, shape.leaves, len(spread))
        logits, slopes = self.leaves.finished(logits, slopes)
        slopes = None if slopes is None else slopes.swapaxes(0, 1)
        return self._build_tree(shape, weights, bias, logits, slopes, centre, spread)

    @abstractmethod
    def _build_tree(
        self,
        shape: TreeShape,
        weights: Array,
        bias: Array,
        logits: Array,
        slopes: Array | None,
        centre: Array,
        spread: Array,
    ) -> Tree:
        """Build the tree from numbers that apply to observations less their mean."""


class _FeatureScaling(InputScaling):
    _RAW_SCALE = 1

    def _build_tree(
        self,
        shape: TreeShape,
        weights: Array,
        bias: Array,
        logits: Array,
        slopes: Array | None,
        centre: Array,
        spread: Array,
    ) -> Tree:
        tests = np.column_stack([bias, weights * spread])
        leaves = logits[:, None].astype(float)
        if slopes is not None:
            leaves = np.concatenate([leaves, (slopes * spread).swapaxes(1, 2)], axis=1)
        scaling = Scaling(self._samples.env, self._samples.view, self._samples.usual_values())
        lengths = np.linalg.norm(tests[:, 1:], axis=1)
        return from_scaled(ScaledTree(shape, tests, leaves), scaling, lengths)


class _PixelScaling(InputScaling):
    _RAW_SCALE = 1 / 255

    def __init__(self, samples: Samples, recipe: NeuralRecipe, device: torch.device) -> None:
        super().__init__(samples, recipe, device)
        _, height, width = self.map_shape = samples.view.shape
        if recipe.damping is not None:
            self.basis = CosineBasis(height, width, recipe.damping).to(device)
            self._precision = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
        # Whole numbers of this size are exact in bfloat16.
        self._centre = self._centre.round()
        self._centre_tensor = torch.tensor(self._centre, dtype=self._precision, device=device)

    def _build_tree(
        self,
        shape: TreeShape,
        weights: Array,
        bias: Array,
        logits: Array,
        slopes: Array | None,
        centre: Array,
        spread: Array,
    ) -> Tree:
        loss = loss_of(self._samples.env)
        tree = Tree(
            self._samples.env,
            self._samples.view,
            shape,
            weights=weights.astype(np.float32),
            bias=bias.astype(np.float32),
            sharpness=np.ones(shape.inner, np.float32),
            values=(logits * loss.half_range + loss.middle).astype(np.float32),
            slopes=None
            if slopes is None
            else (slopes * loss.half_range[:, None]).astype(np.float32),
            centre=centre,
            spread=spread,
        )
        return renumbered(tree)


_SCALINGS: dict[str, type[InputScaling]] = {
    "features": _FeatureScaling,
    "objects": _FeatureScaling,
    "planes": _PixelScaling,
}


def input_scaling(samples: Samples, recipe: NeuralRecipe, device: torch.device) -> InputScaling:
    return _SCALINGS[samples.view.form](samples, recipe, device)
