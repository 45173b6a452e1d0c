"""How observations reach a neural tree, and the way back from it to a Tree."""

import numpy as np
import torch
from torch import Tensor, nn

from graybox.envs.spec import Array
from graybox.fitters.data.samples import Samples
from graybox.fitters.neural.cosine_basis import CosineBasis
from graybox.fitters.neural.recipe import NeuralRecipe
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.fitters.tabular.scaled_samples import Scaling
from graybox.fitters.tabular.scaled_tree import ScaledTree, from_scaled
from graybox.oracles.device import has_fast_bfloat16
from graybox.trees.pruning import renumbered
from graybox.trees.tree import Tree

_DROPOUT_MASKS = 4096


class InputScaling:
    def __init__(self, samples: Samples, recipe: NeuralRecipe, device: torch.device) -> None:
        self._samples, self._recipe, self.device = samples, recipe, device
        pixels, seen = samples.env.has_pixels, samples.view.shape
        centre, self.spread = samples.centre_and_spread()
        # Every plane gets a mean squared length of 1, so that one learning rate and one smoothness
        # serve a game with one moving ball and a game with a screen full of pellets.
        # A named feature counts as a plane of one pixel.
        planes = self.spread.reshape(seen[0], -1)
        lengths = np.linalg.norm(planes, axis=1)
        lengths[lengths == 0] = 1
        self._scale = np.repeat(1 / lengths, planes.shape[1])
        # Whole numbers of this size are exact in bfloat16.
        self._centre = centre.round() if pixels else centre
        if recipe.plain:
            self._centre, self._scale = 0 * centre, np.full_like(centre, 1 / 255 if pixels else 1)
        smooth = pixels and not recipe.plain
        self.basis = (
            CosineBasis(seen[1], seen[2], recipe.damping).to(device) if smooth else nn.Identity()
        )
        self.map_shape = seen if pixels else None
        half = smooth and has_fast_bfloat16(device)
        self._precision = torch.bfloat16 if half else torch.float32
        exact = self._precision if pixels else torch.float64
        self._centre_here = torch.tensor(self._centre, dtype=exact, device=device)
        self._scale_here = torch.tensor(self._scale, dtype=torch.float32, device=device)
        self._masks: Tensor | None = None

    def sums(self, weights: Tensor, observations: Tensor, rng: torch.Generator | None) -> Tensor:
        """(rows of weights, batch). With a generator, inputs drop out as in training."""
        centred = observations.to(self._centre_here.dtype, copy=True).sub_(self._centre_here)
        centred = centred.to(self._precision)
        if rng is not None and self._recipe.dropout:
            centred *= self._dropout_masks(len(centred), rng)
        return ((weights * self._scale_here).to(self._precision) @ centred.T).float()

    def _dropout_masks(self, count: int, rng: torch.Generator) -> Tensor:
        """Rows meet a stock of masks at random, as drawing new ones would cost more than a step."""
        if self._masks is None:
            kept = 1 - self._recipe.dropout
            draws = torch.rand(_DROPOUT_MASKS, len(self.spread), generator=rng)
            self._masks = ((draws < kept) / kept).to(self.device, self._precision)
        chosen = torch.randint(_DROPOUT_MASKS, (count,), generator=rng)
        return self._masks.index_select(0, chosen.to(self.device))

    @torch.no_grad()
    def tree(self, model: SoftTree) -> Tree:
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
            slopes = _around_zero(rows[shape.inner :].reshape(-1, shape.leaves, len(spread)), 0)
            slopes = slopes.swapaxes(0, 1)
        logits = _around_zero(logits, 1)
        if not samples.env.has_pixels:
            tests = np.column_stack([bias, weights * spread])
            leaves = logits[:, None].astype(float)
            if slopes is not None:
                leaves = np.concatenate([leaves, (slopes * spread).swapaxes(1, 2)], axis=1)
            scaling = Scaling(samples.env, samples.view, centre, spread)
            lengths = np.linalg.norm(tests[:, 1:], axis=1)
            return from_scaled(ScaledTree(shape, tests, leaves), scaling, lengths)
        tree = Tree(
            samples.env,
            samples.view,
            shape,
            weights=weights.astype(np.float32),
            bias=bias.astype(np.float32),
            sharpness=np.ones(shape.inner, np.float32),
            values=logits.astype(np.float32),
            slopes=None if slopes is None else slopes.astype(np.float32),
            centre=centre,
            spread=spread,
        )
        return renumbered(tree)


def _around_zero(logits: Array, actions_axis: int) -> Array:
    """What all actions have in common makes no difference."""
    centred: Array = logits - logits.mean(axis=actions_axis, keepdims=True)
    return centred
