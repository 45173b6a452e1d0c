"""What a session can put into the storage: names, bookmarks and clips."""

from graybox.errors import GrayboxError
from graybox.replay.messages import NameRequest, SaveRequest
from graybox.replay.session import Session
from graybox.store.clips import save_clip
from graybox.store.node_names_and_bookmarks import Bookmark, plain_text
from graybox.store.profiles import GALLERY
from graybox.trees.tree import Tree


def name_node(session: Session, naming: NameRequest) -> None:
    _check_stored(session)
    tree = session.loaded.policy
    nodes = tree.shape.nodes if isinstance(tree, Tree) else 0
    if naming.node >= nodes:
        raise GrayboxError(f"This model has {nodes} nodes. Name one below {nodes}.")
    session.loaded.marks_file.name(naming.node, plain_text(naming.text))


def add_bookmark(session: Session, keep: SaveRequest) -> None:
    _check_stored(session)
    session.loaded.marks_file.add(bookmark_of(session, keep))


def keep_clip(session: Session, keep: SaveRequest) -> str:
    """Beside a model of the user's, or else in the current profile."""
    session.source.check_savable()
    loaded, moments = session.loaded, [session.moment]
    if keep.episode:
        moments = [moment for moment, _ in session.steps_around()]
    home = loaded.entry.profile
    profile = loaded.storage.profile(None if home == GALLERY else home)
    saved = bookmark_of(session, keep)
    return save_clip(profile, loaded.entry, saved, loaded.summary.game, moments).ref


def bookmark_of(session: Session, keep: SaveRequest) -> Bookmark:
    step, game = session.moment.step, session.loaded.summary.game
    title = plain_text(keep.title) or f"{game[:40]}, seed {session.seed}, step {step}"
    return Bookmark(title, session.seed, step, session.edited_policy.schedule.edits, keep.node)


def _check_stored(session: Session) -> None:
    if not session.loaded.entry.path.exists():
        raise GrayboxError("This model has been removed, so nothing can be noted beside it.")
