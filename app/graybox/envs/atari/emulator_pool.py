"""Atari emulators, kept for the next game because loading a ROM takes as long as 400 steps."""

import weakref
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
from ale_py import ALEState, AtariEnv

from graybox.envs.gym_ids import is_atari, registration
from graybox.errors import GrayboxError, one_of

_SETTINGS = ("mode", "difficulty", "repeat_action_probability", "frameskip", "full_action_space")
_MAX_SPARE = 32


@dataclass(frozen=True)
class Emulator:
    atari: AtariEnv
    """The emulator itself, with its own sticky actions turned off."""
    settings: dict[str, Any]
    switched_on: ALEState
    """The emulator's state just after it loaded the ROM."""

    def give_back(self) -> None:
        _spare[repr(self.settings)].append(self)


_spare: dict[str, deque[Emulator]] = defaultdict(lambda: deque(maxlen=_MAX_SPARE))
# ale-py prints pages about any emulator that is alive when Python ends. At exit, finalizers run
# from the newest to the oldest, so this one comes after every engine has given its emulator back.
weakref.finalize(Emulator, _spare.clear)


def borrow(env_id: str, kwargs: dict[str, Any]) -> Emulator:
    """Return an emulator in its power-on state. A spare one is reused if there is one."""
    entry = registration(env_id)
    if not is_atari(entry):
        raise GrayboxError(f"This model sees pixels, and {env_id} is no Atari game. Make it again.")
    settings = entry.kwargs | {
        one_of(key, _SETTINGS, "Atari setting"): kwargs[key] for key in kwargs
    }
    try:
        settings["repeat_action_probability"] = float(settings["repeat_action_probability"])
        return _reuse_spare(settings) or _load_emulator(settings)
    except (AssertionError, RuntimeError, TypeError, ValueError, gym.error.Error) as error:
        raise GrayboxError(f"{env_id} refuses {kwargs}: {error} Check --env-kwargs.") from error


def _reuse_spare(settings: dict[str, Any]) -> Emulator | None:
    try:
        emulator = _spare[repr(settings)].pop()
    except IndexError:
        return None
    emulator.atari.ale.restoreState(emulator.switched_on)
    emulator.atari.seed_game()
    return emulator


def _load_emulator(settings: dict[str, Any]) -> Emulator:
    atari = AtariEnv(**settings | {"repeat_action_probability": 0.0})
    return Emulator(atari, settings, atari.ale.cloneState(include_rng=True))
