"""The Lab: every step without a terminal."""
