"""The viewer's socket. An event's answer is its acknowledgement, so none queue for a slow tab."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from engineio.async_drivers._websocket_wsgi import SimpleWebSocketWSGI
from flask import Flask, request
from flask_socketio import SocketIO

from graybox.errors import GrayboxError
from graybox.replay.messages import Refusal
from graybox.settings.verbs import ServerSettings
from graybox.store.storage import Storage
from graybox.web.access_control import is_shared
from graybox.web.rate_limits import AnswerLock, MessageRateLimit
from graybox.web.session_pool import SessionPool
from graybox.web.socket_events import handlers_for

MAX_MESSAGE_BYTES = 1_000_000


@dataclass(frozen=True)
class _Client:
    wants_base64: bool
    """Python's own client takes each binary part in a thread of its own, and can mix them up."""
    rate_limit: MessageRateLimit | None


def add_socket(app: Flask, storage: Storage, server_settings: ServerSettings) -> None:
    """Serve the socket at `/socket.io`, with one session for each connection."""
    sessions, answer_lock = SessionPool(storage, server_settings.max_sessions), AnswerLock()
    handlers = handlers_for(storage, sessions, read_only=server_settings.read_only)
    clients: dict[str, _Client] = {}

    def connect(*_: Any) -> None:
        rate_limit = MessageRateLimit() if is_shared(server_settings) else None
        clients.setdefault(_sid(), _Client(request.args.get("bytes") == "base64", rate_limit))

    def disconnect(*_: Any) -> None:
        clients.pop(_sid(), None)
        sessions.leave(_sid())

    def answer(event: Any, sid: str, message: Any = None, *_: Any) -> Any:
        if (client := clients.get(sid)) is None:
            return None
        try:
            if client.rate_limit:
                client.rate_limit.check()
            if event not in handlers:
                raise GrayboxError(f"There is no such event. Send one of: {', '.join(handlers)}.")
            with answer_lock.taken():
                reply = handlers[event](sid, message)
        except (GrayboxError, OSError) as error:
            reply = Refusal(str(error))
        except Exception as error:
            # A tab waits for each answer before it asks again, so even a bug must give one.
            app.logger.exception("The event %r failed.", event)
            reply = Refusal(f"The server failed with {type(error).__name__}. Its log says where.")
        return msgspec.to_builtins(reply, builtin_types=[] if client.wants_base64 else [bytes])

    socketio = SocketIO(
        app,
        async_mode="threading",
        # Handlers that ran concurrently would answer a tab's steps out of order.
        async_handlers=False,
        # A handler keeps its tab's pings unread, for as long as replaying a long game takes.
        ping_timeout=180,
        max_http_buffer_size=MAX_MESSAGE_BYTES,
        # Polls could each reach another of a read-only server's processes.
        transports=["websocket"] if server_settings.read_only else None,
    )
    socketio.on_event("connect", connect)
    socketio.on_event("disconnect", disconnect)
    # No answer reads Flask's request, so a step is spared the cost of building one.
    socketio.server.on("*", answer)
    # Engine.IO has no public way to choose this class, so pyproject.toml bounds its version.
    socketio.server.eio._async = socketio.server.eio._async | {"websocket": _CappedWebSocket}


def _sid() -> str:
    """Flask-SocketIO adds the connection's id to the request."""
    sid: str = request.sid  # type: ignore[attr-defined]
    return sid


class _CappedWebSocket(SimpleWebSocketWSGI):  # type: ignore[misc]
    """This stops reading at the cap. Engine.IO measures a message only once it holds all of it."""

    def __init__(self, handler: Any, server: Any) -> None:
        super().__init__(handler, server, max_message_size=MAX_MESSAGE_BYTES)

    def close(self) -> None:
        with suppress(Exception):  # Another thread may be closing it too, in any of several ways.
            super().close()
