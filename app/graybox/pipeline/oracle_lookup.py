"""Finding the stored oracle or teacher that labels a tree's samples while it is fitted."""

from collections.abc import Callable

from graybox.errors import GrayboxError
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.resolve_settings import resolve_settings
from graybox.pipeline.dataset_samples import dataset_card
from graybox.store.entries import Entry
from graybox.store.storage import Storage


def oracle_entry(
    storage: Storage,
    dataset: Entry,
    request: FitRequest,
    find: Callable[[Storage, str], Entry] = Storage.resolve,
) -> Entry | None:
    """Return the teacher that the request names, or the oracle that recorded the dataset.

    Without a teacher, return None if the dataset has no oracle or the request plays no DAgger
    rounds.
    """
    card = dataset_card(dataset)
    resolve_settings(request, card.env)  # Refuse a bad request before looking for its oracle.
    if request.teacher:
        return find(storage, request.teacher)
    if card.oracle is None or not request.plays_rounds:
        return None
    if entry := storage.find_by_id(card.oracle, near=dataset):
        return entry
    raise GrayboxError(
        f"DAgger needs the oracle that recorded {dataset.ref}, and it is not in the storage. "
        "Put it back, or pass --rounds 0 to copy the recording alone."
    )
