"""Callbacks through which long work reports its progress, without knowing who listens."""

from dataclasses import dataclass, field
from typing import Protocol, Self


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int, note: str = "") -> None: ...


class TaskProgress(Protocol):
    """A TaskProgress is a `Progress` whose task is already fixed."""

    def __call__(self, done: int, total: int, note: str = "") -> None: ...


class CurveNote(str):
    """A CurveNote is a progress note that is also a point of a learning curve."""

    measure: str
    value: float

    def __new__(cls, measure: str, value: float, more: str = "") -> Self:
        note = super().__new__(cls, f"{measure} {value:.1f}{more}")
        note.measure, note.value = measure, value
        return note

    def __getnewargs__(self) -> tuple[str, float, str]:  # type: ignore[override]
        return self.measure, self.value, self.removeprefix(f"{self.measure} {self.value:.1f}")


Curve = list[tuple[float, float]]
"""Each point holds the number of tasks done, with a fraction for the current one, and a value."""


@dataclass
class Curves:
    """This `Progress` keeps each measure's last value in every hundredth of a task."""

    _tasks: dict[str, dict[str, int]] = field(default_factory=dict)
    _points: dict[str, dict[float, float]] = field(default_factory=dict)

    def __call__(self, task: str, done: int, total: int, note: str = "") -> None:
        if isinstance(note, CurveNote):
            tasks = self._tasks.setdefault(note.measure, {})
            position = round(tasks.setdefault(task, len(tasks)) + done / total, 2)
            self._points.setdefault(note.measure, {})[position] = round(note.value, 3)

    def by_measure(self) -> dict[str, Curve]:
        return {measure: list(points.items()) for measure, points in self._points.items()}


def no_progress(task: str, done: int, total: int, note: str = "") -> None:
    """Ignore a report. This is the `Progress` of a caller who wants none."""


def with_heading(heading: str, progress: Progress) -> Progress:
    """Put a heading before each task's name, to tell apart the runs of repeated work."""

    def report(task: str, done: int, total: int, note: str = "") -> None:
        progress(f"{heading}: {task}", done, total, note)

    return report
