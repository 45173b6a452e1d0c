"""Frosst and Hinton's soft decision tree: a full tree with constant leaves."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import structs

from graybox.fitters.neural.fitter import NeuralFitter
from graybox.fitters.neural.recipe import SPARSITY_ON_SCREENS, NeuralRecipe
from graybox.fitters.neural.settings import NeuralSettings
from graybox.fitters.registry import register
from graybox.fitters.shared_settings import MaxLeaves
from graybox.settings.domain_defaults import Domain
from graybox.settings.fields import default_for

if TYPE_CHECKING:
    from graybox.fitters.neural.batches import Batches
    from graybox.fitters.neural.gradient_descent import GradientDescent
    from graybox.fitters.neural.soft_tree import SoftTree
    from graybox.progress import TaskProgress
    from graybox.trees.tree import Tree


class SdtSettings(NeuralSettings, frozen=True):
    max_leaves: Annotated[MaxLeaves, default_for()] = 16


@register
class Sdt(NeuralFitter[SdtSettings]):
    name = "sdt"
    summary = "Each question is a weight map over the screen, or a sum of all features."
    settings_type = SdtSettings
    suggested_for = ("images",)
    rank = 1

    @classmethod
    def complete(
        cls, settings: SdtSettings, typed: Mapping[str, Any], domain: Domain, steps: int | None
    ) -> SdtSettings:
        """Choose the deepest full tree that the limit on leaves allows."""
        depth = settings.max_leaves.bit_length() - 1
        full = structs.replace(settings, depth=depth, max_leaves=1 << depth)
        return super().complete(full, typed, domain, steps)

    @classmethod
    def size_in_name(cls, tree: Tree) -> int:
        """Return the tree's depth before pruning."""
        return int(tree.settings.get("depth") or tree.leaves)

    def recipes(self) -> dict[str, NeuralRecipe]:
        # A tree with few leaves cannot correct mistakes of its first questions, and cannot overfit.
        is_small = self.settings.max_leaves < 2 * self.samples.env.action_space.size
        return {
            # The thesis leaves the optimiser open. Plain descent on its loss sticks in poor splits.
            "thesis": NeuralRecipe(damping=None),
            "features": NeuralRecipe(),
            "atari": NeuralRecipe(sparsity=SPARSITY_ON_SCREENS),
            "pictures": NeuralRecipe(sparsity=SPARSITY_ON_SCREENS),
            "images": NeuralRecipe(
                hardening=(0.25, 0.75),
                leniency=0.5,
                guidance=1 if is_small else 0.3,
                learns_beta=False,
                damping=5,
                weight_decay=0.007 if is_small else 0.015,
            ),
        }

    def first_tree(
        self, descent: GradientDescent, batches: Batches, report: TaskProgress
    ) -> SoftTree:
        return descent.full_tree(self.settings.depth or 0)
