"""The places of a server, which all of its processes draw on."""

import multiprocessing
import time
from secrets import randbits

from graybox.errors import GrayboxError

_GIVEN_UP_SECONDS = 60

Lease = tuple[int, int]
"""A place, and the number by which its holder is known."""


class SessionLimit:
    """An idle place goes to whoever needs it, so those of a process that died come back too."""

    def __init__(self, limit: int) -> None:
        self._holders = multiprocessing.RawArray("q", limit)
        self._used = multiprocessing.RawArray("d", limit)
        self._lock = multiprocessing.Lock()

    def take(self) -> Lease:
        with self._lock:
            places, now = range(len(self._used)), time.monotonic()
            place = min(places, key=lambda one: (bool(self._holders[one]), self._used[one]))
            if self._holders[place] and now - self._used[place] < _GIVEN_UP_SECONDS:
                raise GrayboxError(
                    f"The server is full: {len(places)} are watching. Try again in a minute."
                )
            self._holders[place], self._used[place] = randbits(62) + 1, now
            return place, self._holders[place]

    def holds(self, ticket: Lease | None) -> bool:
        return ticket is not None and self._holders[ticket[0]] == ticket[1]

    def renew(self, ticket: Lease | None) -> Lease:
        """The same place, or another if that has gone to someone else."""
        with self._lock:
            if ticket and self.holds(ticket):
                self._used[ticket[0]] = time.monotonic()
                return ticket
        return self.take()

    def give_back(self, ticket: Lease | None) -> None:
        with self._lock:
            if ticket and self.holds(ticket):
                self._holders[ticket[0]] = 0
