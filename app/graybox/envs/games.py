"""The Atari games: their ids, and the facts about a game that cannot be read from the emulator."""

from dataclasses import dataclass, field

import ale_py
import gymnasium as gym
from gymnasium.envs.registration import EnvSpec as Registration

from graybox.errors import GrayboxError, did_you_mean

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


@dataclass(frozen=True)
class Game:
    title: str
    playfield: tuple[int, int] = (2, 210)
    """The screen rows [top, bottom) where play happens. The score and lives lie outside them."""
    threshold: int = 50
    """The gray level at which the thesis's binary view splits black from white."""
    waits_for_fire: bool = True
    moves: dict[str, str] = field(default_factory=dict)
    """Joystick directions that move the player another way on the screen."""


_GAMES = {
    "pong": Game("Pong", (34, 194), 100, False, {"RIGHT": "UP", "LEFT": "DOWN"}),
    "breakout": Game("Breakout", (32, 196), 50, True),
    "space_invaders": Game("Space Invaders", (23, 195), 1, False),
    "ms_pacman": Game("Ms Pac-Man", (0, 172), 58, False),
    "enduro": Game("Enduro", (52, 156), 50, False),
}


def registration(env_id: str) -> Registration:
    """Gymnasium's entry for an Atari id, in any letter case and with or without its `ALE/`.

    This is a look-up and never `gym.spec`, so that an id from a file cannot import a module.
    """
    atari = {
        spec.id: spec for spec in gym.registry.values() if spec.entry_point == "ale_py.env:AtariEnv"
    }
    for spec in atari.values():
        if env_id.lower() in (spec.id.lower(), short_id(spec.id).lower()):
            return spec
    if env_id in gym.registry:
        raise GrayboxError(f"{env_id} is not an Atari game. Use an id such as ALE/Pong-v5.")
    hint = did_you_mean(f"ALE/{short_id(env_id)}", atari) or " Use an id such as ALE/Pong-v5."
    raise GrayboxError(f"Unknown environment {env_id!r}.{hint}")


def short_id(env_id: str) -> str:
    return env_id.removeprefix("ALE/")


def game_of(env_id: str) -> Game:
    rom: str = registration(env_id).kwargs["game"]
    return _GAMES.get(rom) or Game(rom.replace("_", " ").title())
