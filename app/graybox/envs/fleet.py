"""Many games of a feature environment that begin together, for searches that play thousands."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from graybox.envs import swing_up
from graybox.envs.gym_engine import GymEngine
from graybox.envs.spec import Array, EnvSpec


class Fleet(Protocol):
    is_fast: bool
    """Whether a step costs so little that a search may take hundreds of times as many."""

    def reset(self, seeds: Sequence[int]) -> Array:
        """(games, features)"""
        ...

    def step(self, actions: Array, playing: Array) -> tuple[Array, Array, Array]:
        """Frames, rewards and whether each game is over. Games not `playing` stand still."""
        ...


class EngineFleet:
    is_fast = False

    def __init__(self, env: EnvSpec) -> None:
        self._env = env
        self._engines: list[GymEngine] = []

    def reset(self, seeds: Sequence[int]) -> Array:
        self._engines += [GymEngine(self._env) for _ in range(len(seeds) - len(self._engines))]
        games = zip(self._engines, seeds, strict=False)
        self._frames = np.array([engine.reset(seed).frame for engine, seed in games])
        return self._frames

    def step(self, actions: Array, playing: Array) -> tuple[Array, Array, Array]:
        frames, rewards, over = self._frames.copy(), np.zeros(len(playing)), ~playing
        moves = actions if self._env.is_continuous else actions.tolist()
        for game in np.flatnonzero(playing).tolist():
            frames[game], rewards[game], _, ended, cut = self._engines[game].advance(moves[game])
            over[game] = ended or cut
        self._frames = frames
        return frames, rewards, over


def make_fleet(env: EnvSpec) -> Fleet:
    if env.id == swing_up.ID and not env.kwargs and not env.builder:
        return swing_up.SwingUpFleet()
    return EngineFleet(env)
