"""A tab's WebSocket is read and written by the one thread that answers the tab.

Engine.IO's own passes each step through three threads, which costs as much as the emulator does.
"""

import socket
from collections.abc import Iterable
from contextlib import suppress
from selectors import EVENT_READ, DefaultSelector
from threading import Lock
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from engineio.async_drivers._websocket_wsgi import SimpleWebSocketWSGI
from wsproto.utilities import ProtocolError

MAX_MESSAGE_BYTES = 1_000_000
ENVIRON_KEY = "graybox.socket"
_CHUNK_BYTES = 65_536
_TEXT, _BINARY = 0x81, 0x82


class _NoThread:
    """This stands in for the thread in which simple-websocket would read."""

    name = ""

    def __init__(self, target: Any) -> None:
        pass

    def start(self) -> None:
        pass


class TabSocket(SimpleWebSocketWSGI):  # type: ignore[misc]
    def __init__(self, handler: Any, server: Any) -> None:
        # Reading stops at the cap. Engine.IO measures a message only once it holds all of it.
        super().__init__(
            handler, server, max_message_size=MAX_MESSAGE_BYTES, thread_class=_NoThread
        )
        self._writing = Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Any:
        environ[ENVIRON_KEY] = self
        return super().__call__(environ, start_response)

    def wait(self) -> str | bytes | None:
        while self.ws.connected and not self.ws.input_buffer:
            self._read()
        return self.ws.input_buffer.pop(0) if self.ws.input_buffer else None

    def is_open(self) -> bool:
        """Notice a tab that has closed in the middle of an answer. Only its own thread may ask."""
        with DefaultSelector() as selector:
            selector.register(self.ws.sock, EVENT_READ)
            if selector.select(0) and len(self.ws.input_buffer) < 100:
                self._read()
        return bool(self.ws.connected)

    def send(self, message: str | bytes) -> None:
        self.send_together([message])

    def send_together(self, messages: Iterable[str | bytes]) -> None:
        """No other thread's message comes between these. It raises `OSError` once closed."""
        frames = b"".join(map(_frame, messages))
        with self._writing:
            if not self.ws.connected:
                raise BrokenPipeError
            self.ws.sock.sendall(frames)

    def close(self) -> None:
        # This wakes a thread that reads from a tab that has vanished, or writes to one.
        if self._writing.acquire(timeout=1):
            with suppress(OSError, ProtocolError):
                super().close()
            self._writing.release()
        with suppress(OSError):
            self.ws.sock.shutdown(socket.SHUT_RDWR)

    def _read(self) -> None:
        try:
            self.ws.ws.receive_data(self.ws.sock.recv(_CHUNK_BYTES) or None)
            with self._writing:
                self.ws.connected = self.ws._handle_events()
        except (OSError, ProtocolError):
            self.ws.connected = False


def _frame(message: str | bytes) -> bytes:
    """Put a WebSocket's header before a message. wsproto takes twenty calls to do so."""
    kind, content = (_TEXT, message.encode()) if isinstance(message, str) else (_BINARY, message)
    if (size := len(content)) < 126:
        return bytes([kind, size]) + content
    mark, width = (126, 2) if size < 1 << 16 else (127, 8)
    return bytes([kind, mark]) + size.to_bytes(width) + content
