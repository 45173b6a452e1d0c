"""The things that models play or step through: Gymnasium tasks, Atari games, images and logs."""
