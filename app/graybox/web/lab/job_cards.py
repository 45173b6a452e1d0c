"""A job's card names its models as they are called now, and says which of them are gone."""

import re

from msgspec import structs

from graybox.prose import listed
from graybox.store.catalogue import Inventory
from graybox.store.entries import GoneError
from graybox.store.names import AT
from graybox.store.storage import Storage
from graybox.store.study_results import study_profiles
from graybox.web.lab.held_models import HeldModel
from graybox.web.lab.job_records import JobRecord, JobState


def job_cards(storage: Storage, inventory: Inventory, records: list[JobRecord]) -> list[JobState]:
    studies = {profile.name for profile in study_profiles(storage)}
    return [_card(record, inventory, studies) for record in records]


def _card(record: JobRecord, inventory: Inventory, studies: set[str]) -> JobState:
    job = record.job
    used = {held.ref: _present_ref(held, inventory) for held in record.uses.values()}
    made = {held.ref: _present_ref(held, inventory) for held in record.made}
    sentences = [f"Saved {listed([now or old for old, now in made.items()])}."] if made else []
    gone = [old for old, now in (*made.items(), *used.items()) if now is None]
    # A job that failed for want of its model has said so itself.
    if gone := [ref for ref in gone if str(GoneError.of(ref)) not in job.message]:
        sentences.append(
            f"{listed(gone)} {'have' if gone[1:] else 'has'} been removed or replaced since."
        )
    if job.study and job.study not in studies:
        sentences.append("Its report has been deleted since.")
    return structs.replace(
        job,
        title=_with_names(job.title, used),
        ref=(used | made).get(job.ref or ""),
        study=job.study if job.study in studies else None,
        files=" ".join(sentences),
    )


def _present_ref(held: HeldModel, inventory: Inventory) -> str | None:
    """An equal model in another profile is not this one under a new name."""
    file, at, point = held.ref.partition(AT)
    home = file.partition("/")[0]
    named = inventory.entries.get(file)
    for entry in (*filter(None, [named]), *inventory.entries.values()):
        ids = (own.id for own in entry.front) if point else (entry.card.id,)
        if entry.profile == home and held.id in ids:
            return entry.ref + at + point
    return None


def _with_names(title: str, present: dict[str, str | None]) -> str:
    # One name may begin with another, so the longest is tried first.
    refs = "|".join(map(re.escape, sorted(present, key=len, reverse=True)))
    return re.sub(refs, lambda old: present[old[0]] or old[0], title) if refs else title
