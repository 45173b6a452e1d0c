"""What a session can put into the storage: names, bookmarks and clips."""

from collections.abc import Iterator

from graybox.errors import GrayboxError
from graybox.play.moment import Moment
from graybox.replay.loaded_model import SOME_IMAGES
from graybox.replay.messages import NameRequest, SaveRequest
from graybox.replay.session import Session
from graybox.settings.verbs import MAX_CLIP_STEPS
from graybox.store.clips import save_clip
from graybox.store.node_names_and_bookmarks import Bookmark, plain_text
from graybox.store.profiles import GALLERY
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Tree

_STEPS_BEFORE = MAX_CLIP_STEPS - 1_000


def name_node(session: Session, naming: NameRequest) -> None:
    _check_stored(session)
    tree = session.loaded.policy
    nodes = tree.shape.nodes if isinstance(tree, Tree) else 0
    if naming.node >= nodes:
        raise GrayboxError(f"This model has {nodes} nodes. Name one below {nodes}.")
    session.loaded.book.name(naming.node, plain_text(naming.text))


def add_bookmark(session: Session, keep: SaveRequest) -> None:
    _check_stored(session)
    session.loaded.book.add(bookmark_of(session, keep))


def keep_clip(session: Session, keep: SaveRequest) -> str:
    """Beside a model of the user's, or else in the current profile."""
    if session.model.recording:
        raise GrayboxError("This is saved already. Open it live to save another part of it.")
    loaded, moments = session.loaded, [session.moment]
    if keep.episode:
        moments = [moment for moment, _ in game_around(session)]
    home = loaded.entry.profile
    profile = loaded.storage.profile(None if home == GALLERY else home)
    saved = bookmark_of(session, keep)
    return save_clip(profile, loaded.entry, saved, loaded.summary.game, moments).ref


def game_around(session: Session) -> Iterator[tuple[Moment, StepDecision]]:
    """The whole episode, or as much of it as a clip holds, with the present step in it."""
    loaded, edited_policy, step = session.loaded, session.edited_policy, session.moment.step
    if shown := session.model.recording:
        steps = range(shown.first, shown.last + 1)
        moments = (session.source.moment(session.seed, each, edited_policy) for each in steps)
        return ((moment, edited_policy.decide(moment)) for moment in moments)
    if loaded.policy.env.images:
        return loaded.stretch(0, edited_policy, step, SOME_IMAGES)
    return loaded.stretch(session.seed, edited_policy, max(0, step - _STEPS_BEFORE), MAX_CLIP_STEPS)


def bookmark_of(session: Session, keep: SaveRequest) -> Bookmark:
    step, game = session.moment.step, session.loaded.summary.game
    title = plain_text(keep.title) or f"{game[:40]}, seed {session.seed}, step {step}"
    return Bookmark(title, session.seed, step, session.edited_policy.schedule.edits, keep.node)


def _check_stored(session: Session) -> None:
    if not session.loaded.entry.path.exists():
        raise GrayboxError("This model has been removed, so nothing can be noted beside it.")
