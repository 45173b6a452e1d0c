"""Many games of a feature environment that begin together, for searches that play thousands."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graybox.envs.gym.array_dynamics import Dynamics
from graybox.envs.gym.engine import GymEngine
from graybox.spaces.actions import ActionSpace
from graybox.spaces.arrays import Array, Legal, stack_legal


class EngineBatch:
    """This batch steps one real environment for each game."""

    speed = 1

    def __init__(self, make_engine: Callable[[], GymEngine], actions: ActionSpace) -> None:
        self._make_engine, self._actions = make_engine, actions
        self._engines: list[GymEngine] = []
        self.legal: Legal = None
        self._infos: list[tuple[int, Any]] = []

    def reset(self, seeds: Sequence[int]) -> Array:
        self._engines += [self._make_engine() for _ in range(len(seeds) - len(self._engines))]
        games = zip(self._engines, seeds, strict=False)
        steps = [engine.reset(seed) for engine, seed in games]
        self._frames = np.array([step.frame for step in steps])
        self.legal = stack_legal([step.legal for step in steps])
        return self._frames

    def step(self, actions: Array, playing: Array) -> tuple[Array, Array, Array]:
        frames, rewards, over = self._frames.copy(), np.zeros(len(playing)), ~playing
        moves = self._actions.unbatch(actions)
        legal = None if self.legal is None else self.legal.copy()
        self._infos = []
        for game in np.flatnonzero(playing).tolist():
            outcome = self._engines[game].advance(moves[game])
            frames[game], rewards[game], _, terminated, truncated, mask, info = outcome
            over[game] = terminated or truncated
            if legal is not None:
                legal[game] = mask
            if isinstance(info, dict) and info:
                self._infos.append((game, info))
        self._frames, self.legal = frames, legal
        return frames, rewards, over

    def infos(self) -> Sequence[tuple[int, Any]]:
        return self._infos


class DynamicsBatch:
    """This batch takes its start states from the real environment, and steps by `dynamics`."""

    legal: Legal = None

    def __init__(self, engine: GymEngine, dynamics: Dynamics) -> None:
        self._engine, self._dynamics, self.speed = engine, dynamics, dynamics.speed

    def reset(self, seeds: Sequence[int]) -> Array:
        starts = {}
        for seed in set(seeds):
            self._engine.reset(seed)
            starts[seed] = self._engine.built.get_wrapper_attr("state")
        self._state = np.array([starts[seed] for seed in seeds], np.float64).T.copy()
        self._frames, self._steps = self._dynamics.observe(self._state).T.copy(), 0
        return self._frames

    def step(self, actions: Array, playing: Array) -> tuple[Array, Array, Array]:
        games = slice(None) if playing.all() else np.flatnonzero(playing)
        frames, rewards, over = self._frames.copy(), np.zeros(len(playing)), ~playing
        state, rewards[games], over[games] = self._dynamics.advance(
            self._state[:, games], actions[games]
        )
        self._state[:, games], frames[games] = state, self._dynamics.observe(state).T
        self._frames, self._steps = frames, self._steps + 1
        return frames, rewards, over | (self._steps >= self._engine.limit)

    def infos(self) -> Sequence[tuple[int, Any]]:
        return ()
