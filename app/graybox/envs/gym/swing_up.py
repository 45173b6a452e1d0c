"""Cart-pole swing-up: the pole starts hanging, and must be swung up and held there."""

from typing import Any

import cv2
import gymnasium as gym
import numpy as np

from graybox.spaces.arrays import Array, Image

_G, _POLE_MASS, _MASS, _LENGTH, _FRICTION, _SECONDS, _FORCE = 9.82, 0.5, 1.0, 0.6, 0.1, 0.01, 10.0
_EDGE = 2.4
_PICTURE = (400, 600)
_PIXELS_PER_METRE = 115


def observe(state: Array) -> Array:
    """Return the observation of a state: position, velocity, angle from upright, and spin."""
    x, velocity, angle, spin = state
    return np.array([x, velocity, np.cos(angle), np.sin(angle), spin])


def advance(state: Array, action: Array | int) -> tuple[Array, Array, Array]:
    """Advance one game, or a game in each column, by one Euler step."""
    _, velocity, cos, sin, spin = observe(state)
    push = _FORCE * (action - 1) - _FRICTION * velocity
    swing = _POLE_MASS * _LENGTH * spin * spin * sin
    inertia = 4 * _MASS - 3 * _POLE_MASS * cos * cos
    acceleration = (-2 * swing + 3 * _POLE_MASS * _G * sin * cos + 4 * push) / inertia
    angular_acceleration = (-3 * swing * cos + 6 * _MASS * _G * sin + 6 * push * cos) / (
        _LENGTH * inertia
    )
    moved = state + _SECONDS * np.array([velocity, acceleration, spin, angular_acceleration])
    return moved, (1 + np.cos(moved[2])) / 2, abs(moved[0]) > _EDGE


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
        self.state = self.np_random.normal([0, 0, np.pi, 0], 0.2)
        return observe(self.state).astype(np.float32), {}

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self.state, reward, fell_off = advance(self.state, int(action))
        return observe(self.state).astype(np.float32), float(reward), bool(fell_off), False, {}

    def render(self) -> Any:
        def to_pixel(x: float, y: float) -> tuple[int, int]:
            height, width = _PICTURE
            return (
                round(width / 2 + x * _PIXELS_PER_METRE),
                round(height / 2 - y * _PIXELS_PER_METRE),
            )

        x, _, cos, sin, _ = observe(self.state)
        picture: Image = np.full((*_PICTURE, 3), 255, np.uint8)
        cv2.line(picture, to_pixel(-_EDGE, 0), to_pixel(_EDGE, 0), (150, 156, 170), 2)
        for edge in (-_EDGE, _EDGE):
            cv2.line(picture, to_pixel(edge, -0.12), to_pixel(edge, 0.12), (150, 156, 170), 3)
        cv2.rectangle(
            picture, to_pixel(x - 0.22, -0.11), to_pixel(x + 0.22, 0.11), (39, 45, 61), -1
        )
        # A positive angle leans left: pushing right raises it.
        tip = to_pixel(x - 2 * _LENGTH * sin, 2 * _LENGTH * cos)
        cv2.line(picture, to_pixel(x, 0), tip, (202, 152, 101), 9, cv2.LINE_AA)
        cv2.circle(picture, to_pixel(x, 0), 4, (255, 255, 255), -1, cv2.LINE_AA)
        return picture
