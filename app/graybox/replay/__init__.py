"""This package lets a viewer step through, rewind and change a game, a clip or a set of images."""
