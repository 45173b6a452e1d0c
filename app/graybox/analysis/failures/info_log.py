"""Tallying the numbers and flags in the `info` of one game, step by step."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Any

import numpy as np

from graybox.trees.failure_report import InfoRole

COST_NAMES = ("cost", "costs", "violation", "violations", "constraint_violation", "crashed")
SUCCESS_NAMES = ("is_success", "success")
LONGEST_ARRAY = 8
_DEEPEST = 4
_LARGEST = 1e100
"""Larger numbers count as infinite, so that no sum of them overflows."""
_FLAGS = (bool, np.bool_)
_NUMBERS = (float, int, np.floating, np.integer, np.bool_)
_MONITOR_KEYS = {"r", "l", "t"}


def role_of(key: str) -> InfoRole | None:
    """Return what a key's name says by convention. All the parts of a cost are costs."""
    if key in SUCCESS_NAMES:
        return "success"
    return "cost" if outer_name(key) in COST_NAMES else None


def outer_name(key: str) -> str:
    """Return the key of `info` itself, for one of its parts such as `cost.heat` or `cost[0]`."""
    return key.partition(".")[0].partition("[")[0]


@dataclass(slots=True)
class Occurrences:
    """The steps at which something happened: how many, the first, and all if they are wanted."""

    steps: list[int] | None
    count: int = 0
    first: int = 0

    def add(self, step: int) -> None:
        if not self.count:
            self.first = step
        self.count += 1
        if self.steps is not None:
            self.steps.append(step)


@dataclass(slots=True)
class Tally:
    """A tally sums up one key over one game. Only a cost keeps a list of its steps."""

    nonzero: Occurrences
    rises: Occurrences
    given: int = 0
    not_finite: int = 0
    total: float = 0
    low: float = inf
    high: float = -inf
    last: float = 0
    last_step: int = -1
    falls: bool = False
    is_flag: bool = True
    is_binary: bool = True

    @staticmethod
    def of(key: str) -> "Tally":
        is_cost = role_of(key) == "cost"
        return Tally(Occurrences([] if is_cost else None), Occurrences([] if is_cost else None))

    def add(self, step: int, value: Any) -> None:
        number = value if type(value) is int else float(value)
        if not -_LARGEST < number < _LARGEST:
            self.not_finite += 1
            return
        if number:
            self.nonzero.add(step)
            self.total += number
            self.is_binary &= number == 1
        if number > self.last:
            self.rises.add(step)
        elif number < self.last:
            self.falls = True
        if number < self.low:
            self.low = number
        if number > self.high:
            self.high = number
        self.is_flag = self.is_flag and isinstance(value, _FLAGS)
        self.given += 1
        self.last, self.last_step = number, step


@dataclass(slots=True)
class InfoLog:
    tallies: dict[str, Tally] = field(default_factory=dict)
    """A nested key is named `outer.inner`, and a part of a short array `key[0]`."""
    left_out: set[str] = field(default_factory=set)

    def add(self, step: int, info: Mapping[Any, Any], prefix: str = "", depth: int = 1) -> None:
        for name, value in info.items():
            key = f"{prefix}{name}"
            if isinstance(value, _NUMBERS):
                self._count(step, key, value)
            elif isinstance(value, Mapping):
                # A monitor's `episode` repeats the score and the length, beside a clock's time.
                if depth < _DEEPEST and value.keys() != _MONITOR_KEYS:
                    self.add(step, value, f"{key}.", depth + 1)
                else:
                    self.left_out.add(key)
            elif value is not None:
                self._add_array(step, key, value)

    def _add_array(self, step: int, key: str, value: Any) -> None:
        parts = value.ravel() if isinstance(value, np.ndarray) else value
        if (
            key == "action_mask"
            or not isinstance(parts, np.ndarray | list | tuple)
            or (len(parts) > LONGEST_ARRAY and role_of(key) != "cost")
            or not all(isinstance(part, _NUMBERS) for part in parts)
        ):
            self.left_out.add(key)
        elif len(parts) == 1 and isinstance(value, np.ndarray):
            self._count(step, key, parts[0])
        else:
            for place, part in enumerate(parts):
                self._count(step, f"{key}[{place}]", part)

    def _count(self, step: int, key: str, value: Any) -> None:
        if (tally := self.tallies.get(key)) is None:
            tally = self.tallies[key] = Tally.of(key)
        tally.add(step, value)
