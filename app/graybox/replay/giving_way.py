"""Long play in a server's thread stops now and then, so that other tabs can take their steps."""

from collections.abc import Callable
from contextvars import ContextVar

GIVE_WAY: ContextVar[Callable[[], None]] = ContextVar("give way", default=lambda: None)
"""The server sets this for each answer. It may wait, or raise if the tab has closed."""


def give_way() -> None:
    GIVE_WAY.get()()
