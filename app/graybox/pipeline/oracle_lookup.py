"""The stored model that a tree asks while it is fitted."""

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
    """The model that recorded a stored dataset, or is to teach it, if the settings need one."""
    card = dataset_card(dataset)
    resolve_settings(request, card.env)  # A request that is refused needs no oracle.
    if request.teacher:
        return find(storage, request.teacher)
    if card.oracle is None or not request.plays_rounds:
        return None
    if entry := storage.with_id(card.oracle, near=dataset):
        return entry
    raise GrayboxError(
        f"DAgger needs the oracle that recorded {dataset.ref}, and it is not in the storage. "
        "Put it back, or pass --rounds 0 to copy the recording alone."
    )
