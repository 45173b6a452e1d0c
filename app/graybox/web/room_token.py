"""A room's token lets in whoever has the link, for as long as the storage keeps it."""

import os
import time
from collections.abc import Callable
from secrets import token_urlsafe

from filelock import FileLock

from graybox.errors import GrayboxError
from graybox.store.safe_files import LOCK, draft_in, publish
from graybox.store.storage import Storage

_CHECK_SECONDS = 1


class RoomToken:
    """It is stored, so that links and open tabs outlive a restart. Deleting it makes another."""

    def __init__(self, storage: Storage, on_change: Callable[[str], None]) -> None:
        self._path, self._on_change = storage.root / ".token", on_change
        self.first = self._stored() or self._make(lambda _: None)

    def current(self) -> str:
        return self._stored() or self._make(self._on_change)

    def watch(self) -> Callable[[], None]:
        """Return a check that fails from the time when the present token is withdrawn."""
        admitted_by, due = self.current(), time.monotonic()

        def check() -> None:
            nonlocal due
            if time.monotonic() < due:
                return
            if self.current() != admitted_by:
                raise GrayboxError(
                    "This link has been withdrawn. Ask whoever runs the server for the new one."
                )
            due = time.monotonic() + _CHECK_SECONDS

        return check

    def _stored(self) -> str:
        try:
            return os.environ.get("GRAYBOX_TOKEN") or self._path.read_text("utf-8").strip()
        except FileNotFoundError:
            return ""

    def _make(self, announce: Callable[[str], None]) -> str:
        with draft_in(self._path.parent) as draft, FileLock(self._path.with_name(LOCK)):
            if not self._stored():
                draft.touch(0o600)
                draft.write_text(token_urlsafe(24), "utf-8")
                publish(draft, self._path)
                announce(self._stored())
        return self._stored()
