"""The sessions of this process's tabs: capped in number, and freed while they idle."""

import time
from dataclasses import dataclass
from threading import Lock

from graybox.errors import GrayboxError
from graybox.replay.messages import LoadRequest, WatchRequest
from graybox.replay.session import Session
from graybox.store.storage import Storage
from graybox.web.session_limit import Lease, SessionLimit

IDLE_SECONDS = 600


@dataclass
class _Slot:
    session: Session | None = None
    parked: tuple[LoadRequest, WatchRequest] | None = None
    """Where a freed session stood. It goes on from there with its next message."""
    ticket: Lease | None = None
    used: float = 0


class SessionPool:
    def __init__(self, storage: Storage, limit: int) -> None:
        self._storage, self._places, self._lock = storage, SessionLimit(limit), Lock()
        self._seats: dict[str, _Slot] = {}

    def load(self, tab: str, request: LoadRequest) -> Session:
        """A load that fails leaves the tab's game as it was."""
        with self._lock:
            seat = self._seats.setdefault(tab, _Slot())
            self._use(seat)
            self._free_idle()
        try:
            session = seat.session = Session(self._storage, request)
        finally:
            if seat.session is None or tab not in self._seats:
                self._places.give_back(seat.ticket)
        return session

    def session(self, tab: str) -> Session:
        with self._lock:
            seat = self._seats.get(tab, _Slot())
            if seat.session:
                self._use(seat)
                return seat.session
        if seat.parked is None:
            raise GrayboxError("No model is loaded. Choose one, and press Load session.")
        session = self.load(tab, seat.parked[0])
        session.watch(seat.parked[1])
        return session

    def leave(self, tab: str) -> None:
        with self._lock:
            self._places.give_back(self._seats.pop(tab, _Slot()).ticket)
            self._free_idle()

    def _use(self, seat: _Slot) -> None:
        seat.ticket, seat.used = self._places.renew(seat.ticket), time.monotonic()

    def _free_idle(self) -> None:
        for seat in self._seats.values():
            is_idle = time.monotonic() - seat.used > IDLE_SECONDS
            if seat.session and (is_idle or not self._places.holds(seat.ticket)):
                seat.parked, seat.session = seat.session.reopening(), None
                self._places.give_back(seat.ticket)
