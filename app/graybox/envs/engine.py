"""What every environment offers to training, recording, evaluation and the viewer."""

from dataclasses import dataclass
from typing import Protocol

from graybox.envs.spec import Action, Array, EnvSpec, Image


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

    env: EnvSpec

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        """Start a game, and make `scramble` random moves. `None` carries the generator on."""
        ...

    def step(self, action: Action) -> Step: ...

    def picture(self, step: Step) -> Image | None:
        """What a person would see at the latest step, if the environment can draw it."""
        ...
