"""The parts of an environment's own observation, and how they are laid out in a flat frame."""

from collections.abc import Sequence
from math import prod
from typing import Annotated, Any

import numpy as np
from gymnasium import spaces
from msgspec import Meta, Struct

from graybox.spaces.arrays import Array

_Count = Annotated[int, Meta(ge=1)]


class Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A part is one array or one number of an observation.

    A frame holds the parts in order, as `gymnasium.spaces.flatten` lays them out.
    """

    path: tuple[str | int, ...]
    """The keys of Dicts and the places in Tuples that lead to it."""
    shape: tuple[_Count, ...]
    counts: tuple[_Count, ...] = ()
    """The number of values of each entry, if it is discrete. A frame holds those one-hot."""
    starts: tuple[int, ...] = ()
    """The lowest value of each discrete entry."""
    whole: bool = False
    """Whether its entries are whole numbers."""

    def __post_init__(self) -> None:
        if not len(self.counts) == len(self.starts) in (0, prod(self.shape)):
            raise ValueError("each discrete entry needs a count and a start")

    @property
    def size(self) -> int:
        """How many numbers it takes in a frame."""
        return sum(self.counts) or prod(self.shape)

    def flatten(self, observation: Any) -> Array:
        """Return its numbers in a frame. A batch of observations gives a batch.

        Raise LookupError, TypeError or ValueError if the observation has no such part.
        """
        for key in self.path:
            observation = observation[key]
        if self.counts and not self.shape and isinstance(observation, int | np.integer):
            return self._one_hot(int(observation))
        values = np.asarray(observation, np.float64)
        batch = values.shape[: values.ndim - len(self.shape)]
        if values.shape[len(batch) :] != self.shape:
            raise ValueError(f"{self._title} has the shape {values.shape}, not {self.shape}")
        values = values.reshape(*batch, -1)
        if not self.counts:
            return values
        choices = np.concatenate(
            [
                values[..., entry, None] == np.arange(start, start + count)
                for entry, (start, count) in enumerate(zip(self.starts, self.counts, strict=True))
            ],
            axis=-1,
        )
        if np.count_nonzero(choices) != values.size:
            raise self._outside(observation)
        return choices.astype(np.float64)

    def _one_hot(self, value: int) -> Array:
        """A toy game steps faster than the general way codes its one number."""
        code, place = np.zeros(self.counts[0]), value - self.starts[0]
        if not 0 <= place < len(code):
            raise self._outside(value)
        code[place] = 1
        return code

    def _outside(self, value: Any) -> ValueError:
        return ValueError(f"{self._title} is {value}, which lies outside its space")

    @property
    def _title(self) -> str:
        return "the observation" + "".join(f"[{key!r}]" for key in self.path)


def flatten(parts: Sequence[Part], observation: Any) -> Array:
    return np.concatenate([part.flatten(observation) for part in parts], axis=-1)


def unflatten(parts: Sequence[Part], frames: Array) -> list[Array]:
    """Return the values of each part in a frame, or in a batch, with discrete ones as numbers."""
    values = []
    runs = np.split(frames, np.cumsum([part.size for part in parts[:-1]], dtype=int), axis=-1)
    for part, run in zip(parts, runs, strict=True):
        entries = run
        if part.counts:
            codes = np.split(run, np.cumsum(part.counts[:-1], dtype=int), axis=-1)
            entries = np.stack([code.argmax(axis=-1) for code in codes], axis=-1) + part.starts
        values.append(entries.reshape((*frames.shape[:-1], *part.shape)))
    return values


def parts_of(space: "spaces.Space[Any]", path: tuple[str | int, ...] = ()) -> tuple[Part, ...]:
    """List the parts of a Gymnasium space. Text, such as a mission, is left out.

    Raise TypeError with the name of any kind of space that has no fixed list of numbers.
    """
    if isinstance(space, spaces.Dict):
        return tuple(part for key, own in space.items() for part in parts_of(own, (*path, key)))
    if isinstance(space, spaces.Tuple):
        return tuple(part for at, own in enumerate(space) for part in parts_of(own, (*path, at)))
    shape = tuple(map(int, space.shape or ()))
    if isinstance(space, spaces.Discrete):
        return (Part(path, (), (int(space.n),), (int(space.start),), whole=True),)
    if isinstance(space, spaces.MultiDiscrete):
        counts, starts = (tuple(own.ravel().tolist()) for own in (space.nvec, space.start))
        return (Part(path, shape, counts, starts, whole=True),)
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        return (Part(path, shape, whole=np.dtype(space.dtype).kind != "f"),)
    if path and space.dtype is not None and space.dtype.kind == "U":
        return ()
    raise TypeError(type(space).__name__)


def bounds_of(space: "spaces.Space[Any]") -> tuple[tuple[float, float], ...]:
    """Return the lowest and the highest value of each number of a Gymnasium space's frames."""
    bounds: list[tuple[float, float]] = []
    for part in parts_of(space):
        own: Any = space
        for key in part.path:
            own = own[key]
        flat: Any = spaces.flatten_space(own)
        bounds += zip(flat.low.tolist(), flat.high.tolist(), strict=True)
    return tuple(bounds)
