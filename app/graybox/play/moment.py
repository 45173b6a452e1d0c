"""One step of a game, with all that is needed to decide it again."""

from dataclasses import dataclass

import numpy as np

from graybox.spaces.arrays import Array, Legal
from graybox.views.screen_layout import Slide

RngState = tuple[int, int]
"""The state and the stream of the generator that a policy draws from."""


@dataclass(frozen=True, slots=True)
class Observation:
    """An observation is a frame as seen through one view."""

    array: Array
    slide: Slide = (0, 0)


@dataclass(frozen=True, slots=True)
class Moment:
    step: int
    observation: Observation
    rng_state: RngState
    score: float = 0
    lives: int = 0
    over: bool = False
    png: bytes | None = None
    state: tuple[float, ...] = ()
    """The named features, in their own units."""
    oracle_observation: Observation | None = None
    label: int | None = None
    """The true class, if this moment shows a test image."""
    earlier: tuple[bytes, ...] = ()
    """The pictures of the steps before, oldest first, as far as the observation holds them too."""
    legal: Legal = None
    dying: bool = False
    """Whether the game shows the loss of a life that it has not counted yet."""
    blank: bool = False
    """Whether it is a drawing with nothing on it, of which a model is not to be asked."""

    @property
    def size(self) -> int:
        """The approximate number of bytes that it holds."""
        array_sizes = (
            observation.array.nbytes
            for observation in (self.observation, self.oracle_observation)
            if observation
        )
        return 1_000 + len(self.png or b"") + 32 * len(self.state) + sum(array_sizes)


def rng_state_of(rng: np.random.Generator) -> RngState:
    state = rng.bit_generator.state["state"]
    return state["state"], state["inc"]


def restore_rng_state(rng: np.random.Generator, rng_state: RngState) -> None:
    state = {"state": rng_state[0], "inc": rng_state[1]}
    rng.bit_generator.state = {**rng.bit_generator.state, "state": state}
