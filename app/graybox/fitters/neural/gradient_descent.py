"""Gradient descent on a neural tree."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graybox.fitters.neural.batches import Batches, Rows
from graybox.fitters.neural.input_scaling import InputScaling
from graybox.fitters.neural.outputs import Output
from graybox.fitters.neural.recipe import NeuralRecipe
from graybox.fitters.neural.settings import NeuralSettings
from graybox.fitters.neural.soft_tree import SoftTree, roughness
from graybox.progress import CurveNote, TaskProgress
from graybox.trees.tree_shape import TreeShape

_SMOOTHNESS_UNIT = 1e-6
_MOMENTUM = 0.5
_BLOCK_ROWS = 4096


class GradientDescent:
    """This class holds the losses and the optimiser steps that train a `SoftTree`.

    In its methods, `elapsed` is the share of the training that is done, from 0 to 1.
    """

    def __init__(
        self,
        inputs: InputScaling,
        settings: NeuralSettings,
        recipe: NeuralRecipe,
        rng: torch.Generator,
    ) -> None:
        self.inputs, self.settings, self.recipe, self.rng = inputs, settings, recipe, rng

    def train(
        self,
        model: SoftTree,
        data: Batches | Rows,
        epochs: int,
        report: TaskProgress = lambda done, total, note="": None,
        *,
        again: bool = False,
    ) -> None:
        """Train the model for `epochs`, over one cycle of the learning rate.

        A model that trains `again` keeps the loss with which its first training ended.
        """
        optimizer, seen, total = self.optimizer(model), 0, epochs * len(data)
        for _ in range(epochs):
            for batch in data.batches(self.settings.batch_size, self.rng):
                elapsed = (seen + len(batch) / 2) / total
                rate_factor = 1 if self.recipe.plain else min(10 * elapsed, (1 - elapsed) / 0.9)
                before, seen = seen, seen + len(batch)
                is_report_due = 100 * seen // total > 100 * before // total
                # Agreement is measured before the step, while the batch is not yet learnt.
                curve_note = (
                    CurveNote("agreement", self._agreement(model, batch)) if is_report_due else None
                )
                self.step(model, optimizer, batch, rate_factor, 1 if again else elapsed)
                if curve_note:
                    report(seen, total, curve_note)

    def optimizer(self, model: SoftTree) -> torch.optim.Optimizer:
        recipe = self.recipe
        maps = [part for part in (model.directions, model.own) if part is not None]
        others = [model.logits, *([model.log_beta] if recipe.learns_beta else [])]
        if model.common is not None and not recipe.plain:
            others.append(model.common)
        # Offsets that learn as fast as a map can shut a branch before its leaves have learnt.
        offsets_factor = 1 if recipe.learns_beta or recipe.plain else 0.1
        groups: list[dict[str, Any]] = [
            {"params": maps, "rate_factor": 1, "weight_decay": recipe.weight_decay},
            {"params": others, "rate_factor": 1, "weight_decay": 0},
            {"params": [model.offsets], "rate_factor": offsets_factor, "weight_decay": 0},
        ]
        if recipe.plain:
            return torch.optim.SGD(groups, momentum=_MOMENTUM)
        return torch.optim.AdamW(groups, fused=True)

    def step(
        self,
        model: SoftTree,
        optimizer: torch.optim.Optimizer,
        batch: Rows,
        rate_factor: float,
        elapsed: float,
    ) -> None:
        settings, weights = self.settings, model.weights()
        output = model(self.inputs.sums(weights, batch.observations, self.rng), batch.legal)
        loss = self._imitation_loss(output, batch, elapsed)
        if guidance := self.recipe.guidance * max(0, 1 - 2 * elapsed):
            loss = loss + guidance * output.paths.impurity(batch.targets)
        if settings.balance:
            by_node = model.balance_weights
            by_node = by_node.square() * (1 - elapsed) if self.recipe.guidance else by_node
            loss = loss + settings.balance * by_node @ output.paths.imbalance()
        if settings.smoothness and self.inputs.map_shape:
            rough = roughness(weights.view(-1, *self.inputs.map_shape))
            loss = loss + settings.smoothness * _SMOOTHNESS_UNIT * rough
        if settings.sparsity and self.recipe.sparsity:
            loss = loss + settings.sparsity * self.recipe.sparsity * weights.abs().sum()
        for group in optimizer.param_groups:
            group["lr"] = settings.learning_rate * rate_factor * group["rate_factor"]
        model.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()

    @torch.no_grad()
    def outputs(self, model: SoftTree, rows: Rows) -> Iterable[tuple[Output, Rows]]:
        """Yield the model's output for each block of the rows, together with that block."""
        weights = model.weights()
        for block in map(rows.__getitem__, torch.split(torch.arange(len(rows)), _BLOCK_ROWS)):
            yield model(self.inputs.sums(weights, block.observations, None), block.legal), block

    def total_loss(self, model: SoftTree, rows: Rows) -> float:
        """Return the loss summed over the rows, in the form that it has at the end of training."""
        blocks = self.outputs(model, rows)
        return sum(float(self._imitation_loss(out, block, 1)) * len(block) for out, block in blocks)

    @torch.no_grad()
    def mixture(self, model: SoftTree, rows: Rows) -> Tensor:
        """Return the model's scores, as (rows, actions)."""
        return torch.cat([output.mixture() for output, _ in self.outputs(model, rows)])

    def _agreement(self, model: SoftTree, rows: Rows) -> float:
        return model.leaves.agreement(self.mixture(model, rows), rows.targets)

    def _imitation_loss(self, output: Output, rows: Rows, elapsed: float) -> Tensor:
        # The mixture's loss finds good splits; the leaves' loss makes one path enough.
        hardness = float(np.interp(elapsed, self.recipe.hardening, (0, 1)))
        if self.recipe.leniency:
            return output.lenient_loss(rows.targets, max(self.recipe.leniency * hardness, 1e-3))
        if hardness == 1:
            return output.loss_of_leaves(rows.targets)
        mixture_loss = output.loss_of_mixture(rows.targets, rows.rest)
        if hardness == 0:
            return mixture_loss
        return torch.lerp(mixture_loss, output.loss_of_leaves(rows.targets), hardness)

    def full_tree(self, depth: int) -> SoftTree:
        """Return a full tree with constant leaves, and random weights to start from."""
        shape = TreeShape.full(depth)
        directions = self.noise(shape.inner, len(self.inputs.spread))
        logits = self.noise(shape.leaves, self.inputs.leaves.size)
        return SoftTree(shape, self.inputs.basis, self.inputs.leaves, directions, logits)

    def noise(self, *shape: int) -> Tensor:
        """Return small random weights to start from."""
        size = 0.02 if self.recipe.plain else 0.1
        return (size * torch.randn(shape, generator=self.rng)).to(self.inputs.device)
