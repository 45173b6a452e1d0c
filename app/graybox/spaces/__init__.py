"""Observation and action spaces, as values that know their own kind."""
