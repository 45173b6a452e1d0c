"""Frosst and Hinton's soft decision tree, with all nodes in one matrix product."""

from collections.abc import Callable, Iterator
from math import ceil, prod

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from graybox.fitters.samples import Samples
from graybox.fitters.sketch import Sketch, tree_of
from graybox.fitters.table import Units
from graybox.fitters.waves import Waves
from graybox.settings.verbs import DistillSettings
from graybox.trees.shape import LEFT, RIGHT, Shape
from graybox.trees.tree import Tree

_SMOOTHNESS_UNIT = 1e-6
_TINY = 1e-6


class SoftTree(nn.Module):
    """The trainable form of a tree. Inputs are (batch, features), centred and scaled."""

    turns: Tensor
    balance_weights: Tensor

    def __init__(
        self, shape: Shape, seen: tuple[int, ...], actions: int, rng: torch.Generator
    ) -> None:
        super().__init__()
        self.shape, features = shape, prod(seen)
        self.basis = Waves(*seen[1:]) if seen[1:] else nn.Identity()
        self.directions = nn.Parameter(0.1 * torch.randn(shape.inner, features, generator=rng))
        self.offsets = nn.Parameter(torch.zeros(shape.inner))
        self.log_beta = nn.Parameter(torch.zeros(shape.inner))
        self.logits = nn.Parameter(0.1 * torch.randn(shape.leaves, actions, generator=rng))
        self.register_buffer("turns", torch.tensor(shape.turns, dtype=torch.float32))
        by_depth = 0.5 ** shape.depths[: shape.inner]
        self.register_buffer("balance_weights", torch.tensor(by_depth, dtype=torch.float32))

    def tests(self) -> tuple[Tensor, Tensor]:
        """Weights (inner, features) and bias (inner,), with each node's β folded in."""
        beta = self.log_beta.exp()
        return beta[:, None] * self.basis(self.directions), beta * self.offsets

    def losses(self, margins: Tensor, targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The leaves' expected cross-entropy, the mixture's cross-entropy, and the imbalance.

        Margins are (batch, inner) and targets (batch, actions). A row counts as its targets sum.
        """
        inner = self.shape.inner
        log_reach = (
            logsigmoid(margins) @ self.turns[RIGHT] + logsigmoid(-margins) @ self.turns[LEFT]
        )
        reach = log_reach.clamp(min=-30).exp()  # Denormal numbers are slow.
        node_reach, leaf_reach = reach[:, :inner], reach[:, inner:]
        log_opinions = self.logits.log_softmax(dim=1)
        of_leaves = -(leaf_reach * (targets @ log_opinions.T)).sum(dim=1).mean()
        of_mixture = -(targets * (leaf_reach @ log_opinions.exp() + _TINY).log()).sum(dim=1).mean()
        going_right = (node_reach * margins.sigmoid()).sum(dim=0)
        alpha = (going_right + _TINY) / (node_reach.sum(dim=0) + 2 * _TINY)
        alpha = alpha.clamp(_TINY, 1 - _TINY)
        imbalance = -(self.balance_weights * 0.5 * (alpha.log() + (1 - alpha).log())).sum()
        return of_leaves, of_mixture, imbalance


def roughness(maps: Tensor) -> Tensor:
    """The squared differences of neighbouring weights in (..., height, width), summed."""
    return maps.diff(dim=-1).square().sum() + maps.diff(dim=-2).square().sum()


class SdtFitter:
    """Each `fit` after the first goes on from the tree before, on samples that have grown."""

    def __init__(self, samples: Samples, settings: DistillSettings, device: torch.device) -> None:
        self._samples, self._settings, self._device = samples, settings, device
        self._rng = torch.Generator().manual_seed(settings.seed)
        self._centre, spread = samples.centre_and_spread()
        # Every plane gets a mean squared length of 1, so that one learning rate and one smoothness
        # serve a game with one moving ball and a game with a screen full of pellets.
        # A named feature counts as a plane of one pixel.
        planes = spread.reshape(samples.view.shape[0], -1)
        lengths = np.linalg.norm(planes, axis=1)
        lengths[lengths == 0] = 1
        self._scale = np.repeat(1 / lengths, planes.shape[1]).astype(np.float32)
        shape, actions = Shape.full(settings.depth or 0), len(samples.env.actions)
        self._model = SoftTree(shape, samples.view.shape, actions, self._rng).to(device)
        self._fitted = False

    def fit(self, report: Callable[[int, int], None]) -> Tree:
        settings, model, device = self._settings, self._model, self._device
        observations = self._samples.observations()
        # Squared, because a tree on pixels cannot copy nearly all moves and must pick its battles.
        importance = self._samples.importance(settings.weigh, np.mean)[:, None] ** 2
        wanted = self._samples.targets(settings.temperature or 0) * importance / importance.mean()
        targets = torch.from_numpy(wanted).float().to(device)
        centre, scale = (
            torch.from_numpy(a).float().to(device) for a in (self._centre, self._scale)
        )
        epochs = ceil(settings.epochs / 3) if self._fitted else settings.epochs
        updates = epochs * ceil(len(targets) / settings.batch_size)
        optimizer = torch.optim.Adam(model.parameters(), fused=True)

        for update, rows in enumerate(self._batches(len(targets), epochs)):
            elapsed = (update + 0.5) / updates
            optimizer.param_groups[0]["lr"] = settings.learning_rate * _one_cycle(elapsed)
            inputs = torch.from_numpy(observations[rows.numpy()]).to(device).float().sub_(centre)
            weights, bias = model.tests()
            margins = inputs @ (weights * scale).T + bias
            of_leaves, of_mixture, imbalance = model.losses(margins, targets[rows])
            # The mixture's loss finds good splits; the leaves' loss makes one path enough.
            hardness = 1.0 if self._fitted else min(1.0, 2 * elapsed)
            maps = weights.view(-1, *self._samples.view.shape)
            rough = roughness(maps) if self._samples.env.is_atari else 0
            loss = (
                torch.lerp(of_mixture, of_leaves, hardness)
                + settings.balance * imbalance
                + settings.smoothness * _SMOOTHNESS_UNIT * rough
            )
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            report(update + 1, updates)
        self._fitted = True
        return self._tree()

    def _batches(self, samples: int, epochs: int) -> Iterator[Tensor]:
        for _ in range(epochs):
            order = torch.randperm(samples, generator=self._rng)
            yield from order.tensor_split(ceil(samples / self._settings.batch_size))

    def _tree(self) -> Tree:
        model, samples = self._model, self._samples
        weights, bias = (part.detach().cpu().numpy() for part in model.tests())
        logits = model.logits.detach().cpu().numpy()
        centre, spread = samples.centre_and_spread()
        weights = weights * self._scale
        bias = bias + weights @ (centre - self._centre)
        if not samples.env.is_atari:
            tests = np.column_stack([bias, weights * spread])
            units = Units(samples.env, samples.view, centre, spread)
            lengths = np.linalg.norm(tests[:, 1:], axis=1)
            return tree_of(
                Sketch(model.shape, tests, logits[:, None].astype(float)), units, lengths
            )
        return Tree(
            samples.env,
            samples.view,
            model.shape,
            # Smoothing spreads weight onto pixels that never change, where it means nothing.
            weights=np.where(spread > 0, weights, np.float32(0)),
            bias=bias,
            sharpness=np.ones_like(bias),
            values=logits - logits.mean(axis=1, keepdims=True),
            centre=centre,
            spread=spread,
        )


def _one_cycle(elapsed: float) -> float:
    """Up over the first tenth, then down to zero."""
    return min(10 * elapsed, (1 - elapsed) / 0.9)
