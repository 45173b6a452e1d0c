"""A fitter that is no part of Graybox. The tests give this module to `--import`."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from graybox.fitters.fitter import Fitter
from graybox.fitters.registry import register
from graybox.fitters.shared_settings import FitterSettings
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape


class StumpSettings(FitterSettings, frozen=True):
    column: Annotated[int, Meta(ge=0, le=9, description="The feature whose sign is asked.")] = 0


@register
class Stump(Fitter[StumpSettings]):
    name = "stump"
    summary = "It asks whether one feature is above zero."
    settings_type = StumpSettings

    def fit(self, report):
        samples, column = self.samples, self.settings.column
        seen, targets = samples.observations(), samples.targets(self.settings.temperature)
        goes_right = seen[:, column] > 0
        return Tree(
            samples.env,
            samples.view,
            TreeShape.full(1),
            weights=np.eye(seen.shape[1])[[column]],
            bias=np.zeros(1),
            sharpness=np.ones(1),
            values=np.log1p([targets[~goes_right].sum(axis=0), targets[goes_right].sum(axis=0)]),
            centre=np.zeros(seen.shape[1]),
            spread=seen.std(axis=0),
        )
