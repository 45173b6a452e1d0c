"""What the removal of a model or a profile would cost, as its dialog says before it is done."""

from contextlib import suppress

from msgspec import Struct

from graybox.errors import GrayboxError
from graybox.prose import counted, listed, some
from graybox.store.checkpoints import has_checkpoint
from graybox.store.clips import clips_in
from graybox.store.dependants import dependants_of, dependants_of_profile
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.study_results import has_study
from graybox.store.versioned_json import content_id
from graybox.web.lab.job_queue import JobQueue
from graybox.web.lab.job_records import JobState

_MOST_NAMED = 6


class Removal(Struct):
    text: str
    obstacle: str
    """The reason why it would be refused now, if there is one."""
    id: str
    """It stands for all that would be removed. The removal is refused if that has changed."""

    def check(self, shown_id: str | None, what: str) -> None:
        if self.obstacle:
            raise GrayboxError(self.obstacle)
        if shown_id not in (None, self.id):
            raise GrayboxError(
                f"{what} has changed meanwhile. Look at what it holds, and ask again."
            )


def check_unused(jobs: JobQueue, entry: Entry) -> None:
    if obstacle := _obstacle(jobs.users_of([entry]), entry.ref):
        raise GrayboxError(obstacle)


def model_removal(storage: Storage, jobs: JobQueue, entry: Entry) -> Removal:
    users = jobs.users_of([entry])
    text = "Its file is deleted." + _missed_by(dependants_of(storage, entry), users)
    return Removal(text, _obstacle(users, entry.ref), entry.card.id)


def profile_removal(storage: Storage, jobs: JobQueue, profile: Profile) -> Removal:
    entries, clips = profile.entries(), clips_in(profile)
    users = list(
        {job.id: job for job in jobs.writers_in(profile) + jobs.users_of(entries)}.values()
    )
    others = [
        *[counted(len(clips), "clip", "clips")] * bool(clips),
        *["a study's report"] * has_study(profile),
        *["unfinished training"] * has_checkpoint(profile.folder),
    ]
    text = f"All its files are deleted. Models and datasets: {len(entries)}"
    text += f" ({some([entry.name for entry in entries], _MOST_NAMED)})." if entries else "."
    text += f" It also holds {listed(others)}." if others else ""
    files = [*map(_identity, entries), *(clip.ref for clip in clips), *others]
    return Removal(
        text + _missed_by(dependants_of_profile(storage, profile), users),
        _obstacle(users, f"the profile {profile.name}"),
        content_id([repr(files).encode()]),
    )


def _identity(entry: Entry) -> str:
    with suppress(GrayboxError, OSError):
        return entry.card.id
    return entry.path.name


def _missed_by(dependants: list[str], users: list[JobState]) -> str:
    names = [f"the unfinished job “{job.title}”" for job in users if job.is_over] + dependants
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more"]
    return f" It is needed by {listed(names)}." if names else ""


def _obstacle(users: list[JobState], what: str) -> str:
    busy = next((job for job in users if not job.is_over), None)
    return f"The job “{busy.title}” uses {what}. Wait for it, or cancel it." if busy else ""
