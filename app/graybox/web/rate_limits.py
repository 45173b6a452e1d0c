"""Sharing one process fairly among its tabs."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from graybox.errors import GrayboxError

MAX_MESSAGES_A_SECOND = 500
_PATIENCE_SECONDS = 0.1


class AnswerLock:
    """Threads that pass Python's lock to and fro at every array take twice as long for a step."""

    def __init__(self) -> None:
        self._lock, self._began = Lock(), 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        """One answer at a time, but nobody waits for a long one."""
        has_turn = self._lock.acquire(blocking=False)
        while not has_turn and time.monotonic() - self._began < _PATIENCE_SECONDS:
            has_turn = self._lock.acquire(timeout=_PATIENCE_SECONDS)
        if not has_turn:
            yield
            return
        self._began = time.monotonic()
        try:
            yield
        finally:
            self._lock.release()


class MessageRateLimit:
    """Of one tab."""

    def __init__(self) -> None:
        self._answered: deque[float] = deque(maxlen=MAX_MESSAGES_A_SECOND)

    def check(self) -> None:
        now = time.monotonic()
        if len(self._answered) == MAX_MESSAGES_A_SECOND and now - self._answered[0] < 1:
            raise GrayboxError(
                f"A shared server takes {MAX_MESSAGES_A_SECOND} messages a second from each tab. "
                "Wait a second, and send fewer."
            )
        self._answered.append(now)
