"""This module finds the game, the clip or the set of images that a tab asks for."""

from contextlib import suppress

from graybox.errors import GrayboxError
from graybox.replay.clip_source import ClipSource
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import LoadRequest
from graybox.replay.source import ReplaySource
from graybox.store.clips import find_clip
from graybox.store.entries import Entry, GoneError
from graybox.store.storage import Storage


def open_source(storage: Storage, request: LoadRequest) -> ReplaySource:
    if not request.clip:
        return live_source_for(LoadedModel(storage, _model(storage, request), request.revisions))
    if request.revisions:
        raise GrayboxError("A clip shows its tree as it was. Open it live to edit the tree.")
    clip = find_clip(storage, request.ref)
    if request.id not in (None, clip.card.model_id):
        raise GrayboxError(
            f"{clip.ref} now names a clip of another model. The Gallery lists what is saved."
        )
    return ClipSource(storage, clip)


def _model(storage: Storage, request: LoadRequest) -> Entry:
    parent = request.parent if request.revisions else None
    if (wanted := parent or request.id) is None:
        return storage.resolve_stored(request.ref)
    with suppress(GoneError):
        return storage.find_again(request.ref, wanted)
    try:
        named = storage.resolve_stored(request.ref)
    except GrayboxError:
        raise GoneError(f"{request.ref[:200]} has been removed. Choose another model.") from None
    # A damaged file has no id to be found by, and reading its card says what is wrong.
    if named.card.id == wanted:
        return named
    if parent:
        raise GoneError(
            f"This draft was made of another tree than the one that {named.ref} now names. "
            "Import that tree again to open the draft."
        )
    raise GoneError(
        f"{named.ref} has been replaced by another model. Press Load session to open the new one."
    )
