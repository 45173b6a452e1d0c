"""Gymnasium environments that are observed as a list of numbers."""
