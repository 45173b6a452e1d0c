"""The facts about an Atari game that cannot be read from the emulator."""

from dataclasses import dataclass, field

from graybox.envs.gym_ids import registration


@dataclass(frozen=True)
class GameFacts:
    title: str
    playfield: tuple[int, int] | None = None
    """The screen rows [top, bottom) where play happens, if known. Score and lives lie outside."""
    threshold: int = 50
    """The gray level at which the thesis's binary view splits black from white."""
    waits_for_fire: bool = True
    moves: dict[str, str] = field(default_factory=dict)
    """The direction on the screen for each joystick direction that moves the player another way."""
    dying: tuple[int, range] | None = None
    """An address in the RAM, and the values that it holds during a dying scene, if known."""


_GAMES = {
    "pong": GameFacts("Pong", (34, 194), 100, False, {"RIGHT": "UP", "LEFT": "DOWN"}),
    "breakout": GameFacts("Breakout", (32, 196), 50, True),
    "space_invaders": GameFacts("Space Invaders", (23, 195), 1, False, dying=(42, range(4, 8))),
    "ms_pacman": GameFacts("Ms Pac-Man", (0, 172), 58, False, dying=(39, range(73, 84))),
    "enduro": GameFacts("Enduro", (52, 156), 50, False),
}


def facts_of(env_id: str) -> GameFacts:
    rom: str = registration(env_id).kwargs["game"]
    return _GAMES.get(rom) or GameFacts(rom.replace("_", " ").title())
