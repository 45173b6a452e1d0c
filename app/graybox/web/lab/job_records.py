"""A job's record and its folder in the storage, which outlast the server that runs it."""

import os
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct, structs

from graybox.errors import GrayboxError
from graybox.progress import Curve
from graybox.store.checkpoints import CHECKPOINTS, has_checkpoint
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.versioned_json import FORMAT, read_record, write_record
from graybox.web.lab.held_models import HeldModel
from graybox.web.lab.job_forms import JobForm
from graybox.web.lab.upload_form import UploadForm

STOPPED = "The server stopped before this job was over."
_CLAIM_SECONDS = 2
"""Another request may be holding the lock for a moment, to see whether it is free."""


class JobState(Struct):
    id: str
    title: str
    state: Literal["waiting", "running", "done", "failed", "cancelled", "interrupted"] = "waiting"
    task: str = ""
    done: int = 0
    total: int = 1
    note: str = ""
    curves: dict[str, Curve] = {}
    log: str = ""
    message: str = ""
    """The message says what the job found, or why it failed. A warning has a line to itself."""
    ref: str | None = None
    kind: str | None = None
    study: str | None = None
    report: str = ""
    rule: str | None = None
    fault: str = ""
    files: str = ""
    """Sentences that say what the job saved, and which of its files are gone."""
    resume: str = ""
    """A sentence that says what resuming would do, if the job can be resumed."""

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running")


class JobRecord(Struct, kw_only=True):
    job: JobState
    form: JobForm | None = None
    upload: UploadForm | None = None
    profile: str = ""
    """The profile that the job writes to."""
    is_study: bool = False
    uses: dict[str, HeldModel] = {}
    made: list[HeldModel] = []
    created: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    format: int = FORMAT


class JobFolder:
    """The server that runs a job holds its lock. The system frees that however the server ends."""

    def __init__(self, home: Path, name: str) -> None:
        self.name, self.path = name, home / name
        self.upload, self.scratch, self.log = (self.path / own for own in ("upload", "made", "log"))
        self._record = home / f"{name}.json"
        self._lock = FileLock(home / f"{name}.lock", thread_local=False)

    def claim(self) -> None:
        try:
            self._lock.acquire(timeout=_CLAIM_SECONDS)
        except Timeout:
            raise GrayboxError(
                "Another server on this storage is running that job. Use the Lab of that server."
            ) from None

    def release(self) -> None:
        self._lock.release()

    def write(self, record: JobRecord) -> None:
        write_record(self._record, record, indent=-1)

    def read(self) -> JobRecord | None:
        """Return the record, if there is one. A job that no server runs has been interrupted."""
        record = self._read()
        if record and not record.job.is_over:
            # A lock that is held raises an OSError too, and a full disk must not hide the job.
            with suppress(OSError), self._lock.acquire(timeout=0):
                # Its server may have finished it a moment ago.
                if (record := self._read()) and not record.job.is_over:
                    record.job = self.resumable(record, "interrupted", STOPPED)
                    self.write(record)
        return record

    def resumable(
        self, record: JobRecord, state: Literal["failed", "interrupted"], why: str
    ) -> JobState:
        """Return the state of a job that has stopped short, and keeps its folder."""
        if record.is_study:
            resume = "Resume keeps the steps that it has finished, and runs the rest."
        elif self.trained(record):
            resume = "Its training is finished, so Resume only saves the oracle."
        elif has_checkpoint(self.scratch):
            resume = "Resume goes on from its last checkpoint."
        else:
            resume = "It has no checkpoint, so Resume starts it again."
        return structs.replace(record.job, state=state, message=why, resume=resume)

    def trained(self, record: JobRecord) -> Entry | None:
        """Return an oracle that is finished and not yet in its profile. Its checkpoint is gone."""
        is_training = record.form is not None and record.form.verb == "train"
        return next(iter(Profile("", self.scratch).entries()), None) if is_training else None

    def prepare(self, record: JobRecord) -> None:
        """Make the scratch folder. Of what an earlier run left there, only its training stays."""
        self.scratch.mkdir(parents=True, exist_ok=True)
        for path in () if self.trained(record) else self.scratch.iterdir():
            if path.is_file():
                path.unlink()
            elif path.name != CHECKPOINTS:
                shutil.rmtree(path)
        self.log.touch()

    def remove_work(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def remove(self) -> None:
        """Remove every trace of a job whose lock is held."""
        try:
            self._record.unlink(missing_ok=True)
            self.remove_work()
        finally:
            self.release()
        Path(self._lock.lock_file).unlink(missing_ok=True)

    def remove_if_abandoned(self) -> None:
        """Remove an upload that a killed server had not yet made a job of."""
        with suppress(OSError), self._lock.acquire(timeout=0):
            if not self._record.exists():
                self.remove()

    def without_path(self, text: str) -> str:
        """A user knows an upload by its name, and not by the folder in which it was put."""
        return text.replace(f"{self.upload}{os.sep}", "").replace(str(self.upload), "The upload")

    def _read(self) -> JobRecord | None:
        try:
            record = read_record(self._record, JobRecord, "Dismiss it, and start the job again.")
        except FileNotFoundError:
            return None
        except (GrayboxError, OSError) as error:
            job = JobState(self.name, "A job whose record cannot be read", "failed")
            job.message = str(error)
            return JobRecord(job=job, created=datetime.fromtimestamp(0, UTC))
        record.job.id = self.name
        return record
