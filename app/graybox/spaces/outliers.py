"""The usual range of each feature, which a few wild readings such as -999999 lie far outside."""

from dataclasses import dataclass

import numpy as np

from graybox.spaces.arrays import Array

_BULK = 0.8
_SENTINELS = 2
_GAP = 15
"""A value is wild if it lies so many times further out than any nearer one.

Distance alone would not do: a balanced pendulum's swing-up lies far out too, but without a gap.
"""
_ROWS = 60_000


@dataclass(frozen=True)
class UsualValues:
    mean: Array
    spread: Array
    """The standard deviation. It is exactly 0 for a feature that never changes."""
    low: Array
    high: Array
    """Values beyond these two are wild. They are infinite on a side that has none."""

    @staticmethod
    def of(observations: Array) -> "UsualValues":
        """Describe each column of (rows, features) by its values that are not wild."""
        mean = observations.mean(axis=0)
        spread = observations.std(axis=0) * (np.ptp(observations, axis=0) > 0)
        low, high = np.full(len(mean), -np.inf), np.full(len(mean), np.inf)
        some = observations[:: 1 + len(observations) // _ROWS]
        extremes = np.stack([observations.min(axis=0), observations.max(axis=0)])
        for feature in np.flatnonzero(spread):
            if usual := _usual_range(np.unique(np.append(some[:, feature], extremes[:, feature]))):
                values, (least, most) = observations[:, feature], usual
                # The margin keeps wild values well apart from the rest, once they are tamed.
                edges = (least - (most - least), most + (most - least))
                tame = values[(values >= edges[0]) & (values <= edges[1])]
                mean[feature], spread[feature] = tame.mean(), tame.std()
                low[feature] = edges[0] if extremes[0, feature] < edges[0] else -np.inf
                high[feature] = edges[1] if extremes[1, feature] > edges[1] else np.inf
        return UsualValues(mean, spread, low, high)

    @property
    def wild_features(self) -> Array:
        return np.flatnonzero(np.isfinite(self.low) | np.isfinite(self.high))

    def tamed(self, observations: Array) -> Array:
        """Bring wild values near enough for a fitter to weigh them with the others."""
        return observations.clip(self.low, self.high) if len(self.wild_features) else observations


def tamed(observations: Array) -> Array:
    """Bring wild values near enough to share a scale with the others."""
    return UsualValues.of(observations).tamed(observations)


def _usual_range(values: Array) -> tuple[float, float] | None:
    """Return the least and the most of the usual ones, if some of these rising values are wild.

    Each different value counts once, so a sentinel is found however often it stands.
    """
    distances = abs(values - values[(len(values) - 1) // 2 : len(values) // 2 + 1].mean())
    bulk = max(2, min(int(_BULK * len(values)), len(values) - _SENTINELS))
    outer = np.sort(distances)[bulk - 1 :]
    is_wild = outer[1:] > _GAP * outer[:-1]
    if not is_wild.any():
        return None
    usual = values[distances <= outer[is_wild.argmax()]]
    return float(usual[0]), float(usual[-1])
