"""How long work reports on itself, without knowing who listens."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int, note: str = "") -> None: ...


def quietly(task: str, done: int, total: int, note: str = "") -> None:
    """The `Progress` of a caller who wants none."""


def within(heading: str, progress: Progress) -> Progress:
    """For work that is done more than once."""

    def headed(task: str, done: int, total: int, note: str = "") -> None:
        progress(f"{heading}: {task}", done, total, note)

    return headed
