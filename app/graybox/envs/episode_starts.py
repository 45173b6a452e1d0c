"""How games begin, and the seeds that keep training apart from evaluation."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

MAX_SCRAMBLE = 100

# Seeds that users type lie far below this range, so no model has trained on an evaluation game.
_TRAINING_SEEDS = (2**40, 2**53)


@dataclass(frozen=True)
class Start:
    seed: int
    scramble: int = 0
    """The number of random moves that are made before the policy takes over."""


class Purpose(IntEnum):
    """Each purpose draws its own stream of training starts from the same seed."""

    ORACLE = 0
    RECORDING = 1
    DAGGER = 2
    SELECTION = 3
    REFINING = 4
    COUNTING = 5


def training_starts(seed: int, purpose: Purpose, *, scrambled: bool) -> Iterator[Start]:
    """Yield starts without end. If `scrambled`, about half of them begin with random moves.

    That suits games that always begin alike, because one memorised route is then not enough.
    """
    rng = np.random.default_rng([seed, purpose])
    while True:
        scramble = int(rng.integers(1, MAX_SCRAMBLE + 1)) if rng.random() < 0.5 else 0
        yield Start(int(rng.integers(*_TRAINING_SEEDS)), scramble * scrambled)
