"""What a session can put into the storage: names, bookmarks and clips."""

from collections.abc import Iterator

from graybox.errors import GrayboxError
from graybox.play.moment import Moment
from graybox.settings.verbs import MAX_CLIP_STEPS
from graybox.store.clips import save_clip
from graybox.store.marks import Bookmark, plain_text
from graybox.store.profiles import GALLERY
from graybox.trees.meddling import Turn
from graybox.trees.tree import Tree
from graybox.web.messages import Keep, Naming
from graybox.web.session import Session
from graybox.web.subject import SOME_IMAGES

_STEPS_BEFORE = MAX_CLIP_STEPS - 1_000


def name_node(session: Session, naming: Naming) -> None:
    _check_stored(session)
    tree = session.subject.policy
    nodes = tree.shape.nodes if isinstance(tree, Tree) else 0
    if naming.node >= nodes:
        raise GrayboxError(f"This model has {nodes} nodes. Name one below {nodes}.")
    session.subject.book.name(naming.node, plain_text(naming.text))


def add_bookmark(session: Session, keep: Keep) -> None:
    _check_stored(session)
    session.subject.book.add(bookmark_of(session, keep))


def keep_clip(session: Session, keep: Keep) -> str:
    """Beside a model of the user's, or else in the current profile."""
    if session.model.recording:
        raise GrayboxError("This is saved already. Open it live to save another part of it.")
    subject, moments = session.subject, [session.moment]
    if keep.episode:
        moments = [moment for moment, _ in game_around(session)]
    home = subject.entry.profile
    profile = subject.storage.profile(None if home == GALLERY else home)
    saved = bookmark_of(session, keep)
    return save_clip(profile, subject.entry, saved, subject.summary.game, moments).ref


def game_around(session: Session) -> Iterator[tuple[Moment, Turn]]:
    """The whole episode, or as much of it as a clip holds, with the present step in it."""
    subject, meddler, step = session.subject, session.meddler, session.moment.step
    if shown := session.model.recording:
        steps = range(shown.first, shown.last + 1)
        moments = (session.source.moment(session.seed, each, meddler) for each in steps)
        return ((moment, meddler.decide(moment)) for moment in moments)
    if subject.policy.env.images:
        return subject.stretch(0, meddler, step, SOME_IMAGES)
    return subject.stretch(session.seed, meddler, max(0, step - _STEPS_BEFORE), MAX_CLIP_STEPS)


def bookmark_of(session: Session, keep: Keep) -> Bookmark:
    step, game = session.moment.step, session.subject.summary.game
    title = plain_text(keep.title) or f"{game[:40]}, seed {session.seed}, step {step}"
    return Bookmark(title, session.seed, step, session.meddler.script.edits, keep.node)


def _check_stored(session: Session) -> None:
    if not session.subject.entry.path.exists():
        raise GrayboxError("This model has been removed, so nothing can be noted beside it.")
