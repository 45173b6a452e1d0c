"""What else in the storage relies on a model or a dataset, and would miss it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from graybox.errors import GrayboxError
from graybox.store.cards import Card, DatasetCard, TreeCard, kind_of
from graybox.store.clips import clips_in
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.study_results import read_study, study_profiles


def dependants_of(storage: Storage, entry: Entry) -> list[str]:
    """Name what relies on the entry, in phrases such as "the tree default/car"."""
    return _dependants(storage, [entry], None)


def dependants_of_profile(storage: Storage, profile: Profile) -> list[str]:
    """Name what relies on the profile's files, and lies outside it."""
    return _dependants(storage, profile.entries(), profile)


def _dependants(storage: Storage, leaving: Sequence[Entry], deleted: Profile | None) -> list[str]:
    paths = {entry.path.resolve() for entry in leaving}
    profiles = [profile for profile in storage.profiles() if profile != deleted]
    staying = _readable([e for p in profiles for e in p.entries() if e.path.resolve() not in paths])
    # Links go by content, so a copy that stays serves them as well.
    lost = _ids_in(_readable(leaving)) - _ids_in(staying)
    # The files come last, because a study has hundreds and a long list is cut short.
    found = []
    for profile in (profile for profile in study_profiles(storage) if profile != deleted):
        with suppress(GrayboxError, OSError):
            if any(model.id in lost for model in read_study(profile).models):
                found.append(f"the report {profile.name}")
    for clip in (clip for profile in profiles for clip in clips_in(profile)):
        with suppress(GrayboxError, OSError):
            if clip.card.model_id in lost:
                found.append(f"the clip {clip.ref}")
    linked = (entry for entry in staying if lost.intersection(_links_of(entry.card)))
    return found + [f"the {kind_of(entry.card)} {entry.ref}" for entry in linked]


def _readable(entries: Sequence[Entry]) -> list[Entry]:
    """A damaged file must not keep another from being removed."""
    readable = []
    for entry in entries:
        with suppress(GrayboxError, OSError):
            _ = entry.card
            readable.append(entry)
    return readable


def _ids_in(entries: Sequence[Entry]) -> set[str]:
    on_curves = {point.id for entry in entries for point in entry.front if point.id}
    return on_curves | {entry.card.id for entry in entries}


def _links_of(card: Card) -> Iterator[object]:
    """Yield the ids of the files that this one was made from, or is used with."""
    if images := card.env_record.images:
        yield images.dataset
    if isinstance(card, DatasetCard):
        yield card.oracle
    if isinstance(card, TreeCard):
        lineage = card.lineage
        yield from (lineage.oracle, lineage.dataset, lineage.parent)
        if lineage.search and lineage.search.faithful:
            yield lineage.search.faithful.id
