"""Model-labelled names for the objects of the gallery's games, by the names of their looks."""

NAMES = {
    "Breakout": {"player": "paddle", "red dot": "ball"},
    "Pong": {"player": "paddle", "orange bar": "opponent", "white dot": "ball"},
    "Space Invaders": {"player": "cannon", "yellow sprite": "invader", "gray line": "shot"},
    "Enduro": {"player": "car", "coloured dot": "rival"},
    "Ms Pac-Man": {
        "player": "Ms Pac-Man",
        "red dot": "dot",
        "coloured sprite": "ghost",
        "blue sprite": "blue ghost",
        "red sprite": "power pill",
        "red sprite 2": "fruit",
    },
}
