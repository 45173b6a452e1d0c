"""The oblique fitter. Each question compares a short sum of features with a threshold."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graybox.fitters.registry import register
from graybox.fitters.tabular.fitter import TabularFitter, TabularSettings

if TYPE_CHECKING:
    from graybox.fitters.samples import Samples
    from graybox.progress import TaskProgress
    from graybox.trees.tree import Tree


@register
class Oblique(TabularFitter):
    name = "oblique"
    summary = "Each question holds a short sum of named features against a threshold."
    most_leaves = 64
    suggested_for = ("features",)
    rank = 4

    def __init__(self, samples: Samples, settings: TabularSettings) -> None:
        from graybox.fitters.tabular.oblique_search import ObliqueSearch

        super().__init__(samples, settings)
        self._search = ObliqueSearch(samples, settings)

    def begin_from(self, smaller: Tree) -> None:
        self._search.latest = smaller

    def fit(self, report: TaskProgress) -> Tree:
        tree = self._search.fit()
        report(1, 1)
        return tree
