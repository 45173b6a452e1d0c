"""Training one neural tree, first on the recording and then after each DAgger round."""

from collections.abc import Callable
from math import ceil

import torch

from graybox.fitters.neural.batches import Batches
from graybox.fitters.neural.gradient_descent import GradientDescent
from graybox.fitters.neural.input_scaling import input_scaling
from graybox.fitters.neural.recipe import NeuralRecipe
from graybox.fitters.neural.settings import NeuralSettings
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.fitters.samples import Samples
from graybox.oracles.device import choose_device
from graybox.progress import TaskProgress
from graybox.trees.tree import Tree

FirstTree = Callable[[GradientDescent, Batches, TaskProgress], SoftTree]
"""The type of a function that gives a tree its shape and its initial weights."""


class Training:
    """A training holds one neural tree across DAgger's rounds.

    Each `run` after the first continues from the previous tree, on samples that have grown.
    """

    def __init__(
        self,
        first_tree: FirstTree,
        samples: Samples,
        settings: NeuralSettings,
        recipe: NeuralRecipe,
    ) -> None:
        self._first_tree, self._samples = first_tree, samples
        rng = torch.Generator().manual_seed(settings.seed)
        self._descent = GradientDescent(
            input_scaling(samples, recipe, choose_device(settings.device)), settings, recipe, rng
        )
        self._model: SoftTree | None = None

    def run(self, report: TaskProgress) -> Tree:
        descent, settings = self._descent, self._descent.settings
        batches = Batches(self._samples, descent.inputs.leaves, settings, descent.inputs.device)
        epochs, again = settings.epochs, self._model is not None
        share = 0

        def report_start(done: int, total: int, note: str = "") -> None:
            nonlocal share
            share = 50
            report(share * done // total, 100)

        def report_training(done: int, total: int, note: str = "") -> None:
            report(share + (100 - share) * done // total, 100, note)

        self._model = self._model or self._first_tree(descent, batches, report_start)
        epochs = ceil(epochs / 3) if again else epochs
        descent.train(self._model, batches, epochs, report_training, again=again)
        return self.tree()

    def tree(self) -> Tree:
        """Return the tree as it is now, which may be in the middle of a fit."""
        assert self._model
        return self._descent.inputs.tree(self._model)
