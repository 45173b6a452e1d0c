"""Labelled images, which stand in for a game."""
