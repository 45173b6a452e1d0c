"""The services are what the routes and the socket of one server process share."""

from dataclasses import dataclass

from graybox.settings.verbs import ServerSettings
from graybox.store.storage import Storage
from graybox.web.discretion import Discretion, without_folders
from graybox.web.errands import Errands
from graybox.web.room_token import RoomToken
from graybox.web.session_limit import SessionLimit
from graybox.web.session_pool import SessionPool
from graybox.web.turns import Turns


@dataclass(frozen=True)
class Services:
    storage: Storage
    settings: ServerSettings
    token: RoomToken | None
    """A server has a token if other people may reach it."""
    discretion: Discretion
    sessions: SessionPool
    turns: Turns
    errands: Errands


def services_for(
    storage: Storage,
    settings: ServerSettings = ServerSettings(),  # noqa: B008
    token: RoomToken | None = None,
    limit: SessionLimit | None = None,
    *,
    has_workers: bool = False,
) -> Services:
    """The processes of one server share a `limit`."""
    sessions, turns = SessionPool(storage, limit or SessionLimit(settings.max_sessions)), Turns()
    errands = Errands(turns, has_workers=has_workers)
    discretion = without_folders(storage) if token else str
    return Services(storage, settings, token, discretion, sessions, turns, errands)
