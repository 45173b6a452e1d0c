"""One step of a game, with all that is needed to decide it again."""

from dataclasses import dataclass

import numpy as np

from graybox.envs.following import Slide
from graybox.envs.spec import Array

Luck = tuple[int, int]
"""The state and the stream of the generator that a policy draws from."""


@dataclass(frozen=True, slots=True)
class Sight:
    """A frame through one view."""

    observation: Array
    slide: Slide = (0, 0)


@dataclass(frozen=True, slots=True)
class Moment:
    step: int
    sight: Sight
    luck: Luck
    score: float = 0
    lives: int = 0
    over: bool = False
    png: bytes | None = None
    state: tuple[float, ...] = ()
    """The named features, in their own units."""
    oracle_sight: Sight | None = None
    label: int | None = None
    """Of a test image."""

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        sights = (sight.observation.nbytes for sight in (self.sight, self.oracle_sight) if sight)
        return 1_000 + len(self.png or b"") + 32 * len(self.state) + sum(sights)


def luck_of(rng: np.random.Generator) -> Luck:
    state = rng.bit_generator.state["state"]
    return state["state"], state["inc"]


def restore_luck(rng: np.random.Generator, luck: Luck) -> None:
    state = {"state": luck[0], "inc": luck[1]}
    rng.bit_generator.state = {**rng.bit_generator.state, "state": state}
