"""Telling whether a user's function builds anything but what an id would."""

import pickle
from collections.abc import Callable
from typing import Any

import gymnasium as gym

from graybox.envs.gym.reading_spaces import GymEnv, layers_of

_WATCHERS = (gym.wrappers.PassiveEnvChecker, gym.wrappers.OrderEnforcing)
_BOOKKEEPING = {"env", "spec", "_cached_spec", "_saved_kwargs", "_ezpickle_kwargs", "metadata"}
_STEPS = 50


def is_stock(built: GymEnv, make_stock: Callable[[], GymEnv]) -> bool:
    """Compare the state of each layer, and then a short game. Where in doubt, they differ."""
    try:
        stock = make_stock()
        own, first, second = map(_state, (built, stock, make_stock()))
        # What differs even between two stock environments, as a timer does, says nothing.
        is_alike = own.keys() == first.keys() and all(
            own[key] == value or second[key] != value for key, value in first.items()
        )
        return is_alike and _game(built) == _game(stock)
    except Exception:  # The engine reports a faulty environment, with the step and the cause.
        return False


def _state(env: GymEnv) -> dict[tuple[int, type, str], Any]:
    env.reset(seed=0)
    layers = (layer for layer in layers_of(env) if not isinstance(layer, _WATCHERS))
    return {
        (depth, type(layer), name): None if name in _BOOKKEEPING else _image(value)
        for depth, layer in enumerate(layers)
        for name, value in vars(layer).items()
    }


def _image(value: object) -> object:
    """Return a value's bytes. For a physics engine's handle, only the game can tell a change."""
    try:
        return pickle.dumps(value)
    except Exception:
        return type(value)


def _game(env: GymEnv) -> list[object]:
    env.action_space.seed(0)
    outcomes = []
    for _ in range(_STEPS):
        observation, reward, terminated, truncated, _info = env.step(env.action_space.sample())
        outcomes.append(_image((observation, float(reward), bool(terminated), bool(truncated))))
        if terminated or truncated:
            break
    return outcomes
