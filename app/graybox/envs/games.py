"""The facts about an Atari game that cannot be read from the emulator."""

from dataclasses import dataclass, field

from graybox.envs.ids import registration


@dataclass(frozen=True)
class Game:
    title: str
    playfield: tuple[int, int] | None = None
    """The screen rows [top, bottom) where play happens, if known. Score and lives lie outside."""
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


def game_of(env_id: str) -> Game:
    rom: str = registration(env_id).kwargs["game"]
    return _GAMES.get(rom) or Game(rom.replace("_", " ").title())
