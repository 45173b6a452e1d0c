"""The environment on which an oracle is trained."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from graybox.envs.episode_starts import Purpose, training_starts
from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Array
from graybox.views.view import View
from graybox.views.viewed_env import ViewedEnv

_STAGGER = 3_000


class TrainingEnv(gym.Wrapper[Array, Any, Array, Any]):
    """This wrapper ends an episode at each lost life, and compresses the rewards.

    Half of all Atari games start scrambled. When a whole game ends, `info["score"]` holds its raw
    score.

    If `staggered` is set, an emulator's first game is cut at a random step. Otherwise games of a
    fixed length, like Enduro's day, would run in lockstep for ever.
    """

    def __init__(self, env: ViewedEnv, reward_power: float, *, staggered: bool) -> None:
        super().__init__(env)
        self._reward_power, self._is_staggered = reward_power, staggered
        self._starts = training_starts(0, Purpose.ORACLE, scrambled=True)
        self._next_life: Array | None = None
        self._lives = 0
        self._score = 0.0
        self._steps_to_cut = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if seed is None and self._next_life is not None:
            return self._next_life, {}
        if seed is not None:
            self._starts = training_starts(seed, Purpose.ORACLE, scrambled=True)
        is_first = seed is not None and self._is_staggered
        self._steps_to_cut = int(np.random.default_rng(seed).integers(_STAGGER)) if is_first else 0
        start = next(self._starts)
        observation, info = self.env.reset(
            seed=None if seed is None else start.seed, options={"scramble": start.scramble}
        )
        self._lives, self._score = info["lives"], 0.0
        return observation, info

    def step(self, action: Any) -> tuple[Array, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, raw, terminated, truncated, info = self.env.step(action)
        points = float(raw)
        self._score += points
        lost_life, self._lives = info["lives"] < self._lives, info["lives"]
        if terminated or truncated:
            info["score"] = self._score
        self._steps_to_cut -= 1
        truncated = truncated or self._steps_to_cut == 0
        goes_on = lost_life and not (terminated or truncated)
        self._next_life = observation if goes_on else None
        reward = np.sign(points) * abs(points) ** self._reward_power
        return observation, reward, terminated or lost_life, truncated, info


def make_training_envs(env: EnvSpec, view: View, reward_power: float, emulators: int) -> VecEnv:
    def make() -> TrainingEnv:
        return TrainingEnv(
            ViewedEnv(env, view, from_zero=True), reward_power, staggered=env.starts_alike
        )

    return DummyVecEnv([make] * emulators)
