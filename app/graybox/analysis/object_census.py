"""A census of objects: what a finder finds in a stretch of random play."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from msgspec import Struct

from graybox.envs.spec import EnvSpec
from graybox.objects.finder import Finder, Kind
from graybox.objects.learning.doubts import doubts_on_screens
from graybox.objects.locating import Box, locator_of
from graybox.objects.patches import colour_codes
from graybox.spaces.arrays import Image

_STEPS_APART, _LONGEST_PUSH = 12, 16
_FEWEST_SCREENS, _MOST_SCREENS = 160, 480
_EXAMPLES = 4


class KindFacts(Struct, frozen=True):
    name: str
    is_player: bool
    width: int
    height: int
    """This field and the one before are its usual size in pixels."""
    count: int
    """How many are usually on a screen that shows any."""
    presence: float
    """The share of screens that show any."""

    @property
    def size_text(self) -> str:
        return f"{self.width}\N{MULTIPLICATION SIGN}{self.height} px"

    @property
    def count_text(self) -> str:
        if not self.presence:
            return "none in this play"
        return f"{self.count} on {max(round(100 * self.presence), 1)} % of screens"


@dataclass(frozen=True, eq=False)
class BoxedScreen:
    screen: Image
    boxes: list[list[Box]]
    """The boxes of each kind."""


@dataclass(frozen=True, eq=False)
class Census:
    kinds: tuple[KindFacts, ...]
    sprites: list[Image | None]
    """A typical sight of each kind, or None where the play showed none."""
    examples: list[BoxedScreen]
    doubts: tuple[str, ...]


def take_census(
    env: EnvSpec, finder: Finder, seed: int, doubts: tuple[str, ...] | None = None
) -> Census:
    """Play at random, for longer while a kind has not shown.

    Unless the finder's `doubts` are known, they are judged from this play.
    """
    locator, (top, bottom) = locator_of(finder), finder.playfield
    screens, pairs = [], []
    missing = set(range(len(finder.kinds)))
    for before, screen in _random_play(env, seed):
        screens.append(BoxedScreen(screen, locator.locate(screen)))
        pairs.append((colour_codes(before[top:bottom]), colour_codes(screen[top:bottom])))
        missing -= {number for number, boxes in enumerate(screens[-1].boxes) if boxes}
        if len(screens) >= (_MOST_SCREENS if missing else _FEWEST_SCREENS):
            break
    kinds = tuple(_facts(kind, number, screens) for number, kind in enumerate(finder.kinds))
    return Census(
        kinds,
        [_sprite(kind, number, screens) for number, kind in enumerate(finder.kinds)],
        _examples(screens),
        tuple(doubts_on_screens(finder, pairs)) if doubts is None else doubts,
    )


def _random_play(env: EnvSpec, seed: int) -> Iterator[tuple[Image, Image]]:
    """Yield the screens before and after a step, now and then."""
    engine, rng = env.make_engine(), np.random.default_rng(seed)
    step, action, release = engine.reset(seed), 0, 0
    for number in count():
        if step.over:
            step = engine.reset(None)
        if number >= release:
            action = int(rng.integers(env.action_space.size))
            release = number + int(rng.integers(_LONGEST_PUSH)) + 1
        before, step = step, engine.step(action)
        if number % _STEPS_APART == _STEPS_APART - 1:
            yield before.frame, step.frame


def _facts(kind: Kind, number: int, screens: list[BoxedScreen]) -> KindFacts:
    counts = sorted(filter(None, (len(screen.boxes[number]) for screen in screens)))
    usual = counts[len(counts) // 2] if counts else 0
    return KindFacts(
        kind.name, number == 0, *kind.size, usual, round(len(counts) / len(screens), 3)
    )


def _sprite(kind: Kind, number: int, screens: list[BoxedScreen]) -> Image | None:
    """Cut out a sight of the usual size that has as few other colours in it as any."""
    crops = [
        seen.screen[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
        for seen in screens
        for left, top, width, height in seen.boxes[number][:2]
    ]

    def oddness(crop: Image) -> tuple[int, int]:
        gap = abs(crop.shape[1] - 2 - kind.size[0]) + abs(crop.shape[0] - 2 - kind.size[1])
        return gap, len(np.unique(colour_codes(crop)))

    return min(crops, key=oddness, default=None)


def _examples(screens: list[BoxedScreen]) -> list[BoxedScreen]:
    """Choose a screen from each part of the play, and prefer kinds that no earlier one shows."""
    chosen: list[BoxedScreen] = []
    shown: set[int] = set()

    def worth(screen: BoxedScreen) -> tuple[bool, int, int]:
        kinds = {number for number, boxes in enumerate(screen.boxes) if boxes}
        return 0 in kinds, len(kinds - shown), len(kinds)

    length = len(screens) // _EXAMPLES
    for part in reversed(range(_EXAMPLES)):
        chosen.insert(0, max(reversed(screens[part * length :][: length + _EXAMPLES]), key=worth))
        shown |= {number for number, boxes in enumerate(chosen[0].boxes) if boxes}
    return chosen
