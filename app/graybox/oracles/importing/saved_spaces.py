"""Rebuilding the spaces that an agent's file holds, and telling what they are alike in."""

from typing import Any

import numpy as np
from gymnasium import spaces

from graybox.errors import GrayboxError, LimitError
from graybox.oracles.actor_inputs import Space
from graybox.oracles.importing.safe_unpickle import (
    array_of,
    attributes_of,
    entries_of,
    pickled_name,
)
from graybox.spaces.arrays import Array

_MOST_VALUES = 2**24
# Older versions wrote the largest float32 where they meant no bound.
_NO_BOUND = 1e30


def space_from(pickled: Any) -> Space:
    """Return the space that a pickle of Gymnasium, or of the old Gym, describes."""
    kind, fields = pickled_name(pickled).rpartition(".")[2], attributes_of(pickled)
    match kind:
        case "Box":
            dtype = np.dtype(fields["dtype"].arguments[0])
            low, high = (array_of(fields[end]) for end in ("low", "high"))
            box = spaces.Box(0, 1, low.shape, dtype.type)
            # The constructor would warn of the rounding of bounds that were valid when saved.
            with np.errstate(invalid="ignore"):
                box.low, box.high = low.astype(dtype), high.astype(dtype)
            box.bounded_below, box.bounded_above = np.isfinite(low), np.isfinite(high)
            box.low_repr, box.high_repr = (_short(end) for end in (box.low, box.high))
            return box
        case "Discrete":
            start = int(array_of(fields.get("start", 0)))
            return spaces.Discrete(int(_counts(fields["n"])), start=start)
        case "MultiDiscrete":
            counts = _counts(fields["nvec"])
            starts = array_of(fields.get("start", 0)).astype(int) + np.zeros_like(counts)
            return spaces.MultiDiscrete(counts, start=starts)
        case "MultiBinary":
            sides = fields["n"] if isinstance(fields["n"], list | tuple) else [fields["n"]]
            shape = np.hstack([_counts(side) for side in sides]).tolist()
            return spaces.MultiBinary(shape[0] if len(shape) == 1 else shape)
        case "Dict":
            entries = entries_of(fields["spaces"]).items()
            return spaces.Dict([(str(key), space_from(own)) for key, own in entries])
    if not fields:
        raise ValueError("this is no space")
    raise GrayboxError(
        f"This agent has a {kind} space, which Stable-Baselines3 itself does not train on. "
        "Load it yourself, and use graybox.explain(agent, env)."
    )


def is_image(space: Space) -> bool:
    """Tell whether Stable-Baselines3 takes this space for an image."""
    if not (isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) == 3):
        return False
    return bool((space.low == 0).all() and (space.high == 255).all())


def bounds_of(box: spaces.Box) -> Array:
    """Return the lower and the upper bounds, as (2, *shape)."""
    bounds = np.array([box.low, box.high], np.float64)
    return np.where(abs(bounds) > _NO_BOUND, np.copysign(np.inf, bounds), bounds)


def are_alike(first: Array, second: Array) -> bool:
    return first.shape == second.shape and bool(np.allclose(first, second, rtol=1e-4))


def _counts(pickled: Any) -> Array:
    counts = array_of(pickled)
    if not abs(counts).sum() <= _MOST_VALUES:
        raise LimitError(f"A space has at most {_MOST_VALUES:,} values. Train on a smaller one.")
    return counts.astype(np.int64)


def _short(bound: Array) -> str:
    return str(bound.min() if bound.size and bound.min() == bound.max() else bound)
