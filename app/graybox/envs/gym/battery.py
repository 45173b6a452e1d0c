"""Battery dispatch: buy energy when it is cheap and sell it when it is dear, hour by hour."""

from typing import Any

import gymnasium as gym
import numpy as np

from graybox.envs.gym.battery_drawing import Hour, draw_battery
from graybox.spaces.arrays import Array

HOURS = 96
LOW_LIMIT, HIGH_LIMIT = 10, 90
"""Below this charge in % the battery must not be discharged, and above this one not charged."""

_CAPACITY_MWH, _PERCENT_AN_HOUR = 1.0, 8
_MEAN_PRICE, _DAILY_SWING, _DEAREST_HOUR, _TOP_PRICE = 80.0, 35.0, 17, 200.0
_NOISE_KEPT, _NOISE_STEP = 0.7, 15.0
_WEAR_PER_MWH, _FINE = 5.0, 0.2
# The state carries a Lehmer generator, so that many games draw their noise on arrays.
_MULTIPLIER, _MODULUS = 48_271, 2**31 - 1


def observe(state: Array) -> Array:
    """Return the observation of a state: charge, hour, the price's noise, and its generator."""
    soc, hour, noise, _ = state
    usual = _MEAN_PRICE + _DAILY_SWING * np.cos(2 * np.pi * (hour - _DEAREST_HOUR) / 24)
    # The price that is paid is the one that is seen, in single precision.
    return np.array([soc, np.clip(usual + noise, 0, _TOP_PRICE).astype(np.float32), hour])


def breaks_limit(soc: Array, action: Array | int) -> Array:
    return np.asarray((action == 0) & (soc > HIGH_LIMIT) | (action == 2) & (soc < LOW_LIMIT))


def advance(state: Array, action: Array | int) -> tuple[Array, Array, Array]:
    """Advance one game, or a game in each column, by an hour.

    Stored energy is valued at the mean price, so a game gains nothing by ending empty.
    """
    soc, price, hour = observe(state)
    next_soc = np.clip(soc + _PERCENT_AN_HOUR * (1 - action), 0, 100)
    sold = _CAPACITY_MWH * (soc - next_soc) / 100
    profit = sold * (price - _MEAN_PRICE) - _WEAR_PER_MWH * abs(sold)
    draw = state[3] * _MULTIPLIER % _MODULUS
    noise = _NOISE_KEPT * state[2] + _NOISE_STEP * (2 * draw / _MODULUS - 1)
    moved = np.array([next_soc, (hour + 1) % 24, noise, draw])
    return moved, profit - _FINE * breaks_limit(soc, action), np.zeros(np.shape(soc), bool)


class Battery(gym.Env[Array, np.int64]):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 6}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        self.observation_space = gym.spaces.Box(0, np.array([100, _TOP_PRICE, 23], np.float32))
        self.action_space = gym.spaces.Discrete(3)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        soc, draw = self.np_random.integers([20, 1], [81, _MODULUS])
        self.state = np.array([soc, 0, self.np_random.uniform(-_NOISE_STEP, _NOISE_STEP), draw])
        self._past: list[Hour] = []
        self._profit = 0.0
        return observe(self.state).astype(np.float32), {}

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        soc, price, _ = observe(self.state)
        broke = bool(breaks_limit(soc, int(action)))
        self._past.append(Hour(price, int(action), broke))
        self.state, reward, _ = advance(self.state, int(action))
        self._profit += float(reward)
        info: dict[str, Any] = {"cost": float(broke)}
        if is_over := len(self._past) >= HOURS:
            info["is_success"] = self._profit > 0 and not any(hour.broke for hour in self._past)
        return observe(self.state).astype(np.float32), float(reward), False, is_over, info

    def render(self) -> Any:
        soc, price, _ = observe(self.state)
        return draw_battery(self._past, soc, price, (LOW_LIMIT, HIGH_LIMIT), HOURS)
