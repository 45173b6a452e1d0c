"""The threads of a process answer in turn, and a long answer lets the short ones go first.

A step takes twice as long when threads pass the GIL to and fro at every array operation.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from graybox.errors import GrayboxError
from graybox.replay.giving_way import GIVE_WAY

_SLICE_SECONDS = 0.005
_MOST_REST_SECONDS = 0.05
"""A long answer gets a slice this often, however many short ones there are."""
_PATIENCE_SECONDS = 0.1
"""An answer that neither ends nor gives way for this long is no longer waited for."""
_CLOSING_SECONDS = 5


class AbandonedError(GrayboxError):
    """Work has ended because its tab has closed, which nobody hears of, or its server."""

    def __init__(self) -> None:
        super().__init__("The server has been stopped. Start it again, and reload this page.")


class Turns:
    def __init__(self) -> None:
        self._turn, self._resting = Lock(), Lock()
        # These lists are counters. Unlike `+= 1`, appending is atomic.
        self._waiting: list[None] = []
        self._unfinished: list[None] = []
        self._began, self._is_closed = 0.0, False

    @contextmanager
    def taken(self, is_wanted: Callable[[], bool] = lambda: True) -> Iterator[None]:
        """Work that calls `give_way` is cut into slices, and ends once it is no longer wanted."""
        if self._is_closed:
            raise AbandonedError
        self._unfinished.append(None)
        has_turn, since = self._wait(), time.monotonic()

        def give_way() -> None:
            nonlocal has_turn, since
            if time.monotonic() - since < _SLICE_SECONDS:
                return
            if has_turn:
                has_turn = False
                self._turn.release()
            if self._is_closed or not is_wanted():
                raise AbandonedError
            # Long answers queue here, so that a step never waits behind more than two slices.
            with self._resting:
                deadline = time.monotonic() + _MOST_REST_SECONDS
                while self._waiting and time.monotonic() < deadline:
                    time.sleep(_SLICE_SECONDS / 5)
                has_turn, since = self._wait(), time.monotonic()

        former = GIVE_WAY.set(give_way)
        try:
            yield
        finally:
            GIVE_WAY.reset(former)
            if has_turn:
                self._turn.release()
            self._unfinished.pop()

    def close(self) -> None:
        """End all work. A thread that is in an emulator as Python exits would print errors."""
        self._is_closed, deadline = True, time.monotonic() + _CLOSING_SECONDS
        while self._unfinished and time.monotonic() < deadline:
            time.sleep(_MOST_REST_SECONDS)
        time.sleep(_MOST_REST_SECONDS)  # Its refusal is still being sent.

    def _wait(self) -> bool:
        """Return whether the turn was had."""
        self._waiting.append(None)
        has_turn = self._turn.acquire(blocking=False)
        while not has_turn and time.monotonic() - self._began < _PATIENCE_SECONDS:
            has_turn = self._turn.acquire(timeout=_PATIENCE_SECONDS)
        self._waiting.pop()
        if has_turn:
            self._began = time.monotonic()
        return has_turn
