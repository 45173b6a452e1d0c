"""How long work reports on itself, without knowing who listens."""

from dataclasses import dataclass, field
from typing import Protocol, Self


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int, note: str = "") -> None: ...


class TaskProgress(Protocol):
    """The `Progress` of one task."""

    def __call__(self, done: int, total: int, note: str = "") -> None: ...


class CurveNote(str):
    """A note that is also a point of a learning curve."""

    measure: str
    value: float

    def __new__(cls, measure: str, value: float, more: str = "") -> Self:
        reading = super().__new__(cls, f"{measure} {value:.1f}{more}")
        reading.measure, reading.value = measure, value
        return reading

    def __getnewargs__(self) -> tuple[str, float, str]:  # type: ignore[override]
        return self.measure, self.value, self.removeprefix(f"{self.measure} {self.value:.1f}")


Curve = list[tuple[float, float]]
"""Each point is how many tasks were done, the current one in part, and the reading then."""


@dataclass
class Curves:
    """A `Progress` that keeps each measure's last reading in every hundredth of a task."""

    _tasks: dict[str, dict[str, int]] = field(default_factory=dict)
    _points: dict[str, dict[float, float]] = field(default_factory=dict)

    def __call__(self, task: str, done: int, total: int, note: str = "") -> None:
        if isinstance(note, CurveNote):
            tasks = self._tasks.setdefault(note.measure, {})
            place = round(tasks.setdefault(task, len(tasks)) + done / total, 2)
            self._points.setdefault(note.measure, {})[place] = round(note.value, 3)

    def by_measure(self) -> dict[str, Curve]:
        return {measure: list(points.items()) for measure, points in self._points.items()}


def no_progress(task: str, done: int, total: int, note: str = "") -> None:
    """The `Progress` of a caller who wants none."""


def with_heading(heading: str, progress: Progress) -> Progress:
    """For work that is done more than once."""

    def headed(task: str, done: int, total: int, note: str = "") -> None:
        progress(f"{heading}: {task}", done, total, note)

    return headed
