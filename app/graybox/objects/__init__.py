"""Finding, tracking and measuring the objects on an Atari screen, with no code for any game."""
