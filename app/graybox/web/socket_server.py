"""The viewer's socket. An event's answer is its acknowledgement, so none queue for a slow tab."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock, Thread
from typing import Any

import msgspec
from flask import Flask, request
from flask_socketio import SocketIO
from msgspec import Struct, structs

from graybox.errors import GrayboxError
from graybox.replay.messages import Frame, LoadReply, Model, Refusal, TreeArrays
from graybox.web.errands import Errand
from graybox.web.rate_limit import MessageRateLimit
from graybox.web.services import Services
from graybox.web.socket_events import handlers_for
from graybox.web.tab_socket import ENVIRON_KEY, MAX_MESSAGE_BYTES, TabSocket

_MESSAGE, _ACK, _BINARY_ACK = "4", "3", "6"
"""These are the codes of Engine.IO's and Socket.IO's packets."""
_Packets = list[str | bytes]
_MAY_HOLD_BYTES = {Frame, Model, TreeArrays}


@dataclass(frozen=True)
class _Tab:
    socket: TabSocket | None
    """A program that polls, or began by polling, has none."""
    wants_base64: bool
    """Python's own client takes each binary part in a thread of its own, and can mix them up."""
    checks: tuple[Callable[[], None], ...]
    """Each may refuse a message."""
    sending: Lock = field(default_factory=Lock)

    def is_open(self) -> bool:
        return self.socket is None or self.socket.is_open()


def add_socket(app: Flask, services: Services, *, upgrades: bool) -> None:
    """Serve the socket at `/socket.io`, with one session for each connection.

    Without `upgrades`, a program that begins by polling goes on so.
    """
    socketio = SocketIO(
        app,
        async_mode="threading",
        # Handlers that ran concurrently would answer a tab's steps out of order.
        async_handlers=False,
        # A handler keeps its tab's pings unread, for as long as replaying a long game takes.
        ping_timeout=180,
        max_http_buffer_size=MAX_MESSAGE_BYTES,
        allow_upgrades=upgrades,
    )
    answers = _Answers(app, services, socketio.server)
    socketio.on_event("connect", answers.connect)
    socketio.on_event("disconnect", answers.disconnect)
    # The libraries have no public way to acknowledge an event later, or to choose the socket's
    # class. So pyproject.toml bounds their versions.
    socketio.server._handle_event = answers.answer
    socketio.server.eio._async = socketio.server.eio._async | {"websocket": TabSocket}


class _Answers:
    def __init__(self, app: Flask, services: Services, server: Any) -> None:
        self._logger, self._services, self._server = app.logger, services, server
        self._handlers = handlers_for(services)
        self._tabs: dict[str, _Tab] = {}

    def connect(self, *_: Any) -> None:
        token = self._services.token
        checks = (MessageRateLimit().check, token.watch()) if token else ()
        tab = _Tab(request.environ.get(ENVIRON_KEY), request.args.get("bytes") == "base64", checks)
        self._tabs.setdefault(self._connection(), tab)

    def disconnect(self, *_: Any) -> None:
        self._tabs.pop(connection := self._connection(), None)
        self._services.sessions.leave(connection)
        self._services.errands.cancel(connection)

    def _connection(self) -> str:
        """Flask-SocketIO adds the socket's id to the request."""
        return str(self._server.manager.eio_sid_from_sid(request.sid, "/"))  # type: ignore[attr-defined]

    def answer(self, connection: str, _namespace: Any, number: int | None, data: Any) -> None:
        if (tab := self._tabs.get(connection)) is None:
            return

        def acknowledge(work: Callable[[], Struct | None]) -> None:
            packets = self._packets_or_refusal(work, number or 0, tab)
            if packets and number is not None:
                self._send(connection, tab, packets)

        def begin() -> Struct | None:
            reply = self._handle(connection, tab, data)
            if not isinstance(reply, Errand):
                return reply
            # A tab that is slow to take its file must not hold up the next errand.
            self._services.errands.start(connection, reply).add_done_callback(
                lambda done: Thread(target=acknowledge, args=[done.result], daemon=True).start()
            )
            return None

        acknowledge(begin)

    def _handle(self, connection: str, tab: _Tab, data: Any) -> Struct | Errand[Struct]:
        for check in tab.checks:
            check()
        match data:
            case [str(event), *messages] if event in self._handlers:
                with self._services.turns.taken(tab.is_open):
                    return self._handlers[event](connection, next(iter(messages), None))
        raise GrayboxError(f"There is no such event. Send one of: {', '.join(self._handlers)}.")

    def _packets_or_refusal(
        self, work: Callable[[], Struct | None], number: int, tab: _Tab
    ) -> _Packets:
        try:
            return [] if (reply := work()) is None else self._packets(reply, number, tab)
        except (GrayboxError, OSError) as error:
            reason = str(error).encode(errors="replace").decode()
        except Exception as error:
            # A tab waits for each answer before it asks again, so even a bug must give one.
            self._logger.exception("An event failed.")
            reason = f"The server failed with {type(error).__name__}. Its log says where."
        return self._packets(Refusal(reason), number, tab)

    def _packets(self, reply: Struct, number: int, tab: _Tab) -> _Packets:
        """Encode an acknowledgement. Socket.IO's own encoder walks each number three times."""
        parts: list[bytes] = []
        text = msgspec.json.encode([reply if tab.wants_base64 else _apart(reply, parts)]).decode()
        if isinstance(reply, LoadReply | Refusal):
            text = self._services.discretion(text)
        return [f"{f'{_BINARY_ACK}{len(parts)}-' if parts else _ACK}{number}{text}", *parts]

    def _send(self, connection: str, tab: _Tab, packets: _Packets) -> None:
        if tab.socket:
            with suppress(OSError):
                tab.socket.send_together([_MESSAGE + str(packets[0]), *packets[1:]])
            return
        with tab.sending:
            for packet in packets:
                self._server.eio.send(connection, packet)


def _apart(reply: Struct, parts: list[bytes]) -> Struct:
    """Move the bytes of a reply to `parts`. Any that were missed would arrive as base64."""
    changes: dict[str, Any] = {}
    for name, value in structs.asdict(reply).items():
        if type(value) is bytes:
            changes[name] = {"_placeholder": True, "num": len(parts)}
            parts.append(value)
        elif type(value) in _MAY_HOLD_BYTES:
            changes[name] = _apart(value, parts)
    return structs.replace(reply, **changes)
