"""The view of named features, with any memory or normalisation that a model adds to them."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar
from zlib import crc32

import gymnasium as gym
import msgspec
import numpy as np
from msgspec import Meta

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, LimitError
from graybox.spaces.arrays import Action, Array, Floats
from graybox.spaces.observations import MAX_FRAME, Feature, FeatureSpace
from graybox.spaces.state_bounds import StateBounds
from graybox.views.feature_steps import Decode, FeatureStep, PreviousAction, Recent
from graybox.views.view import MAX_VIEW_NUMBERS, Form, Observer, View

_KEPT_BY_TREES = (PreviousAction, Recent, Decode)


class NumberView(View, frozen=True):
    """A number view gives observations that are lists of named numbers."""

    dtype: ClassVar[type] = np.float64
    # Rules are short decimals, which only doubles give back as they were.
    weight_dtype: ClassVar[str] = "<f8"
    settles_ties: ClassVar[bool] = True

    def to_gym(self) -> "gym.Space[Any]":
        return gym.spaces.Box(-np.inf, np.inf, self.shape, np.float64)

    def occlusion_masks(self) -> Array:
        return np.eye(self.shape[0], dtype=bool)

    def checksum(self, observation: Array, readings: Sequence[float]) -> int:
        """Hash the rounded readings, as their last digits may differ between processors."""
        return crc32((np.round(readings, 3) + 0.0).tobytes())

    def readings(self, observation: Array) -> tuple[float, ...]:
        return tuple(np.nan_to_num(observation).tolist())

    def distance_units(self, spread: Floats) -> Floats | float:
        return np.where(spread > 0, spread, 1)


class FeatureView(NumberView, frozen=True, tag="features"):
    """A feature view shows named features after a list of steps.

    Its observer also takes a batch of games that began together.
    """

    inputs: Annotated[int, Meta(ge=1, le=MAX_FRAME)]
    steps: Annotated[tuple[FeatureStep, ...], Meta(max_length=16)] = ()

    form: ClassVar[Form] = "features"

    def __post_init__(self) -> None:
        frame = np.zeros(self.inputs)
        for step in self.steps:
            if isinstance(step, Decode) and max(own.end for own in step.quantities) > len(frame):
                raise ValueError("a quantity lies outside the frame")
            if len(frame := step.start()(frame, None)) > MAX_VIEW_NUMBERS:
                raise LimitError(f"A view has at most {MAX_VIEW_NUMBERS:,} numbers. Stack fewer.")

    def start(self) -> Observer:
        transforms = [step.start() for step in self.steps]

        def observe(frame: Array, action: Action | None = None) -> Array:
            for transform in transforms:
                frame = transform(frame, action)
            return frame

        return observe

    @property
    def shape(self) -> tuple[int, ...]:
        return self.start()(np.zeros(self.inputs)).shape

    def fits(self, env: EnvSpec) -> bool:
        return env.observation_space.shape == (self.inputs,)

    def exported_constants(self) -> dict[str, Any]:
        if self != self.required_tree_view():
            raise GrayboxError("This tree's view cannot be written as Python. Export it as json.")
        return (
            {"INPUTS": self.inputs, "VIEW": msgspec.to_builtins(self.steps)} if self.steps else {}
        )

    def features(self, env: EnvSpec) -> tuple[Feature, ...]:
        assert isinstance(env.observation_space, FeatureSpace)
        features = env.observation_space.features
        for step in self.steps:
            features = step.name_features(features, env.action_space.names)
        return features

    def state_bounds(self, env: EnvSpec) -> StateBounds:
        space = env.with_parts().observation_space
        assert isinstance(space, FeatureSpace)
        bounds = space.frame_bounds(env.frame_bounds())
        for step in self.steps:
            bounds = step.bounds_after(bounds)
        return bounds

    def encode(self, observation: Array, env: EnvSpec) -> Array:
        for step in self.steps:
            if isinstance(step, Decode):
                observation = step.undone(observation, self.undecoded().state_bounds(env))
        return observation

    def required_tree_view(self) -> "FeatureView":
        """Return a view that keeps this one's memory, but has the environment's own units."""
        kept = tuple(step for step in self.steps if isinstance(step, _KEPT_BY_TREES))
        return FeatureView(self.inputs, kept)

    def readable(self, env: EnvSpec) -> "FeatureView":
        space, view = env.observation_space, self.undecoded()
        assert isinstance(space, FeatureSpace)
        if not (quantities := space.quantities):
            return view
        for count, step in enumerate(view.steps):
            assert isinstance(step, PreviousAction | Recent)
            [size] = FeatureView(self.inputs, view.steps[:count]).shape
            quantities = step.place_quantities(quantities, size, env.action_space.names)
        return view.then(Decode(quantities))

    def undecoded(self) -> "FeatureView":
        return FeatureView(self.inputs, tuple(s for s in self.steps if not isinstance(s, Decode)))

    def decode(self, observations: Array) -> Array:
        for step in self.steps:
            if isinstance(step, Decode):
                observations = step.start()(observations, None)
        return observations

    @property
    def needs_only_the_frame(self) -> bool:
        return not self.undecoded().steps

    def then(self, step: FeatureStep) -> "FeatureView":
        return FeatureView(self.inputs, (*self.steps, step))
