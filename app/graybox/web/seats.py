"""The sessions of all tabs: capped in number, and freed while they idle."""

import time
from dataclasses import dataclass
from threading import Lock

from graybox.errors import GrayboxError
from graybox.store.storage import Storage
from graybox.web.messages import Load, Watch
from graybox.web.session import Session

IDLE_SECONDS = 600
_FREED_FOR_OTHERS_SECONDS = 60


@dataclass
class _Seat:
    session: Session | None = None
    parked: tuple[Load, Watch] | None = None
    """Where a freed session stood. It goes on from there with its next message."""
    is_taken: bool = False
    used: float = 0


class Seats:
    def __init__(self, storage: Storage, limit: int) -> None:
        self._storage, self._limit, self._lock = storage, limit, Lock()
        self._seats: dict[str, _Seat] = {}

    def load(self, tab: str, request: Load) -> Session:
        """A load that fails leaves the tab's game as it was."""
        seat = self._take(tab)
        try:
            session = seat.session = Session(self._storage, request)
        finally:
            seat.is_taken, seat.used = seat.session is not None, time.monotonic()
        return session

    def session(self, tab: str) -> Session:
        with self._lock:
            seat = self._seats.get(tab, _Seat())
            seat.used = time.monotonic()
            if seat.session:
                return seat.session
        if seat.parked is None:
            raise GrayboxError("No model is loaded. Choose one, and press Load session.")
        session = self.load(tab, seat.parked[0])
        session.watch(seat.parked[1])
        return session

    def leave(self, tab: str) -> None:
        with self._lock:
            self._seats.pop(tab, None)

    def _take(self, tab: str) -> _Seat:
        with self._lock:
            seat = self._seats.setdefault(tab, _Seat())
            seat.used = time.monotonic()
            self._free(IDLE_SECONDS)
            if not seat.is_taken and self._is_full():
                self._free(_FREED_FOR_OTHERS_SECONDS)
            if not seat.is_taken and self._is_full():
                raise GrayboxError(
                    f"The server is full: {self._limit} are watching. Try again in a minute."
                )
            seat.is_taken = True
            return seat

    def _is_full(self) -> bool:
        return sum(seat.is_taken for seat in self._seats.values()) >= self._limit

    def _free(self, idle_seconds: float) -> None:
        for seat in self._seats.values():
            if seat.session and time.monotonic() - seat.used > idle_seconds:
                seat.parked, seat.session, seat.is_taken = seat.session.place(), None, False
