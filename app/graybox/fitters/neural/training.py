"""What the fitters of both kinds of neural tree share."""

from collections.abc import Callable
from math import ceil

import torch

from graybox.fitters.data.samples import Samples
from graybox.fitters.neural.batches import Batches
from graybox.fitters.neural.gradient_descent import GradientDescent
from graybox.fitters.neural.input_scaling import InputScaling
from graybox.fitters.neural.recipe import NeuralRecipe
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.progress import TaskProgress
from graybox.settings.verbs import DistillSettings
from graybox.trees.tree import Tree

Seedling = Callable[[GradientDescent, Batches, TaskProgress], SoftTree]
"""Gives a tree its shape and first weights."""


class NeuralFitter:
    """Each `fit` after the first goes on from the tree before, on samples that have grown."""

    def __init__(
        self,
        seedling: Seedling,
        samples: Samples,
        settings: DistillSettings,
        recipe: NeuralRecipe,
        device: torch.device,
    ) -> None:
        self._seedling, self._samples = seedling, samples
        rng = torch.Generator().manual_seed(settings.seed)
        self._descent = GradientDescent(
            InputScaling(samples, recipe, device), settings, recipe, rng
        )
        self._model: SoftTree | None = None

    def fit(self, report: TaskProgress) -> Tree:
        descent, settings = self._descent, self._descent.settings
        batches = Batches(self._samples, settings, descent.inputs.device)
        epochs, again = settings.epochs or 1, self._model is not None
        share = 0

        def report_start(done: int, total: int, note: str = "") -> None:
            nonlocal share
            share = 50
            report(share * done // total, 100)

        def report_training(done: int, total: int, note: str = "") -> None:
            report(share + (100 - share) * done // total, 100, note)

        self._model = self._model or self._seedling(descent, batches, report_start)
        epochs = ceil(epochs / 3) if again else epochs
        descent.train(self._model, batches, epochs, report_training, again=again)
        return self.tree()

    def tree(self) -> Tree:
        """As it is now, which may be in the middle of a fit."""
        assert self._model
        return self._descent.inputs.tree(self._model)
