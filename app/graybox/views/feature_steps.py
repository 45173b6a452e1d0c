"""The named steps of a view of features. Each works on the last axis, so also on a batch."""

from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from graybox.spaces.actions import MAX_ACTIONS
from graybox.spaces.arrays import Action, Array
from graybox.spaces.observations import Feature

FeatureTransform = Callable[[Array, Action | None], Array]
Features = tuple[Feature, ...]
_Frames = Annotated[int, Meta(ge=1, le=64)]
_Actions = Annotated[int, Meta(ge=1, le=MAX_ACTIONS)]


class _Step(Struct, frozen=True, forbid_unknown_fields=True, tag_field="step", tag=str.lower):
    def start(self) -> FeatureTransform:
        """Return the step as a function, with no memory of earlier episodes."""
        raise NotImplementedError

    def name_features(self, features: Features, actions: tuple[str, ...]) -> Features:
        return features


class Normalise(_Step, frozen=True):
    """Normalise the features by the statistics of Stable-Baselines3's `VecNormalize`."""

    mean: tuple[float, ...]
    deviation: tuple[Annotated[float, Meta(gt=0)], ...]
    clip: float

    def start(self) -> FeatureTransform:
        mean, deviation = np.array(self.mean), np.array(self.deviation)
        return lambda frame, _: ((frame - mean) / deviation).clip(-self.clip, self.clip)


class PreviousAction(_Step, frozen=True):
    """Add a 0 or 1 for each action but the first, which also stands for "none yet"."""

    actions: _Actions

    def start(self) -> FeatureTransform:
        flags = np.eye(self.actions)[:, 1:]

        def with_action(frame: Array, action: Action | None) -> Array:
            taken = np.zeros(frame.shape[:-1], int) if action is None else action
            return np.concatenate([frame, flags[taken]], axis=-1)

        return with_action

    def name_features(self, features: Features, actions: tuple[str, ...]) -> Features:
        return (*features, *(Feature(f"after {name.lower()}") for name in actions[1:]))


class TimeLeft(_Step, frozen=True):
    """Add the share of `steps` that is left, as sb3-contrib's `TimeFeatureWrapper` does."""

    steps: Annotated[int, Meta(ge=1)]

    def start(self) -> FeatureTransform:
        clock = count()

        def with_time(frame: Array, _: Action | None) -> Array:
            left = np.full((*frame.shape[:-1], 1), 1 - next(clock) / self.steps)
            return np.concatenate([frame, left], axis=-1)

        return with_time

    def name_features(self, features: Features, actions: tuple[str, ...]) -> Features:
        return (*features, Feature("time left"))


class Recent(_Step, frozen=True):
    """Stack the last `frames` observations, oldest first, with zeros before the game began."""

    frames: _Frames

    def start(self) -> FeatureTransform:
        stack = _stacker(self.frames)
        return lambda frame, _: stack(frame)

    def name_features(self, features: Features, actions: tuple[str, ...]) -> Features:
        return _stacked_features(features, self.frames)


class Trail(_Step, frozen=True):
    """Stack the last observations, then the last continuous actions.

    This is what the RL Zoo's `HistoryWrapper` does.
    """

    frames: _Frames
    controls: _Actions

    def start(self) -> FeatureTransform:
        observations, actions = _stacker(self.frames), _stacker(self.frames)

        def with_trail(frame: Array, action: Action | None) -> Array:
            shape = (*frame.shape[:-1], self.controls)
            taken = np.zeros(shape) if action is None else np.reshape(action, shape)
            return np.concatenate([observations(frame), actions(taken)], axis=-1)

        return with_trail

    def name_features(self, features: Features, actions: tuple[str, ...]) -> Features:
        controls = tuple(Feature(f"last {name}") for name in actions)
        return _stacked_features(features, self.frames) + _stacked_features(controls, self.frames)


FeatureStep = Normalise | PreviousAction | TimeLeft | Recent | Trail


def _stacker(frames: int) -> Callable[[Array], Array]:
    past: deque[Array] = deque(maxlen=frames)

    def stack(newest: Array) -> Array:
        if not past:
            past.extend([np.zeros_like(newest)] * frames)
        past.append(newest)
        return np.concatenate(past, axis=-1)

    return stack


def _stacked_features(features: Features, frames: int) -> Features:
    ages = range(frames - 1, 0, -1)
    return (*(Feature(f"{f.name} {age} back", f.unit) for age in ages for f in features), *features)
