"""These limits share one process fairly among its tabs."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from graybox.errors import GrayboxError

MAX_MESSAGES_A_SECOND = 500
_PATIENCE_SECONDS = 0.1


class AnswerLock:
    """The answer lock makes the threads of a process answer one at a time.

    A step takes twice as long when threads pass the GIL to and fro at every array operation.
    """

    def __init__(self) -> None:
        self._lock, self._began = Lock(), 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Wait for the lock, but go on without it if the answer that holds it takes long."""
        has_lock = self._lock.acquire(blocking=False)
        while not has_lock and time.monotonic() - self._began < _PATIENCE_SECONDS:
            has_lock = self._lock.acquire(timeout=_PATIENCE_SECONDS)
        if not has_lock:
            yield
            return
        self._began = time.monotonic()
        try:
            yield
        finally:
            self._lock.release()


class MessageRateLimit:
    """A message rate limit caps how many messages one tab may send in a second."""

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
