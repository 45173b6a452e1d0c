"""The socket. An event's acknowledgement is its answer, so nothing queues for a slow tab."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from wsgiref.types import WSGIEnvironment

import msgspec
import socketio
from engineio.async_drivers._websocket_wsgi import SimpleWebSocketWSGI
from werkzeug import Request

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
class _Tab:
    wants_text: bool
    """Python's own client takes each binary part in a thread of its own, and can mix them up."""
    pace: MessageRateLimit | None


def socket_server(storage: Storage, server_settings: ServerSettings) -> socketio.Server:
    sessions, turns, tabs = (
        SessionPool(storage, server_settings.max_sessions),
        AnswerLock(),
        dict[str, _Tab](),
    )
    handlers = handlers_for(storage, sessions, read_only=server_settings.read_only)

    def connect(sid: str, environ: WSGIEnvironment, *_: Any) -> None:
        wants_text = Request(environ, shallow=True).args.get("bytes") == "base64"
        tabs[sid] = _Tab(wants_text, MessageRateLimit() if is_shared(server_settings) else None)

    def disconnect(sid: str, *_: Any) -> None:
        tabs.pop(sid, None)
        sessions.leave(sid)

    def answer(event: Any, sid: str, message: Any = None, *_: Any) -> Any:
        if (tab := tabs.get(sid)) is None:
            return None
        try:
            if tab.pace:
                tab.pace.check()
            if event not in handlers:
                raise GrayboxError(f"There is no such event. Send one of: {', '.join(handlers)}.")
            with turns.taken():
                reply = handlers[event](sid, message)
        except (GrayboxError, OSError) as error:
            reply = Refusal(str(error))
        return msgspec.to_builtins(reply, builtin_types=[] if tab.wants_text else [bytes])

    server = _bare_server(server_settings)
    for event, handler in (("connect", connect), ("disconnect", disconnect), ("*", answer)):
        server.on(event, handler)
    return server


def _bare_server(server_settings: ServerSettings) -> socketio.Server:
    server = socketio.Server(
        async_mode="threading",
        # Handlers that ran concurrently would answer a tab's steps out of order.
        async_handlers=False,
        # A handler keeps its tab's pings unread, for as long as replaying a long game takes.
        ping_timeout=180,
        max_http_buffer_size=MAX_MESSAGE_BYTES,
        # Polls could each reach another of a read-only server's processes.
        transports=["websocket"] if server_settings.read_only else None,
    )
    server.eio._async = server.eio._async | {"websocket": _WebSocket}
    return server


class _WebSocket(SimpleWebSocketWSGI):  # type: ignore[misc]
    def __init__(self, handler: Any, server: Any) -> None:
        # Engine.IO measures a message only once it holds all of it.
        super().__init__(handler, server, max_message_size=MAX_MESSAGE_BYTES)

    def close(self) -> None:
        with suppress(Exception):  # Another thread may be closing it too, in any of several ways.
            super().close()
