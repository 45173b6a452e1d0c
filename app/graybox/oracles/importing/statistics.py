"""The statistics of `VecNormalize`, and what an agent's last observations say about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from graybox.oracles.actor_inputs import Space, by_key
from graybox.oracles.importing.safe_unpickle import (
    array_of,
    attributes_of,
    entries_of,
    pickled_name,
    unpickle,
)
from graybox.oracles.importing.saved_spaces import bounds_of, is_image
from graybox.spaces.arrays import Array

Batches = dict[str, Array]
"""An observation of each training environment, by key."""

_EXACT = 2e-3
_DRIFT = 0.5
"""Statistics that were saved later may move an observation by this many deviations."""
_STEPS_APART = 4
"""Statistics and a zip that were saved together count this few steps apart, per environment."""


@dataclass(frozen=True)
class Statistics:
    moments: dict[str, tuple[Array, Array]]
    """The mean and the deviation of each key. There are none if only rewards were normalised."""
    clip: float
    count: float = 0
    """The number of observations that they sum up."""
    last_raw: Batches | None = None
    was_training: bool = True

    def normalised(self, raw: Batches) -> Batches:
        changed = {
            key: ((raw[key] - mean) / deviation).clip(-self.clip, self.clip)
            for key, (mean, deviation) in self.moments.items()
            if key in raw and raw[key].shape[1:] == mean.shape
        }
        return raw | changed


def read_statistics(content: bytes) -> Statistics:
    """Read a pickled `VecNormalize`."""
    return statistics_of(attributes_of(unpickle(content)))


def statistics_of(fields: dict[str, Any]) -> Statistics:
    """Read the attributes of a `VecNormalize`, be it pickled or alive."""
    moments, count = {}, 0.0
    for key, running in _keyed(fields["obs_rms"]).items() if fields["norm_obs"] else ():
        if key not in (fields.get("norm_obs_keys") or [key]):
            continue
        own = attributes_of(running) or vars(running)
        mean, count = array_of(own["mean"]), float(array_of(own["count"]))
        deviation = np.sqrt(abs(array_of(own["var"])) + array_of(fields["epsilon"]))
        if not (np.isfinite([mean, deviation]).all() and (deviation > 0).all()):
            raise ValueError("the statistics are not finite")
        moments[key] = mean, deviation
    clip = min(float(array_of(fields["clip_obs"])), float(np.finfo(np.float32).max))
    last_raw = batches_of(fields.get("old_obs"))
    return Statistics(moments, clip, count, last_raw, bool(fields.get("training", True)))


def batches_of(value: Any) -> Batches | None:
    return None if value is None else {key: array_of(own) for key, own in _keyed(value).items()}


def _keyed(value: Any) -> dict[str, Any]:
    is_dict = isinstance(value, dict) or pickled_name(value) == "collections.OrderedDict"
    return entries_of(value) if is_dict else {"": value}


@dataclass(frozen=True)
class LastSeen:
    """These are the traces of normalising that training leaves in an agent."""

    space: Space
    seen: Batches | None
    """The last observations that the policy got."""
    original: Batches | None
    """What Stable-Baselines3 keeps as `_last_original_obs`.

    On-policy, it is the first raw observation if there was a `VecNormalize`, and otherwise None.
    Off-policy, it is `seen` before normalising, and otherwise the observation before `seen`.
    """
    is_off_policy: bool
    steps: int = 0
    is_finished: bool = False
    """Whether it was saved after training, and not by a callback."""

    @property
    def was_normalised(self) -> bool | None:
        """Whether it needs statistics, or None if these traces cannot tell.

        On-policy traces do not tell whether only rewards were normalised, and count as True.
        """
        boxes = [own for own in by_key(self.space).values() if isinstance(own, spaces.Box)]
        if all(map(is_image, boxes)):
            return False  # `VecNormalize` would have changed the space of an image.
        if self.original is None:
            return None if self.seen is None else False
        if not self.is_off_policy:
            return True
        if self.seen is None:
            return None
        if self._distance(self.original) == 0:
            return False
        return True if self._in_bounds(self.original) and not self._in_bounds(self.seen) else None

    def confirms(self, statistics: Statistics) -> bool:
        """Tell whether the statistics give exactly the agent's last observations."""
        raws = [statistics.last_raw, self.original if self.is_off_policy else None]
        return any(self._distance(statistics.normalised(raw)) < _EXACT for raw in raws if raw)

    def objection(self, statistics: Statistics) -> str | None:
        """Say why these statistics are not the agent's, or return None if they may be."""
        if self.confirms(statistics):
            return None
        if statistics.moments and self.was_normalised is False:
            return "the agent was not trained on normalised observations"
        if self.seen is None:
            return None
        if not statistics.moments:
            is_raw = self._in_bounds(self.seen) and not self.is_off_policy
            return None if is_raw else "they normalise only rewards"
        leeway = _STEPS_APART * max(map(len, self.seen.values()))
        are_later = statistics.count > self.steps + leeway
        if self.is_off_policy and self.original:
            # Between two raw observations lies one step, which statistics must explain far better.
            allowed = min(_DRIFT if are_later else _DRIFT / 5, self._distance(self.original) / 3)
            fits = self._distance(statistics.normalised(self.original)) <= allowed
        elif statistics.count < self.steps - leeway:
            return f"they sum up {statistics.count:,.0f} steps, and the agent had {self.steps:,}"
        else:
            could_be_exact = self.is_finished and statistics.was_training and not are_later
            fits = not could_be_exact and self._gives_raw_in_bounds(statistics)
        return None if fits else "they do not give the agent's last observations"

    def _pairs(self, batches: Batches) -> Iterator[tuple[Array, Array]]:
        """Yield each of the batches with the newest frame of what the policy got of it."""
        for key, seen in (self.seen or {}).items():
            if (own := batches.get(key)) is not None and own.size:
                if own.ndim == seen.ndim == 4 and own.shape[:-1] != seen.shape[:-1]:
                    seen = np.moveaxis(seen, 1, -1)
                yield own, seen[..., -own.shape[-1] :]

    def _distance(self, batches: Batches) -> float:
        gaps = [
            abs(own - seen).max() if own.shape == seen.shape else np.inf
            for own, seen in self._pairs(batches)
        ]
        return float(max(gaps, default=np.inf))

    def _in_bounds(self, batches: Batches, slack: Batches | None = None) -> bool:
        for key, space in by_key(self.space).items():
            own = batches.get(key)
            if isinstance(space, spaces.Box) and own is not None and own.shape[1:] == space.shape:
                (low, high), margin = bounds_of(space), (slack or {}).get(key, 1e-3)
                if ((own < low - margin) | (own > high + margin)).any():
                    return False
        return True

    def _gives_raw_in_bounds(self, statistics: Statistics) -> bool:
        if self.original and not self._in_bounds(self.original):
            return True  # This environment does not keep to its bounds.
        seen = self.seen or {}
        moments = {
            key: own
            for key, own in statistics.moments.items()
            if key in seen and seen[key].shape[1:] == own[0].shape
        }
        raw = {key: seen[key] * deviation + mean for key, (mean, deviation) in moments.items()}
        return self._in_bounds(raw, {key: own[1] + 1e-3 for key, own in moments.items()})
