"""This module handles the socket's events.

The browser's types are generated from the signatures.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args, get_type_hints

from msgspec import Struct

from graybox.errors import GrayboxError
from graybox.exports.session_download import download_of, tree_download
from graybox.replay import saving_marks
from graybox.replay.background_readings import BackgroundReadings
from graybox.replay.draft_messages import (
    DraftTrial,
    Proposal,
    RuleRequest,
    RuleVerdict,
    RuleVerdicts,
    SavedTree,
    SplitRequest,
    StoreRequest,
)
from graybox.replay.draft_trials import DraftTrials
from graybox.replay.drafts import editable
from graybox.replay.messages import (
    ClipRef,
    Download,
    Drawing,
    ExportRequest,
    Frame,
    HeldFeatures,
    LoadReply,
    LoadRequest,
    MarksReply,
    NameRequest,
    Outline,
    OutlineRequest,
    PlaceRequest,
    ReadingWords,
    Refusal,
    SaveRequest,
    SeekRequest,
    TreeExportRequest,
    WatchRequest,
)
from graybox.replay.moving_objects import held_for
from graybox.replay.saving_drafts import save_draft
from graybox.replay.session import Session
from graybox.replay.split_proposals import propose_split
from graybox.store.clips import find_clip
from graybox.store.node_names_and_bookmarks import Bookmark
from graybox.store.storage import Storage
from graybox.web.errands import Errand
from graybox.web.parsed_requests import parsed
from graybox.web.rule_checks import counterexample_frame, verdict_on, verdicts_on_own_rules
from graybox.web.services import Services
from graybox.web.session_pool import SessionPool

Handler = Callable[[str, Any], Struct | Errand[Struct]]
"""A handler takes a tab's id and its message, and returns the answer or an errand for it."""

_WRITING_EVENTS = ("name", "bookmark", "unmark", "save", "discard", "store")


@dataclass(frozen=True)
class _Events:
    """Each public method handles the event of the same name."""

    _storage: Storage
    _sessions: SessionPool
    _readings: BackgroundReadings
    _trials: DraftTrials

    def load(self, tab: str, request: LoadRequest) -> LoadReply:
        session = self._sessions.load(tab, request)
        return LoadReply(session.model, self._sessions.frame(session))

    def step(self, tab: str) -> Frame:
        (session := self._sessions.session(tab)).advance()
        return self._sessions.frame(session)

    def reset(self, tab: str, request: SeekRequest) -> Frame:
        (session := self._sessions.session(tab)).reset(request)
        return self._sessions.frame(session)

    def draw(self, tab: str, request: Drawing) -> Frame:
        (session := self._sessions.session(tab)).draw(request)
        return self._sessions.frame(session)

    def watch(self, tab: str, request: WatchRequest) -> Frame:
        (session := self._sessions.session(tab)).watch(request)
        return self._sessions.frame(session)

    def place(self, tab: str, request: PlaceRequest) -> HeldFeatures:
        session = self._sessions.session(tab)
        return held_for(request, session.moment, session.edited_policy.decide(session.moment))

    def outline(self, tab: str, request: OutlineRequest) -> Errand[Outline]:
        return Errand("timeline", partial(self._detached(tab).outline, request))

    def captions(self, tab: str) -> ReadingWords:
        return self._sessions.session(tab).read_maps(self._readings)

    def name(self, tab: str, request: NameRequest) -> MarksReply:
        saving_marks.name_node(session := self._sessions.session(tab), request)
        return _with_fresh_marks(session)

    def bookmark(self, tab: str, request: SaveRequest) -> MarksReply:
        saving_marks.add_bookmark(session := self._sessions.session(tab), request)
        return _with_fresh_marks(session)

    def unmark(self, tab: str, request: Bookmark) -> MarksReply:
        saving_marks.remove_bookmark(session := self._sessions.session(tab), request)
        return _with_fresh_marks(session)

    def save(self, tab: str, request: SaveRequest) -> Errand[ClipRef]:
        return Errand("file", partial(_saved_clip, self._detached(tab), request), outlives_tab=True)

    def discard(self, tab: str, request: ClipRef) -> ClipRef:
        clip = find_clip(self._storage, request.ref)
        clip.path.unlink()
        return ClipRef(clip.ref)

    def export(self, tab: str, request: ExportRequest) -> Errand[Download]:
        return Errand("file", partial(download_of, self._detached(tab), request))

    def download(self, tab: str, request: TreeExportRequest) -> Errand[Download]:
        loaded = self._sessions.session(tab).loaded
        return Errand("file", partial(tree_download, loaded, request.format))

    def check(self, tab: str, request: RuleRequest) -> Errand[RuleVerdict]:
        return Errand("proof", partial(verdict_on, self._detached(tab), request.rule, plays=True))

    def prove(self, tab: str) -> Errand[RuleVerdicts]:
        return Errand("proof", partial(verdicts_on_own_rules, self._detached(tab)))

    def suppose(self, tab: str, request: RuleRequest) -> Errand[Frame]:
        return Errand("proof", partial(counterexample_frame, self._detached(tab), request.rule))

    def propose(self, tab: str, request: SplitRequest) -> Errand[Proposal]:
        session = self._sessions.session(tab)
        can_play = not session.source.stand_in_reason
        job = partial(propose_split, session.loaded, request.node, can_play=can_play)
        return Errand("proof", job)

    def trial(self, tab: str) -> DraftTrial:
        session = self._sessions.session(tab)
        if reason := session.source.stand_in_reason:
            raise GrayboxError(f"There is no game in which to score the draft. {reason}")
        loaded = session.loaded
        return self._trials.ask(tab, editable(loaded.stored_policy), editable(loaded.policy))

    def store(self, tab: str, request: StoreRequest) -> SavedTree:
        return SavedTree(save_draft(self._sessions.session(tab).loaded, request.name.strip()).ref)

    def _detached(self, tab: str) -> Session:
        return self._sessions.session(tab).detached()


_SIGNATURES = {
    name: get_type_hints(method) for name, method in vars(_Events).items() if name[0] != "_"
}
EVENTS: dict[str, tuple[type[Struct] | None, type[Struct]]] = {
    name: (types.get("request"), (*get_args(types["return"]), types["return"])[0])
    for name, types in _SIGNATURES.items()
}
"""The request and the reply of each event. Any event may get a `Refusal` instead."""


def handlers_for(services: Services) -> dict[str, Handler]:
    storage, read_only = services.storage, services.settings.read_only
    readings = BackgroundReadings(storage, may_write=not read_only)
    events = _Events(storage, services.sessions, readings, DraftTrials())

    def handler(name: str) -> Handler:
        method, (kind, _) = getattr(events, name), EVENTS[name]
        if kind is None:
            return lambda tab, message: method(tab)
        return lambda tab, message: method(tab, parsed(message, kind))

    handlers = {name: handler(name) for name in EVENTS}
    return handlers | dict.fromkeys(_WRITING_EVENTS if read_only else (), _refuse_change)


def _refuse_change(*_: Any) -> Refusal:
    return Refusal("This server is read-only. A link or a download keeps the moment instead.")


def _saved_clip(session: Session, request: SaveRequest) -> ClipRef:
    return ClipRef(saving_marks.save_session_clip(session, request))


def _with_fresh_marks(session: Session) -> MarksReply:
    loaded = session.loaded
    loaded.marks = loaded.marks_file.read()
    return MarksReply(loaded.marks, session.frame())
