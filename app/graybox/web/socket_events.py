"""What each event of the socket does."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from graybox.errors import GrayboxError
from graybox.exports.session_download import download_of
from graybox.replay import saving_marks
from graybox.replay.messages import (
    ClipRef,
    Download,
    Drawing,
    ExportRequest,
    Frame,
    LoadReply,
    LoadRequest,
    MarksReply,
    NameRequest,
    Outline,
    OutlineRequest,
    Position,
    Refusal,
    SaveRequest,
    WatchRequest,
)
from graybox.replay.session import Session
from graybox.settings.verbs import MAX_SEED, MAX_STEP
from graybox.store.clips import find_clip
from graybox.store.node_names_and_bookmarks import Bookmark
from graybox.store.storage import Storage
from graybox.web.session_pool import SessionPool

Request = TypeVar("Request", bound=msgspec.Struct)
Handler = Callable[[str, Any], msgspec.Struct]
"""From a tab and its message to the answer."""

_CHANGES = ("name", "bookmark", "unmark", "save", "discard")


def handlers_for(storage: Storage, sessions: SessionPool, *, read_only: bool) -> dict[str, Handler]:
    def load(tab: str, message: Any) -> LoadReply:
        session = sessions.load(tab, _parsed(message, LoadRequest))
        return LoadReply(session.model, session.frame())

    def discard(_: str, message: Any) -> ClipRef:
        clip = find_clip(storage, _parsed(message, ClipRef).ref)
        clip.path.unlink()
        return ClipRef(clip.ref)

    def in_session(handler: Callable[[Session, Any], msgspec.Struct]) -> Handler:
        return lambda tab, message: handler(sessions.session(tab), message)

    handlers: dict[str, Handler] = {"load": load, "discard": discard}
    for handler in (step, reset, draw, watch, outline, name, bookmark, unmark, save, export):
        handlers[handler.__name__] = in_session(handler)
    return handlers | dict.fromkeys(_CHANGES if read_only else (), _refuse_change)


def _refuse_change(*_: Any) -> Refusal:
    return Refusal("This server is read-only. A link or a download keeps the moment instead.")


def step(session: Session, _: Any) -> Frame:
    session.advance()
    return session.frame()


def reset(session: Session, message: Any) -> Frame:
    session.reset(_parsed(message, Position))
    return session.frame()


def draw(session: Session, message: Any) -> Frame:
    session.draw(_parsed(message, Drawing))
    return session.frame()


def watch(session: Session, message: Any) -> Frame:
    session.watch(_parsed(message, WatchRequest))
    return session.frame()


def outline(session: Session, message: Any) -> Outline:
    return session.outline(_parsed(message, OutlineRequest))


def name(session: Session, message: Any) -> MarksReply:
    saving_marks.name_node(session, _parsed(message, NameRequest))
    return _marked(session)


def bookmark(session: Session, message: Any) -> MarksReply:
    saving_marks.add_bookmark(session, _parsed(message, SaveRequest))
    return _marked(session)


def unmark(session: Session, message: Any) -> MarksReply:
    session.loaded.book.remove(_parsed(message, Bookmark))
    return _marked(session)


def save(session: Session, message: Any) -> ClipRef:
    return ClipRef(saving_marks.keep_clip(session, _parsed(message, SaveRequest)))


def export(session: Session, message: Any) -> Download:
    return download_of(session, _parsed(message, ExportRequest))


def _marked(session: Session) -> MarksReply:
    loaded = session.loaded
    loaded.marks = loaded.book.read()
    return MarksReply(loaded.marks, session.frame())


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
