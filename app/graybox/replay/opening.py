"""This module finds the game, the clip or the set of images that a tab asks for."""

from graybox.errors import GrayboxError
from graybox.replay.clip_source import ClipSource
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import LoadRequest
from graybox.replay.source import ReplaySource
from graybox.store.clips import find_clip
from graybox.store.storage import Storage


def open_source(storage: Storage, request: LoadRequest) -> ReplaySource:
    if request.clip and request.revisions:
        raise GrayboxError("A clip shows its tree as it was. Open it live to edit the tree.")
    if request.clip:
        return ClipSource(storage, find_clip(storage, request.ref))
    entry = storage.resolve_stored(request.ref)
    if request.revisions and request.parent not in (None, entry.card.id):
        raise GrayboxError(
            f"This draft was made of another tree than the one that {entry.ref} now names. "
            "Give that tree its name back to open the draft."
        )
    return live_source_for(LoadedModel(storage, entry, request.revisions))
