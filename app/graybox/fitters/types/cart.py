"""The CART fitter. Each question compares one feature with a threshold."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graybox.fitters.registry import register
from graybox.fitters.tabular.fitter import TabularFitter, TabularSettings

if TYPE_CHECKING:
    from graybox.fitters.samples import Samples
    from graybox.progress import TaskProgress
    from graybox.trees.tree import Tree


@register
class Cart(TabularFitter):
    name = "cart"
    summary = "Each question holds one named feature against a threshold."
    rank = 3

    def __init__(self, samples: Samples, settings: TabularSettings) -> None:
        from numpy.random import default_rng

        super().__init__(samples, settings)
        self._rng = default_rng(settings.seed)

    def fit(self, report: TaskProgress) -> Tree:
        from graybox.fitters.tabular.cart_growth import fit_cart
        from graybox.fitters.tabular.scaled_samples import ScaledSamples

        tree = fit_cart(ScaledSamples.of(self.samples, self.settings, self._rng), self.settings)
        report(1, 1)
        return tree
