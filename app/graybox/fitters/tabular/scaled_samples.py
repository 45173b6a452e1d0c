"""Standardised samples of named features, held in memory for the fitters of small trees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.fitters.samples import Samples
from graybox.fitters.shared_settings import FitterSettings
from graybox.fitters.tabular.losses import Loss, loss_of
from graybox.spaces.arrays import Array
from graybox.spaces.outliers import UsualValues
from graybox.views.view import View

MAX_ROWS = 60_000
"""The most rows to fit. A random subset of this size fits a small tree as well as all would."""


@dataclass(frozen=True)
class Scaling:
    """A scaling converts between the environment's own units and standardised ones."""

    env: EnvSpec
    view: View
    usual: UsualValues

    @staticmethod
    def of(env: EnvSpec, view: View, observations: Array) -> "Scaling":
        return Scaling(env, view, UsualValues.of(observations))

    @property
    def mean(self) -> Array:
        return self.usual.mean

    @property
    def spread(self) -> Array:
        return self.usual.spread

    @property
    def scale(self) -> Array:
        """The reciprocal of each spread. A constant feature gets 0, and therefore no weight."""
        return np.divide(1, self.spread, out=np.zeros_like(self.spread), where=self.spread > 0)

    def inputs(self, observations: Array) -> Array:
        """Return the standardised observations, as (rows, 1 + features).

        Each row starts with a 1, so that the first weight is the bias.
        """
        standardised: Array = (self.usual.tamed(observations) - self.mean) * self.scale
        return np.insert(standardised, 0, 1, axis=1)

    @cached_property
    def loss(self) -> Loss:
        return loss_of(self.env)


@dataclass(frozen=True)
class ScaledSamples:
    scaling: Scaling
    observations: Array
    """The observations in their own units, as (rows, features)."""
    inputs: Array
    """The standardised observations after a leading 1, as (rows, 1 + features)."""
    targets: Array
    """The probabilities, or the continuous actions from -1 to 1, as (rows, actions)."""
    weights: Array
    """The weight of each row, as (rows,) with a mean of 1."""

    @staticmethod
    def of(samples: Samples, settings: FitterSettings, rng: np.random.Generator) -> "ScaledSamples":
        rows = np.sort(rng.permutation(len(samples))[:MAX_ROWS])
        observations = samples.observations()[rows]
        observations[:, samples.view.drawing_aids()] = 0
        scaling = Scaling.of(samples.env, samples.view, observations)
        targets = scaling.loss.targets(samples, settings.temperature)[rows]
        weights = samples.importance(settings.weigh)[rows]
        return ScaledSamples(scaling, observations, scaling.inputs(observations), targets, weights)

    def subset(self, rows: Array) -> "ScaledSamples":
        parts = (self.observations, self.inputs, self.targets, self.weights)
        return ScaledSamples(self.scaling, *(part[rows] for part in parts))
