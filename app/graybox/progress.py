"""How long work reports on itself, without knowing who listens."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int, note: str = "") -> None: ...


def quietly(task: str, done: int, total: int, note: str = "") -> None:
    """The `Progress` of a caller who wants none."""
