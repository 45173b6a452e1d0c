"""These functions store a session's names of nodes, bookmarks and clips."""

from msgspec import structs

from graybox.errors import GrayboxError
from graybox.replay.messages import NameRequest, SaveRequest
from graybox.replay.session import Session
from graybox.store.clips import save_clip
from graybox.store.node_names_and_bookmarks import Bookmark, plain_text
from graybox.trees.tree import Tree


def name_node(session: Session, request: NameRequest) -> None:
    _check_saved(session)
    tree = session.loaded.policy
    nodes = tree.shape.nodes if isinstance(tree, Tree) else 0
    if request.node >= nodes:
        raise GrayboxError(f"This model has {nodes} nodes. Name one below {nodes}.")
    session.loaded.marks_file.name(request.node, plain_text(request.text))


def add_bookmark(session: Session, request: SaveRequest) -> None:
    """A moment that is bookmarked already gets another bookmark only with a title of its own."""
    _check_saved(session)
    check_replayable(session)
    bookmark, marks_file = bookmark_of(session, request), session.loaded.marks_file
    others = (structs.replace(own, title=bookmark.title) for own in marks_file.read().bookmarks)
    if plain_text(request.title) or bookmark not in others:
        marks_file.add(bookmark)


def save_session_clip(session: Session, request: SaveRequest) -> str:
    """Save a clip, and return its reference."""
    session.source.check_savable()
    check_not_blank(session)
    _check_saved(session)
    loaded, moments = session.loaded, [session.moment]
    names = loaded.marks_file.read().names
    if request.episode:
        check_replayable(session)
        moments = [moment for moment, _ in session.steps_around()]
    saved, game = bookmark_of(session, request), loaded.summary.game
    return save_clip(loaded.home_profile, loaded.entry, saved, game, moments, names).ref


def bookmark_of(session: Session, request: SaveRequest) -> Bookmark:
    step, game = session.moment.step, session.loaded.summary.game
    title = plain_text(request.title) or f"{game[:40]}, seed {session.seed}, step {step}"
    edits = session.edited_policy.schedule.edits
    return Bookmark(title, session.seed, step, edits, request.node).showing(request.overlay)


def remove_bookmark(session: Session, bookmark: Bookmark) -> None:
    _check_saved(session)
    session.loaded.marks_file.remove(bookmark)


def check_not_blank(session: Session) -> None:
    if session.moment.blank:
        raise GrayboxError("There is nothing to keep yet. Draw on the pad, or press Clear.")


def check_replayable(session: Session) -> None:
    """Refuse to keep a drawing by its step, which would bring back a test image instead."""
    if session.model.images and session.moment.label is None:
        raise GrayboxError(
            "That would keep a test image, and not your drawing. "
            "Save this frame, or download it as a figure."
        )


def _check_saved(session: Session) -> None:
    if session.loaded.is_changed:
        raise GrayboxError(
            "Names, bookmarks and clips belong to a stored tree, and this is a draft. "
            "Save it first, or copy a link, which holds the draft."
        )
