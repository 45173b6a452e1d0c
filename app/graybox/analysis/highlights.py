"""Finding the notable steps of a game, such as lost lives, rewards and close calls."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct

from graybox.spaces.arrays import Floats

HighlightKind = Literal["life", "reward", "close", "differs"]

_MOST_PER_KIND = 8
"""The most highlights of one kind. Lost lives are exempt, and are all shown."""
_CLOSE_CALL_CONFIDENCE = 0.6
_LONGEST_FREEZE, _SHORTEST_FREEZE, _STILL = 90, 6, 0.25


class Highlight(Struct):
    kind: HighlightKind
    step: int
    title: str


@dataclass(frozen=True)
class StepSeries:
    """A step series holds one value for each step of a game, in arrays of shape (steps,)."""

    scores: Floats
    lives: Floats
    motion: Floats
    """The amount by which the picture changed on the way to each step."""
    confidence: Floats
    dissent: Floats


def highlights_of(series: StepSeries, first: int = 0) -> list[Highlight]:
    """Return the highlights in order. `first` is the number of the series' first step."""
    rewards = np.diff(series.scores, prepend=series.scores[:1])
    sizes = abs(rewards)
    # Where most steps are rewarded, only an outlier is worth showing.
    if np.count_nonzero(sizes) > len(sizes) / 2:
        sizes = sizes * (sizes > 10 * np.median(sizes))
    life_losses = (np.flatnonzero(np.diff(series.lives) < 0) + 1).tolist()
    found = [
        *(
            Highlight("life", _step_before_freeze(series.motion, step), f"Lost life {number}")
            for number, step in enumerate(life_losses, start=1)
        ),
        *(Highlight("reward", step, f"Reward {rewards[step]:+.4g}") for step in _peaks(sizes)),
        *(
            Highlight("close", step, f"Close call, {series.confidence[step]:.0%} sure")
            for step in _peaks(_CLOSE_CALL_CONFIDENCE - series.confidence)
        ),
        *(Highlight("differs", step, "The oracle disagrees") for step in _peaks(series.dissent)),
    ]
    for highlight in found:
        highlight.step += first
    return sorted(found, key=lambda highlight: highlight.step)


def _peaks(strengths: Floats) -> list[int]:
    """Return the strongest steps above zero, kept apart so that they spread over the game."""
    remaining, gap = strengths.copy(), max(5, len(strengths) // (3 * _MOST_PER_KIND))
    peaks: list[int] = []
    # A first frame shows no motion yet, so no model is at its best there.
    remaining[0] = 0
    while len(peaks) < _MOST_PER_KIND and remaining[step := int(remaining.argmax())] > 0:
        peaks.append(step)
        remaining[max(0, step - gap) : step + gap] = 0
    return peaks


def _step_before_freeze(motion: Floats, counted: int) -> int:
    """Return the last step of play before a life was lost.

    Many games freeze for a dying scene, and count the life only afterwards, at step `counted`.
    """
    start = max(1, counted - _LONGEST_FREEZE)
    still = motion[start:counted] < _STILL * np.median(motion[1 : counted + 1])
    # Sprites that vanish, or a blink, do not end a freeze.
    still[1:-1] |= still[:-2] & still[2:]
    edges = np.flatnonzero(np.diff(still, prepend=False, append=False)).reshape(-1, 2)
    freezes = [begin for begin, end in edges.tolist() if end - begin >= _SHORTEST_FREEZE]
    return start + freezes[-1] - 1 if freezes else counted - 1
