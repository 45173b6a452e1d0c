"""The socket's events. The acknowledgement is the answer, so nothing queues for a slow tab."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import msgspec
from flask import session as connection
from flask_socketio import SocketIO

from graybox.errors import GrayboxError
from graybox.pipeline.registry import summarise
from graybox.settings.verbs import MAX_SEED
from graybox.store.models import load_model
from graybox.store.storage import Storage
from graybox.web.image_session import ImageSession
from graybox.web.messages import MAX_STEP, Drawing, Frame, Instant, Load, Loaded, Refusal
from graybox.web.session import Session

Request = TypeVar("Request", bound=Instant | Drawing)


def add_events(socket: SocketIO, storage: Storage) -> None:
    def event(handler: Callable[[Any], msgspec.Struct]) -> None:
        @wraps(handler)
        def answer(message: Any = None, *_: Any) -> Any:
            try:
                reply = handler(message)
            except (GrayboxError, OSError) as error:
                reply = Refusal(str(error))
            return msgspec.to_builtins(reply, builtin_types=[bytes])

        socket.on_event(handler.__name__, answer)

    @event
    def load(message: Any) -> Loaded:
        # A load that fails leaves the tab's game as it was.
        session = connection["game"] = _opened(storage, _parsed(message, Load))
        return Loaded(session.model, session.frame())

    @event
    def step(_: Any) -> Frame:
        session = _session()
        session.advance()
        return session.frame()

    @event
    def reset(message: Any) -> Frame:
        session = _session()
        session.reset(_parsed(message, Instant))
        return session.frame()

    @event
    def draw(message: Any) -> Frame:
        session = _session()
        if not isinstance(session, ImageSession):
            raise GrayboxError(
                "This model plays a game. Load one that reads images to draw for it."
            )
        session.draw(_parsed(message, Drawing))
        return session.frame()


def _opened(storage: Storage, request: Load) -> Session | ImageSession:
    entry = storage.registered(request.ref)
    policy, summary = load_model(entry), summarise(storage, entry)
    if policy.env.images:
        return ImageSession(storage, policy, summary, request)
    return Session(policy, summary, request)


def _session() -> Session | ImageSession:
    """Flask-SocketIO keeps one store for each connection, and frees it with the connection."""
    session: Session | ImageSession | None = connection.get("game")
    if session is None:
        raise GrayboxError("No model is loaded. Choose one, and press Load session.")
    return session


def _parsed(message: Any, kind: type[Request]) -> Request:
    try:
        return msgspec.convert(message or {}, kind, strict=False)
    except msgspec.ValidationError as error:
        raise GrayboxError(
            f"That request cannot be read: {error}. A seed is a whole number from 0 to "
            f"{MAX_SEED:,}, and a step one from 0 to {MAX_STEP:,}."
        ) from None
