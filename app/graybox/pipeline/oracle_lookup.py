"""The stored model that a tree asks while it is fitted."""

from collections.abc import Callable

from graybox.errors import GrayboxError
from graybox.pipeline.dataset_samples import dataset_card
from graybox.pipeline.defaults import plays_rounds
from graybox.settings.verbs import DistillSettings
from graybox.store.entries import Entry
from graybox.store.storage import Storage


def oracle_entry(
    storage: Storage,
    dataset: Entry,
    settings: DistillSettings,
    find: Callable[[Storage, str], Entry] = Storage.resolve,
) -> Entry | None:
    """The model that recorded a stored dataset, or is to teach it, if the settings need one."""
    card = dataset_card(dataset)
    if settings.teacher and card.env.images:
        return find(storage, settings.teacher)
    if card.oracle is None or not plays_rounds(settings):
        return None
    if entry := storage.with_id(card.oracle, near=dataset):
        return entry
    raise GrayboxError(
        f"DAgger needs the oracle that recorded {dataset.ref}, and it is not in the storage. "
        "Put it back, or pass --rounds 0 to copy the recording alone."
    )
