"""Cart-pole swing-up: the pole starts hanging, and must be swung up and held there."""

from collections.abc import Sequence
from typing import Any

import cv2
import gymnasium as gym
import numpy as np

from graybox.envs.spec import Array, Image

ID = "Graybox/CartPoleSwingUp-v0"
STEPS = 1_000

_G, _POLE_MASS, _MASS, _LENGTH, _FRICTION, _SECONDS, _FORCE = 9.82, 0.5, 1.0, 0.6, 0.1, 0.01, 10.0
_EDGE = 2.4
_PICTURE = (400, 600)
_PIXELS_PER_METRE = 115


def _start(rng: np.random.Generator) -> Array:
    """The state is position, velocity, angle from upright, spin."""
    return rng.normal([0, 0, np.pi, 0], 0.2)


def _observed(state: Array) -> Array:
    x, velocity, angle, spin = state
    return np.array([x, velocity, np.cos(angle), np.sin(angle), spin])


def _advanced(state: Array, observed: Array, action: Array | int) -> Array:
    """One Euler step, of one game or of a game in each column."""
    _, velocity, cos, sin, spin = observed
    push = _FORCE * (action - 1) - _FRICTION * velocity
    swing = _POLE_MASS * _LENGTH * spin * spin * sin
    inertia = 4 * _MASS - 3 * _POLE_MASS * cos * cos
    acceleration = (-2 * swing + 3 * _POLE_MASS * _G * sin * cos + 4 * push) / inertia
    turning = (-3 * swing * cos + 6 * _MASS * _G * sin + 6 * push * cos) / (_LENGTH * inertia)
    moved: Array = state + _SECONDS * np.array([velocity, acceleration, spin, turning])
    return moved


class SwingUp(gym.Env[Array, np.int64]):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 100}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        high = np.array([2 * _EDGE, np.inf, 1, 1, np.inf], np.float32)
        self.observation_space = gym.spaces.Box(-high, high)
        self.action_space = gym.spaces.Discrete(3)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = _start(self.np_random)
        return _observed(self.state).astype(np.float32), {}

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self.state = _advanced(self.state, _observed(self.state), int(action))
        observed = _observed(self.state)
        reward, fell_off = float(1 + observed[2]) / 2, bool(abs(observed[0]) > _EDGE)
        return observed.astype(np.float32), reward, fell_off, False, {}

    def render(self) -> Any:
        def at(x: float, y: float) -> tuple[int, int]:
            height, width = _PICTURE
            return round(width / 2 + x * _PIXELS_PER_METRE), round(
                height / 2 - y * _PIXELS_PER_METRE
            )

        x, _, cos, sin, _ = _observed(self.state)
        picture: Image = np.full((*_PICTURE, 3), 255, np.uint8)
        cv2.line(picture, at(-_EDGE, 0), at(_EDGE, 0), (150, 156, 170), 2)
        for edge in (-_EDGE, _EDGE):
            cv2.line(picture, at(edge, -0.12), at(edge, 0.12), (150, 156, 170), 3)
        cv2.rectangle(picture, at(x - 0.22, -0.11), at(x + 0.22, 0.11), (39, 45, 61), -1)
        # A positive angle leans left: pushing right raises it.
        tip = at(x - 2 * _LENGTH * sin, 2 * _LENGTH * cos)
        cv2.line(picture, at(x, 0), tip, (202, 152, 101), 9, cv2.LINE_AA)
        cv2.circle(picture, at(x, 0), 4, (255, 255, 255), -1, cv2.LINE_AA)
        return picture


class SwingUpFleet:
    """The same games, all stepped as arrays."""

    is_fast = True

    def reset(self, seeds: Sequence[int]) -> Array:
        starts = {seed: _start(np.random.default_rng(seed)) for seed in set(seeds)}
        self._state = np.array([starts[seed] for seed in seeds]).T.copy()
        self._steps = 0
        return self._observe()

    def step(self, actions: Array, playing: Array) -> tuple[Array, Array, Array]:
        moved = _advanced(self._state, self._observed, actions)
        np.copyto(self._state, moved, where=playing)
        self._steps += 1
        frames = self._observe()
        over = (abs(self._observed[0]) > _EDGE) | (self._steps >= STEPS)
        return frames, playing * (1 + self._observed[2]) / 2, over

    def _observe(self) -> Array:
        self._observed = _observed(self._state)
        return self._observed.astype(np.float32).astype(np.float64).T


if ID not in gym.registry:
    gym.register(ID, f"{__name__}:SwingUp", reward_threshold=800, max_episode_steps=STEPS)
