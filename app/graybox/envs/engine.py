"""The protocols through which training, recording, evaluation and the viewer play games."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from graybox.spaces.arrays import Action, Array, Image, Legal


@dataclass(frozen=True, slots=True)
class Step:
    """A step is the state of a game after a decision, or at its start."""

    frame: Array
    """The features, or an Atari screen as (height, width, RGB).

    A screen is the pixelwise maximum of the last two, because sprites flicker.
    """
    reward: float
    lives: int
    terminated: bool
    truncated: bool
    legal: Legal = None
    """The actions that may be taken next, if the environment has masks."""
    info: Any = field(default=None, compare=False, repr=False)
    """What the environment says of the move, unchecked. Its next step may change this value."""
    dying: bool = False
    """Whether the game shows the loss of a life that it has not counted yet."""

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


class Engine(Protocol):
    """An engine plays one game at a time.

    A seed and a list of actions give the same game as in Gymnasium itself.
    """

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        """Start a game, and make `scramble` random moves.

        If `seed` is None, the random generator carries on from its current state.
        """
        ...

    def step(self, action: Action) -> Step: ...

    def picture(self, step: Step) -> Image | None:
        """Return what a person would see at the latest step, if the environment can draw it."""
        ...


class EnvBatch(Protocol):
    """A batch holds many games that begin together, for searches that play thousands."""

    speed: int
    """The batch plays about this many steps in the time that Gymnasium takes for one."""
    legal: Legal
    """The actions that may be taken next in each game, as (games, actions)."""

    def reset(self, seeds: Sequence[int]) -> Array:
        """Start one game for each seed, and return their frames as (games, features)."""
        ...

    def step(self, actions: Array, playing: Array) -> tuple[Array, Array, Array]:
        """Return frames, rewards and whether each game is over. Games not `playing` stand still."""
        ...

    def infos(self) -> Sequence[tuple[int, Any]]:
        """Return each game whose `info` held something at the last step, with that `info`."""
        ...
