"""Probes that learn about any Atari game by playing it at random and watching the screen."""
