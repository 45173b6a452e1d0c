"""Finding the notable steps of a game, such as lost lives, rewards and close calls."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct

from graybox.spaces.arrays import Floats

HighlightKind = Literal["life", "reward", "close", "differs"]

_MOST_PER_KIND = 8
"""The most highlights of one kind. Lost lives are exempt, and are all shown."""
_CLOSE_CALL_CONFIDENCE = 0.6


class Highlight(Struct):
    kind: HighlightKind
    step: int
    title: str


@dataclass(frozen=True)
class StepSeries:
    """A step series holds one value for each step of a game, in arrays of shape (steps,)."""

    scores: Floats
    lives: Floats
    dying: Floats
    """This is 1 while the game shows a dying scene, and 0 elsewhere."""
    confidence: Floats
    dissent: Floats


def highlights_of(series: StepSeries, first: int = 0) -> list[Highlight]:
    """Return the highlights in order. `first` is the number of the series' first step."""
    rewards = np.diff(series.scores, prepend=series.scores[:1])
    sizes = abs(rewards)
    # Where most steps are rewarded, only an outlier is worth showing.
    if np.count_nonzero(sizes) > len(sizes) / 2:
        sizes = sizes * (sizes > 10 * np.median(sizes))
    found = [
        *(
            Highlight("life", step, f"Lost life {number}")
            for number, step in enumerate(_life_losses(series), start=1)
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


def _life_losses(series: StepSeries) -> Iterator[int]:
    """Yield the step at which each life is lost.

    Some games show a dying scene first, and count the life only afterwards. The life is then lost
    where the scene begins, and otherwise at the last step before it is counted.
    """
    born = 0
    for counted in (np.flatnonzero(np.diff(series.lives) < 0) + 1).tolist():
        step = counted - 1
        while step > born and series.dying[step] and series.dying[step - 1]:
            step -= 1
        yield step
        born = counted
