"""The size of an Atari screen, which no other module states."""

from graybox.spaces.observations import ImageSpace

SCREEN = ImageSpace(height=210, width=160, channels=3, tallest=256)
"""A few games draw more rows than the usual 210."""
