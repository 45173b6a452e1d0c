"""The pool holds the sessions of this process's tabs. It caps their number, and frees idle ones."""

import time
import weakref
from dataclasses import dataclass
from threading import Lock

from graybox.errors import GrayboxError
from graybox.replay.messages import Frame, LoadRequest, WatchRequest
from graybox.replay.session import Session
from graybox.store.storage import Storage
from graybox.web.session_limit import Lease, SessionLimit

IDLE_SECONDS = 600


@dataclass
class _TabState:
    session: Session | None = None
    parked: tuple[LoadRequest, WatchRequest] | None = None
    """The requests that reopen a freed session where it stood, at the next message of its tab."""
    lease: Lease | None = None
    last_used: float = 0


class SessionPool:
    def __init__(self, storage: Storage, limit: SessionLimit) -> None:
        self._storage, self._limit, self._lock = storage, limit, Lock()
        self._tabs: dict[str, _TabState] = {}
        # A socket's thread outlives Ctrl-C, and ale-py prints pages about an emulator it holds.
        weakref.finalize(self, self._tabs.clear)

    def load(self, tab: str, request: LoadRequest) -> Session:
        """Open a new session for the tab. A load that fails leaves the tab's game as it was."""
        with self._lock:
            state = self._tabs.setdefault(tab, _TabState())
            self._renew(state)
            self._free_idle()
        try:
            session = state.session = Session(self._storage, request)
        finally:
            if state.session is None or tab not in self._tabs:
                self._limit.give_back(state.lease)
        return session

    def session(self, tab: str) -> Session:
        with self._lock:
            state = self._tabs.get(tab, _TabState())
            if state.session:
                self._renew(state)
                return state.session
        if state.parked is None:
            raise GrayboxError("No model is loaded. Choose one, and press Load session.")
        session = self.load(tab, state.parked[0])
        session.watch(state.parked[1])
        return session

    def frame(self, session: Session) -> Frame:
        return session.frame(is_crowded=self._limit.is_crowded)

    def leave(self, tab: str) -> None:
        with self._lock:
            self._limit.give_back(self._tabs.pop(tab, _TabState()).lease)
            self._free_idle()

    def _renew(self, state: _TabState) -> None:
        state.lease, state.last_used = self._limit.renew(state.lease), time.monotonic()

    def _free_idle(self) -> None:
        for state in self._tabs.values():
            is_idle = time.monotonic() - state.last_used > IDLE_SECONDS
            if state.session and (is_idle or not self._limit.holds(state.lease)):
                state.parked, state.session = state.session.reopen_requests(), None
                self._limit.give_back(state.lease)
