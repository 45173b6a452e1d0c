"""This module limits the number of sessions across all of a server's processes."""

import multiprocessing
import time
from secrets import randbits

from graybox.errors import GrayboxError

_RECLAIM_SECONDS = 60
CROWD = 8
"""A server is crowded while more games than this are open."""

Lease = tuple[int, int]
"""A lease is a tab's right to one session.

It holds the index of a slot, and a random number that identifies the holder.
"""


class SessionLimit:
    """A session limit hands out leases on a fixed number of slots in shared memory.

    An idle slot goes to whoever needs it, so the slots of a process that died come back too.
    """

    def __init__(self, limit: int) -> None:
        self._holders = multiprocessing.RawArray("q", limit)
        self._last_used = multiprocessing.RawArray("d", limit)
        self._lock = multiprocessing.Lock()

    def take(self) -> Lease:
        with self._lock:
            slots, now = range(len(self._last_used)), time.monotonic()
            slot = min(slots, key=lambda one: (bool(self._holders[one]), self._last_used[one]))
            if self._holders[slot] and now - self._last_used[slot] < _RECLAIM_SECONDS:
                raise GrayboxError(
                    f"The server is full: {len(slots)} are watching. Try again in a minute."
                )
            self._holders[slot], self._last_used[slot] = randbits(62) + 1, now
            return slot, self._holders[slot]

    @property
    def is_crowded(self) -> bool:
        holders: list[int] = self._holders[:]
        return len(holders) - holders.count(0) > CROWD

    def holds(self, lease: Lease | None) -> bool:
        return lease is not None and self._holders[lease[0]] == lease[1]

    def renew(self, lease: Lease | None) -> Lease:
        """Return the same lease, or a new one if the tab no longer holds its slot."""
        with self._lock:
            if lease and self.holds(lease):
                self._last_used[lease[0]] = time.monotonic()
                return lease
        return self.take()

    def give_back(self, lease: Lease | None) -> None:
        with self._lock:
            if lease and self.holds(lease):
                self._holders[lease[0]] = 0
