"""The verb `objects`, which shows what Graybox finds on a game's screen."""

import re
from dataclasses import dataclass, field

from graybox.analysis.object_census import KindFacts, take_census
from graybox.envs.gym_ids import find_registration
from graybox.envs.resolving import resolve_env
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.exports.objects_picture import objects_png
from graybox.store.entries import Entry
from graybox.store.storage import Storage
from graybox.views.found_objects import as_object_view, doubts_about, object_view
from graybox.views.view import View

_LIKE_AN_ID = re.compile(r"ALE/.*|.*-v\d+", re.IGNORECASE)


@dataclass(frozen=True)
class FoundObjects:
    env: str
    kinds: tuple[KindFacts, ...]
    """The first kind is the player."""
    doubts: tuple[str, ...]
    """Sentences about what may be wrong or missing."""
    png: bytes = field(repr=False)

    def _repr_png_(self) -> bytes:
        """A notebook shows the picture."""
        return self.png


def find_objects(env: EnvSpec, view: View | None = None, seed: int = 0) -> FoundObjects:
    """Show the finder of a model's `view` if it has one, and else the one that the game gets."""
    if own := as_object_view(view):
        census = take_census(env, own.finder, seed)
    else:
        census = take_census(env, object_view(env).finder, seed, doubts_about(env))
    return FoundObjects(env.id or "", census.kinds, census.doubts, objects_png(census, env.title))


def stored_source(storage: Storage, source: str) -> Entry | None:
    """Return the model or dataset that a user named, or None if they named an environment."""
    if find_registration(source):
        return None
    try:
        return storage.resolve(source)
    except GrayboxError as error:
        if _LIKE_AN_ID.fullmatch(source):
            return None
        if game := find_registration(f"ALE/{source}-v5"):
            raise GrayboxError(f"{source!r} is no stored model. The game is {game.id}.") from error
        raise


def find_objects_of(source: Entry | str, seed: int) -> FoundObjects:
    if isinstance(source, str):
        return find_objects(resolve_env(source), seed=seed)
    return find_objects(source.card.env, getattr(source.card, "view", None), seed)
