"""The steps of a game that are worth a look."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct

from graybox.spaces.arrays import Floats

HighlightKind = Literal["life", "reward", "close", "differs"]

_MOST = 8
"""Of each kind, but every lost life counts."""
_CLOSE = 0.6
_LONGEST_FREEZE, _SHORTEST_FREEZE, _STILL = 90, 6, 0.25


class Highlight(Struct):
    kind: HighlightKind
    step: int
    title: str


@dataclass(frozen=True)
class StepSeries:
    """Each is (steps,), from the first step on."""

    scores: Floats
    lives: Floats
    motion: Floats
    """How much of the picture changed on the way to each step."""
    confidence: Floats
    dissent: Floats


def highlights_of(course: StepSeries, first: int = 0) -> list[Highlight]:
    rewards = np.diff(course.scores, prepend=course.scores[:1])
    sizes = abs(rewards)
    # Where nearly every step is rewarded, only an outlier is news.
    if np.count_nonzero(sizes) > len(sizes) / 2:
        sizes = sizes * (sizes > 10 * np.median(sizes))
    losses = (np.flatnonzero(np.diff(course.lives) < 0) + 1).tolist()
    found = [
        *(
            Highlight("life", _last_chance(course.motion, step), f"Lost life {number}")
            for number, step in enumerate(losses, start=1)
        ),
        *(Highlight("reward", step, f"Reward {rewards[step]:+.4g}") for step in _peaks(sizes)),
        *(
            Highlight("close", step, f"Close call, {course.confidence[step]:.0%} sure")
            for step in _peaks(_CLOSE - course.confidence)
        ),
        *(Highlight("differs", step, "The oracle disagrees") for step in _peaks(course.dissent)),
    ]
    for highlight in found:
        highlight.step += first
    return sorted(found, key=lambda highlight: highlight.step)


def _peaks(strengths: Floats) -> list[int]:
    """The strongest steps above zero, spread over the game."""
    left, room = strengths.copy(), max(5, len(strengths) // (3 * _MOST))
    peaks: list[int] = []
    left[0] = 0  # A first frame shows no motion yet, so no model is at its best there.
    while len(peaks) < _MOST and left[step := int(left.argmax())] > 0:
        peaks.append(step)
        left[max(0, step - room) : step + room] = 0
    return peaks


def _last_chance(motion: Floats, counted: int) -> int:
    """Many games freeze for a dying scene before they count the life. This is the step before."""
    start = max(1, counted - _LONGEST_FREEZE)
    still = motion[start:counted] < _STILL * np.median(motion[1 : counted + 1])
    # Sprites that vanish, or a blink, do not end a freeze.
    still[1:-1] |= still[:-2] & still[2:]
    edges = np.flatnonzero(np.diff(still, prepend=False, append=False)).reshape(-1, 2)
    freezes = [begin for begin, end in edges.tolist() if end - begin >= _SHORTEST_FREEZE]
    return start + freezes[-1] - 1 if freezes else counted - 1
