"""The base class of the fitters of both kinds of neural tree."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from math import ceil
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import structs

from graybox.fitters.fitter import Fitter
from graybox.fitters.neural.recipe import NeuralRecipe
from graybox.fitters.neural.settings import NeuralSettings
from graybox.settings.domain_defaults import Domain

if TYPE_CHECKING:
    from graybox.fitters.neural.batches import Batches
    from graybox.fitters.neural.gradient_descent import GradientDescent
    from graybox.fitters.neural.soft_tree import SoftTree
    from graybox.fitters.samples import Samples
    from graybox.progress import TaskProgress
    from graybox.trees.tree import Tree


AnyNeuralSettings = TypeVar("AnyNeuralSettings", bound=NeuralSettings)

_FEWEST_UPDATES = 400
_SHORT_RECORDINGS: tuple[Domain, ...] = ("features", "pictures")


class NeuralFitter(Fitter[AnyNeuralSettings]):
    """A neural fitter trains one tree by gradient descent.

    Each `fit` after the first continues from the previous tree, on samples that have grown.
    """

    accepts = ("features", "pixels", "discrete", "multi-discrete", "continuous")
    presets = ("thesis",)
    needs_two_actions = True

    def __init__(self, samples: Samples, settings: AnyNeuralSettings) -> None:
        from graybox.fitters.neural.training import Training
        from graybox.views.named_views import seen_domain

        super().__init__(samples, settings)
        recipes = self.recipes()
        situations = settings.situations(seen_domain(samples.env, settings.view))
        recipe = next(recipes[situation] for situation in situations if situation in recipes)
        self.training = Training(self.first_tree, samples, settings, recipe)

    @abstractmethod
    def recipes(self) -> dict[str, NeuralRecipe]:
        """Return the fitter's recipe for each domain and for each of its presets."""

    @abstractmethod
    def first_tree(
        self, descent: GradientDescent, batches: Batches, report: TaskProgress
    ) -> SoftTree:
        """Return the tree that training starts from, with its shape and its initial weights."""

    def fit(self, report: TaskProgress) -> Tree:
        return self.training.run(report)

    @classmethod
    def complete(
        cls,
        settings: AnyNeuralSettings,
        typed: Mapping[str, Any],
        domain: Domain,
        steps: int | None,
    ) -> AnyNeuralSettings:
        """Raise the default epochs on a short recording, to get enough updates."""
        is_often_short = settings.preset == "default" and domain in _SHORT_RECORDINGS
        if not (steps and is_often_short) or "epochs" in typed:
            return settings
        enough = ceil(_FEWEST_UPDATES / ceil(steps / settings.batch_size))
        return structs.replace(settings, epochs=max(settings.epochs, enough))
