"""The physics of classic tasks on arrays, with one game in each column.

Refining plays millions of steps on these. Every reported score comes from the real environment.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graybox.envs.gym import battery, swing_up
from graybox.envs.gym_ids import BATTERY, SWING_UP
from graybox.spaces.arrays import Array

Transition = tuple[Array, Array, Array]
"""A transition holds the next state, the reward, and whether the game has ended."""


@dataclass(frozen=True)
class Dynamics:
    advance: Callable[[Array, Array], Transition]
    observe: Callable[[Array], Array]
    speed: int
    """These dynamics play about this many steps in the time that Gymnasium takes for one."""


def _mountain_car(state: Array, action: Array) -> Transition:
    acceleration = 0.001 * (action - 1) - 0.0025 * np.cos(3 * state[0])
    velocity = (state[1] + acceleration).clip(-0.07, 0.07)
    position = (state[0] + velocity).clip(-1.2, 0.6)
    velocity[(position == -1.2) & (velocity < 0)] = 0
    arrived = (position >= 0.5) & (velocity >= 0)
    return np.array([position, velocity]), np.full(len(action), -1.0), arrived


def _pendulum(state: Array, action: Array) -> Transition:
    (angle, spin), torque = state, action[:, 0]
    cost = _wrapped(angle) ** 2 + 0.1 * spin**2 + 0.001 * torque**2
    spin = (spin + 0.05 * (15 * np.sin(angle) + 3 * torque)).clip(-8, 8)
    return np.array([angle + 0.05 * spin, spin]), -cost, np.zeros(len(action), bool)


def _acrobot(state: Array, action: Array) -> Transition:
    """Advance by one Runge-Kutta step of 0.2 s."""
    derivatives = [_acrobot_derivative(state, action - 1)]
    for seconds in (0.1, 0.1, 0.2):
        derivatives.append(_acrobot_derivative(state + seconds * derivatives[-1], action - 1))
    moved = state + 0.2 / 6 * (
        derivatives[0] + 2 * (derivatives[1] + derivatives[2]) + derivatives[3]
    )
    max_spins = np.pi * np.array([[4], [9]])
    moved = np.concatenate([_wrapped(moved[:2]), moved[2:].clip(-max_spins, max_spins)])
    reached_goal = np.cos(moved[0]) + np.cos(moved[0] + moved[1]) < -1
    return moved, reached_goal - 1.0, reached_goal


def _acrobot_derivative(state: Array, torque: Array) -> Array:
    """Return the state's derivative by Sutton and Barto's equations.

    The links have a length, a mass and an inertia of 1.
    """
    upper, lower, upper_spin, lower_spin = state
    cos, sin = np.cos(lower), np.sin(lower)
    inertia, coupling = 3.5 + cos, 1.25 + cos / 2
    lower_weight = 4.9 * np.sin(upper + lower)
    upper_load = (
        14.7 * np.sin(upper) + lower_weight - sin * lower_spin * (lower_spin / 2 + upper_spin)
    )
    lower_load = torque + coupling / inertia * upper_load - sin * upper_spin**2 / 2 - lower_weight
    lower_acceleration = lower_load / (1.25 - coupling**2 / inertia)
    upper_acceleration = -(coupling * lower_acceleration + upper_load) / inertia
    return np.array([upper_spin, lower_spin, upper_acceleration, lower_acceleration])


def _wrapped(angle: Array) -> Array:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def _angles_then_spins(state: Array) -> Array:
    angles, spins = np.split(state, 2)
    return np.array([*(wave(angle) for angle in angles for wave in (np.cos, np.sin)), *spins])


DYNAMICS = {
    "MountainCar-v0": Dynamics(_mountain_car, np.asarray, 40),
    "Pendulum-v1": Dynamics(_pendulum, _angles_then_spins, 60),
    "Acrobot-v1": Dynamics(_acrobot, _angles_then_spins, 15),
    SWING_UP: Dynamics(swing_up.advance, swing_up.observe, 120),
    BATTERY: Dynamics(battery.advance, battery.observe, 120),
}
