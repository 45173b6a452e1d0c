"""The socket's events. The acknowledgement is the answer, so nothing queues for a slow tab."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import msgspec
from flask import request
from flask import session as connection
from flask_socketio import SocketIO

from graybox.errors import GrayboxError
from graybox.settings.verbs import MAX_SEED, MAX_STEP
from graybox.store.clips import find_clip
from graybox.store.marks import Bookmark
from graybox.store.storage import Storage
from graybox.web import keeping
from graybox.web.exports.download import download_of
from graybox.web.messages import (
    ClipRef,
    Download,
    Drawing,
    Export,
    Frame,
    Instant,
    Keep,
    Load,
    Loaded,
    Marked,
    Naming,
    Outline,
    Refusal,
    Survey,
    Watch,
)
from graybox.web.session import Session

Request = TypeVar("Request", bound=msgspec.Struct)
Handler = Callable[[Any], msgspec.Struct]


def add_events(socket: SocketIO, storage: Storage) -> None:
    def load(message: Any) -> Loaded:
        # A load that fails leaves the tab's game as it was.
        session = connection["game"] = Session(storage, _parsed(message, Load))
        return Loaded(session.model, session.frame())

    def discard(message: Any) -> ClipRef:
        clip = find_clip(storage, _parsed(message, ClipRef).ref)
        clip.path.unlink()
        return ClipRef(clip.ref)

    handlers: list[Handler] = [load, step, reset, draw, watch, outline]
    handlers += [name, bookmark, unmark, save, discard, export]
    for handler in handlers:
        socket.on_event(handler.__name__, _answering(handler))

    def unknown(*_: Any) -> Any:
        known = ", ".join(handler.__name__ for handler in handlers)
        return {"error": f"There is no such event. Send one of: {known}."}

    socket.on_event("*", unknown)


def step(_: Any) -> Frame:
    _session().advance()
    return _session().frame()


def reset(message: Any) -> Frame:
    _session().reset(_parsed(message, Instant))
    return _session().frame()


def draw(message: Any) -> Frame:
    _session().draw(_parsed(message, Drawing))
    return _session().frame()


def watch(message: Any) -> Frame:
    _session().watch(_parsed(message, Watch))
    return _session().frame()


def outline(message: Any) -> Outline:
    return _session().survey(_parsed(message, Survey))


def name(message: Any) -> Marked:
    keeping.name_node(_session(), _parsed(message, Naming))
    return _marked()


def bookmark(message: Any) -> Marked:
    keeping.add_bookmark(_session(), _parsed(message, Keep))
    return _marked()


def unmark(message: Any) -> Marked:
    _session().subject.book.remove(_parsed(message, Bookmark))
    return _marked()


def save(message: Any) -> ClipRef:
    return ClipRef(keeping.keep_clip(_session(), _parsed(message, Keep)))


def export(message: Any) -> Download:
    return download_of(_session(), _parsed(message, Export))


def _marked() -> Marked:
    subject = _session().subject
    subject.marks = subject.book.read()
    return Marked(subject.marks, _session().frame())


def _answering(handler: Handler) -> Callable[..., Any]:
    @wraps(handler)
    def answer(message: Any = None, *_: Any) -> Any:
        try:
            reply = handler(message)
        except (GrayboxError, OSError) as error:
            reply = Refusal(str(error))
        # Python's own client takes each binary part in a thread of its own, and can mix them up.
        as_text = request.args.get("bytes") == "base64"
        return msgspec.to_builtins(reply, builtin_types=[] if as_text else [bytes])

    return answer


def _session() -> Session:
    """Flask-SocketIO keeps one store for each connection, and frees it with the connection."""
    session: Session | None = connection.get("game")
    if session is None:
        raise GrayboxError("No model is loaded. Choose one, and press Load session.")
    return session


def _parsed(message: Any, kind: type[Request]) -> Request:
    try:
        return msgspec.convert(message or {}, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        remedy = "Check the link or the message."
        if "`$.seed`" in str(error) or "`$.step`" in str(error):
            remedy = (
                f"A seed is a whole number from 0 to {MAX_SEED:,}, "
                f"and a step one from 0 to {MAX_STEP:,}."
            )
        raise GrayboxError(f"That request cannot be read: {str(error)[:200]}. {remedy}") from None
