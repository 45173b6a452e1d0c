"""Tanno et al.'s adaptive neural tree: it grows unevenly, and its leaves are linear."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from graybox.fitters.neural.fitter import NeuralFitter
from graybox.fitters.neural.recipe import SPARSITY_ON_SCREENS, NeuralRecipe
from graybox.fitters.neural.settings import Balance, Epochs, LearningRate, NeuralSettings
from graybox.fitters.registry import register
from graybox.fitters.shared_settings import MaxLeaves
from graybox.settings.fields import default_for

if TYPE_CHECKING:
    from graybox.fitters.neural.batches import Batches
    from graybox.fitters.neural.gradient_descent import GradientDescent
    from graybox.fitters.neural.soft_tree import SoftTree
    from graybox.progress import TaskProgress


class AntSettings(NeuralSettings, frozen=True):
    max_leaves: Annotated[MaxLeaves, default_for(images=16, thesis=64)] = 8
    epochs: Annotated[Epochs, default_for(images=12, thesis=50)] = 6
    learning_rate: Annotated[LearningRate, default_for(images=0.1, thesis=0.001)] = 0.03
    balance: Annotated[Balance, default_for(thesis=0.0)] = 0.0
    growth_epochs: Annotated[
        int,
        Meta(ge=1, le=1000, description="The most epochs spent on trying one split."),
        default_for(thesis=20),
    ] = 3
    grow: Annotated[
        Literal["level", "loss"],
        Meta(description="Split level by level, or always split the leaf with the most loss."),
    ] = "level"
    srds: Annotated[
        bool, Meta(description="Grow with sparse leaves, so that the questions must work.")
    ] = False


@register
class Ant(NeuralFitter[AntSettings]):
    name = "ant"
    summary = "It asks as an sdt does, and each leaf has a map or a sum for every action."
    settings_type = AntSettings
    most_leaves = 64
    has_dense_leaves = True
    suggested_for = ("atari", "pictures")
    rank = 2

    def recipes(self) -> dict[str, NeuralRecipe]:
        on_screens = NeuralRecipe(
            learns_beta=False, sparsity=SPARSITY_ON_SCREENS, weight_decay=0.01
        )
        return {
            "thesis": NeuralRecipe(plain=True, damping=None, hardening=(1, 2), learns_beta=False),
            "features": NeuralRecipe(learns_beta=False, weight_decay=0.01),
            "atari": on_screens,
            "pictures": on_screens,
            "images": NeuralRecipe(learns_beta=False, damping=5, weight_decay=0.02, dropout=0.2),
        }

    def first_tree(
        self, descent: GradientDescent, batches: Batches, report: TaskProgress
    ) -> SoftTree:
        """Grow the tree on one part of the samples, which limits the time that growing takes."""
        from graybox.fitters.neural.ant_growth import Growth

        settings = self.settings
        growth = Growth(descent, next(batches.parts()), settings.growth_epochs, srds=settings.srds)
        return growth.grow(report, by_level=settings.grow == "level")
