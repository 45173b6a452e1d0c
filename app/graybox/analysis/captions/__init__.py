"""Captions: the short rules on objects that agree with the questions of a pixel tree."""
