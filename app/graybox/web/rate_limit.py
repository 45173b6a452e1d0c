"""A shared server caps how many messages one tab may send in a second."""

import time
from collections import deque

from graybox.errors import GrayboxError

MAX_MESSAGES_A_SECOND = 500


class MessageRateLimit:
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
