"""These functions store a session's names of nodes, bookmarks and clips."""

from graybox.errors import GrayboxError
from graybox.replay.messages import NameRequest, SaveRequest
from graybox.replay.session import Session
from graybox.store.clips import save_clip
from graybox.store.node_names_and_bookmarks import Bookmark, plain_text
from graybox.trees.tree import Tree


def name_node(session: Session, request: NameRequest) -> None:
    _check_stored(session)
    tree = session.loaded.policy
    nodes = tree.shape.nodes if isinstance(tree, Tree) else 0
    if request.node >= nodes:
        raise GrayboxError(f"This model has {nodes} nodes. Name one below {nodes}.")
    session.loaded.marks_file.name(request.node, plain_text(request.text))


def add_bookmark(session: Session, request: SaveRequest) -> None:
    _check_stored(session)
    session.loaded.marks_file.add(bookmark_of(session, request))


def save_session_clip(session: Session, request: SaveRequest) -> str:
    """Save a clip, and return its reference."""
    session.source.check_savable()
    _check_saved(session)
    loaded, moments = session.loaded, [session.moment]
    if request.episode:
        moments = [moment for moment, _ in session.steps_around()]
    saved = bookmark_of(session, request)
    return save_clip(loaded.home_profile, loaded.entry, saved, loaded.summary.game, moments).ref


def bookmark_of(session: Session, request: SaveRequest) -> Bookmark:
    step, game = session.moment.step, session.loaded.summary.game
    title = plain_text(request.title) or f"{game[:40]}, seed {session.seed}, step {step}"
    return Bookmark(title, session.seed, step, session.edited_policy.schedule.edits, request.node)


def remove_bookmark(session: Session, bookmark: Bookmark) -> None:
    _check_saved(session)
    session.loaded.marks_file.remove(bookmark)


def _check_saved(session: Session) -> None:
    if session.loaded.is_changed:
        raise GrayboxError(
            "Names, bookmarks and clips belong to a stored tree, and this is a draft. "
            "Save it first, or copy a link, which holds the draft."
        )


def _check_stored(session: Session) -> None:
    _check_saved(session)
    if not session.loaded.entry.path.exists():
        raise GrayboxError("This model has been removed, so nothing can be noted beside it.")
