"""The defaults that depend on what is played. An Atari step costs far more than other steps."""

from dataclasses import dataclass
from typing import Literal

Domain = Literal["features", "atari", "pictures", "images"]
"""Defaults and recipes are tuned for each of these families of data.

`pictures` are the observations of any game but Atari's, and `images` are labelled and not played.
"""


@dataclass(frozen=True)
class PlayBudget:
    """A budget says how many games a verb plays when the user names no number."""

    final_episodes: int
    """`explain` scores its tree on this many fresh games."""
    audit_episodes: int
    audit_part_episodes: int
    """`audit` plays this many games for each question and each named feature."""
    import_episodes: int
    """`import` checks an agent's recorded return on this many games."""
    uses_workers: bool
    """Whether play takes long enough to pay for starting more processes."""


@dataclass(frozen=True)
class Display:
    """A display says how figures and videos show a step."""

    fps: int
    caption: str = "Step {step:,} · score {score:,g}"
    aspect: tuple[int, int] | None = None
    """A picture is stretched to this height and width, if its pixels are not square."""
    is_pixel_art: bool = False
    dimming: float = 0.8
    """The picture keeps this share of its brightness under a weight map."""


USUAL_BUDGET = PlayBudget(100, 100, 20, 10, uses_workers=False)
ATARI_BUDGET = PlayBudget(20, 30, 8, 2, uses_workers=True)
# The environment draws every step in Python, which is far slower than an emulator.
PICTURE_BUDGET = PlayBudget(20, 10, 4, 2, uses_workers=True)

USUAL_DISPLAY = Display(fps=30)
# An Atari's pixels are wide: its picture filled a 4:3 television.
ATARI_DISPLAY = Display(fps=15, aspect=(3, 4), is_pixel_art=True)
PICTURE_DISPLAY = Display(fps=30, is_pixel_art=True)
IMAGE_DISPLAY = Display(fps=1, caption="Image {step:,}", is_pixel_art=True, dimming=0.4)
