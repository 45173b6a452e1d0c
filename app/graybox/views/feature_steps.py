"""The named steps of a view of features. Each works on the last axis, so also on a batch."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import count
from typing import Annotated

import numpy as np
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from graybox.spaces.actions import MAX_ACTIONS
from graybox.spaces.arrays import Action, Array
from graybox.spaces.observations import Feature
from graybox.spaces.quantities import Quantity
from graybox.spaces.state_bounds import FLAG, OneHot, StateBounds

FeatureTransform = Callable[[Array, Action | None], Array]
Features = tuple[Feature, ...]
Quantities = tuple[Quantity, ...]
MOST_STACKED = 64
_Frames = Annotated[int, Meta(ge=1, le=MOST_STACKED)]
_Actions = Annotated[int, Meta(ge=1, le=MAX_ACTIONS)]


class _Step(Struct, frozen=True, forbid_unknown_fields=True, tag_field="step", tag=str.lower):
    def start(self) -> FeatureTransform:
        """Return the step as a function, with no memory of earlier episodes."""
        raise NotImplementedError

    def name_features(self, features: Features, actions: tuple[str, ...]) -> Features:
        return features

    def bounds_after(self, before: StateBounds) -> StateBounds:
        """Return what its result can hold. Steps that no tree keeps say nothing of that."""
        return StateBounds.none(len(self.start()(np.zeros(len(before.spans)), None)))


class Normalise(_Step, frozen=True):
    """Normalise the features by the statistics of Stable-Baselines3's `VecNormalize`."""

    mean: tuple[float, ...]
    deviation: tuple[Annotated[float, Meta(gt=0)], ...]
    clip: float
    skipped: tuple[Annotated[int, Meta(ge=0)], ...] | UnsetType = UNSET
    """The features that pass unchanged, as the keys of a Dict outside `norm_obs_keys` do."""

    def __post_init__(self) -> None:
        if max(self.skipped or (), default=-1) >= len(self.mean):
            raise ValueError("a skipped feature has no statistics")

    def start(self) -> FeatureTransform:
        mean, deviation = np.array(self.mean), np.array(self.deviation)
        clip, skipped = np.full(len(mean), self.clip), list(self.skipped or ())
        mean[skipped], deviation[skipped], clip[skipped] = 0, 1, np.inf
        return lambda frame, _: ((frame - mean) / deviation).clip(-clip, clip)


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

    def bounds_after(self, before: StateBounds) -> StateBounds:
        flags = tuple(range(self.actions - 1))
        one_hots = (OneHot(flags, may_be_off=True),) if flags else ()
        return before.then(StateBounds((FLAG,) * len(flags), one_hots))

    def place_quantities(self, own: Quantities, size: int, actions: tuple[str, ...]) -> Quantities:
        """Return the quantities of its result, given those of the `size` numbers that it takes."""
        added = enumerate(self.name_features((), actions), size)
        return (*own, *(Quantity(feature.name, at) for at, feature in added))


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

    def bounds_after(self, before: StateBounds) -> StateBounds:
        return reduce(StateBounds.then, [*[before.or_blank()] * (self.frames - 1), before])

    def place_quantities(self, own: Quantities, size: int, actions: tuple[str, ...]) -> Quantities:
        return tuple(
            structs.replace(each, name=_aged(each.name, age), at=each.at + place * size)
            for place, age in enumerate(reversed(range(self.frames)))
            for each in own
        )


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


class Decode(_Step, frozen=True):
    """Turn one-hot codes and grids into whole numbers, and into a flag for each category.

    This step comes last.
    """

    quantities: Annotated[Quantities, Meta(min_length=1)]

    def start(self) -> FeatureTransform:
        return _decoder(self.quantities)

    def name_features(self, features: Features, actions: tuple[str, ...]) -> Features:
        return tuple(feature for own in self.quantities for feature in own.features())

    def bounds_after(self, before: StateBounds) -> StateBounds:
        return before.decoded(self.quantities)

    def undone(self, features: Array, before: StateBounds) -> Array:
        """Return a frame from which these features are read."""
        frame, values = np.zeros(len(before.spans)), iter(features.tolist())
        for own in self.quantities:
            frame[own.at : own.at + own.width] = 1
        for own in self.quantities:
            number = next(values) if own.ordered else None
            chosen = [code for code in own.codes if next(values)]
            value = chosen[0] if chosen else number
            places, weights, constant = own.terms()
            if own.width:
                # Each digit of a packed code rules out the places that have another digit.
                frame[places] *= weights + constant == value
            else:
                frame[places] = before.spare_code(own) if value is None else value
        return frame


FeatureStep = Normalise | PreviousAction | TimeLeft | Recent | Trail | Decode


@lru_cache(maxsize=16)
def _decoder(quantities: Quantities) -> FeatureTransform:
    each_places, each_weights, constants = zip(*(own.terms() for own in quantities), strict=True)
    places, weights = np.concatenate(each_places), np.concatenate(each_weights)
    firsts, added = np.cumsum([0, *map(len, each_places[:-1])]), np.array(constants)
    # A number stands for itself, and a flag tests for the value of its category.
    owners, tested = (
        np.array(
            [
                (owner, value)
                for owner, own in enumerate(quantities)
                for value in [np.nan] * own.ordered + list(own.codes)
            ]
        )
        .reshape(-1, 2)
        .T
    )
    owners, is_number = owners.astype(int), np.isnan(tested)

    def decode(frame: Array, _: Action | None) -> Array:
        values = (np.add.reduceat(frame[..., places] * weights, firsts, axis=-1) + added)[
            ..., owners
        ]
        features: Array = np.where(is_number, values, values == tested)
        return features

    return decode


def _aged(name: str, age: int) -> str:
    return f"{name} {age} back" if age else name


def _stacker(frames: int) -> Callable[[Array], Array]:
    past: deque[Array] = deque(maxlen=frames)

    def stack(newest: Array) -> Array:
        if not past:
            past.extend([np.zeros_like(newest)] * frames)
        past.append(newest)
        return np.concatenate(past, axis=-1)

    return stack


def _stacked_features(features: Features, frames: int) -> Features:
    ages = reversed(range(frames))
    return tuple(structs.replace(f, name=_aged(f.name, age)) for age in ages for f in features)
