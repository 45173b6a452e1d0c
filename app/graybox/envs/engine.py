"""The one engine behind training, recording, evaluation and the viewer."""

from dataclasses import dataclass, replace

import numpy as np
from ale_py import AtariEnv
from numpy.typing import NDArray

from graybox.envs.games import game_of, registration
from graybox.envs.spec import EnvSpec, PlayRules
from graybox.errors import GrayboxError

Image = NDArray[np.uint8]

_NOOP = 0
_FIRE_PRESSES = 2  # A sticky action can swallow one press.


@dataclass(frozen=True, slots=True)
class Step:
    """The game after a decision, or at its start."""

    frame: Image
    """(height, width, RGB): the brighter of the last two screens, because sprites flicker."""
    reward: float
    lives: int
    terminated: bool
    truncated: bool

    @property
    def over(self) -> bool:
        return self.terminated or self.truncated


def resolve_env(env_id: str) -> EnvSpec:
    """The environment that a user means by `env_id`, with its default play rules."""
    entry = registration(env_id)
    actions = tuple(AtariEnv(**entry.kwargs).get_action_meanings())
    rules = PlayRules(
        frame_skip=4 if entry.kwargs["frameskip"] == 1 else 1,
        max_noops=0 if entry.kwargs["repeat_action_probability"] else 30,
        auto_fire=game_of(entry.id).waits_for_fire and "FIRE" in actions,
    )
    return EnvSpec(entry.id, rules, actions)


class Engine:
    """One emulator. A seed and a list of actions give the same game as Gymnasium's own."""

    def __init__(self, env: EnvSpec) -> None:
        settings = registration(env.id).kwargs
        self.env = env
        self._atari = AtariEnv(**settings)
        self._ale = self._atari.ale
        self._own_skip: int | tuple[int, int] = settings["frameskip"]
        self._joystick = self._ale.getMinimalActionSet()
        self._lives = 0
        if tuple(self._atari.get_action_meanings()) != env.actions:
            raise GrayboxError(
                f"{env.id} has {len(self._joystick)} actions that are not this model's "
                f"{len(env.actions)}. It was made for another game: distil or train it again."
            )

    def reset(self, seed: int | None, scramble: int = 0) -> Step:
        """Start a game, and make `scramble` random moves in it.

        Seeding reloads the ROM, which takes as long as 400 steps; `None` carries the generator on.
        """
        frame, _ = self._atari.reset(seed=seed)
        self._lives = self._ale.lives()
        step = Step(frame, 0.0, self._lives, terminated=False, truncated=False)
        rng = self._atari.np_random
        if self.env.rules.max_noops:
            idle = int(rng.integers(1, self.env.rules.max_noops + 1))
            step = self._hold(_NOOP, idle)
        step = self._serve(step)
        for _ in range(scramble):
            step = _followed_by(step, self.step(int(rng.integers(len(self._joystick)))))
            if step.over:
                return self.reset(None)
        return step

    def step(self, action: int) -> Step:
        step = self._hold(action, self._frames_per_decision())
        lost_life, self._lives = step.lives < self._lives, step.lives
        return self._serve(step) if lost_life and not step.over else step

    def _serve(self, step: Step) -> Step:
        if not self.env.rules.auto_fire:
            return step
        frames = _FIRE_PRESSES * self._frames_per_decision()
        return _followed_by(step, self._hold(self.env.actions.index("FIRE"), frames))

    def _frames_per_decision(self) -> int:
        skip, repeats = self._own_skip, self.env.rules.frame_skip
        if isinstance(skip, int):
            return skip * repeats
        return sum(int(self._atari.np_random.integers(*skip)) for _ in range(repeats))

    def _hold(self, action: int, frames: int) -> Step:
        ale, button = self._ale, self._joystick[action]
        reward = sum(ale.act(button, 1.0) for _ in range(frames - 1))
        frame = ale.getScreenRGB()
        reward += ale.act(button, 1.0)
        np.maximum(frame, ale.getScreenRGB(), out=frame)
        terminated = ale.game_over(with_truncation=False)
        return Step(frame, float(reward), ale.lives(), terminated, ale.game_truncated())


def _followed_by(first: Step, second: Step) -> Step:
    return replace(second, reward=first.reward + second.reward)
