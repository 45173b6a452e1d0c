"""What every environment offers to training, recording, evaluation and the viewer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from graybox.spaces.arrays import Action, Array, Image


@dataclass(frozen=True, slots=True)
class Step:
    """The game after a decision, or at its start."""

    frame: Array
    """Its features. Or (height, width, RGB): the brighter of two screens, as sprites flicker."""
    reward: float
    lives: int
    terminated: bool
    truncated: bool

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


class Engine(Protocol):
    """A seed and a list of actions give the same game as Gymnasium's own."""

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        """Start a game, and make `scramble` random moves. `None` carries the generator on."""
        ...

    def step(self, action: Action) -> Step: ...

    def picture(self, step: Step) -> Image | None:
        """What a person would see at the latest step, if the environment can draw it."""
        ...


class EnvBatch(Protocol):
    """A batch holds many games that begin together, for searches that play thousands."""

    speed: int
    """It plays about this many steps in the time of one step of Gymnasium's."""

    def reset(self, seeds: Sequence[int]) -> Array:
        """Start one game for each seed, and return their frames as (games, features)."""
        ...

    def step(self, actions: Array, playing: Array) -> tuple[Array, Array, Array]:
        """Return frames, rewards and whether each game is over. Games not `playing` stand still."""
        ...
