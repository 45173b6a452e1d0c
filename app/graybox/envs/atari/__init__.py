"""Atari games, which are seen as screens."""
