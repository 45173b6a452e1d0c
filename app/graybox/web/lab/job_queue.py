"""The Lab's jobs: those that this server runs, and those on record in its storage."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock
from uuid import uuid4

from msgspec import structs

from graybox.errors import GrayboxError
from graybox.store.checkpoints import has_checkpoint
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.web.lab import job_verbs
from graybox.web.lab.held_models import HeldModel, HeldModels
from graybox.web.lab.job_forms import JobForm, JobRequest, job_request_of
from graybox.web.lab.job_records import JobFolder, JobRecord, JobState
from graybox.web.lab.job_run import JobRun
from graybox.web.lab.upload_form import UploadForm
from graybox.web.lab.uploads import upload_request

MAX_RUNNING, MAX_JOBS = 4, 50


class JobQueue:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._home, self._lock = storage, storage.root / ".jobs", Lock()
        self._runs: dict[str, JobRun] = {}

    def sweep(self) -> None:
        for lock_file in self._home.glob("*.lock"):
            JobFolder(self._home, lock_file.stem).remove_if_abandoned()

    def add_form(self, form: JobForm) -> JobState:
        # The current profile may be another one when the job is resumed.
        form = structs.replace(form, profile=self._storage.profile(form.profile).name)
        uses = {ref: HeldModel(ref, content_id) for ref, content_id in form.ids.items()}
        return self._add(JobRecord(job=JobState(uuid4().hex, ""), form=form, uses=uses))

    def add_upload(self, form: UploadForm, save: Callable[[Path], object]) -> JobState:
        """`save` puts the uploaded files into the folder that it is given."""
        uses = {form.like: HeldModel(form.like, form.like_id)} if form.like_id else {}
        return self._add(JobRecord(job=JobState(uuid4().hex, ""), upload=form, uses=uses), save)

    def resume(self, name: str) -> JobState:
        self._check_room()
        _check_resumable(self._record_of(name))
        folder = self._claimed(name)
        try:
            # Another server may have resumed it, and even finished it, meanwhile.
            record = _check_resumable(folder.read())
            request = self._request_for(record, folder)
            remark, curves = "Started again.", {}
            if record.is_study:
                remark = "Resumed after its finished steps."
            elif oracle := folder.trained(record):
                remark, curves = "Resumed after its training.", record.job.curves
                request = replace(request, work=job_verbs.hand_over, arguments=(oracle,))
            elif has_checkpoint(folder.scratch):
                remark, curves = "Resumed from its checkpoint.", record.job.curves
            record.job = JobState(name, "", curves=curves)
            request = replace(request, remark=f"{remark} {request.remark}".strip())
            run = self._run_of(request, record, folder)
        except BaseException:
            folder.release()
            raise
        return self._enqueue(name, run)

    @contextmanager
    def borrowed_folder(self) -> Iterator[JobFolder]:
        """Yield a folder for an upload that is no job."""
        (folder := JobFolder(self._home, uuid4().hex)).claim()
        try:
            yield folder
        finally:
            folder.remove()

    def records(self) -> list[JobRecord]:
        """List the jobs of every server on this storage, the oldest first."""
        with self._lock:
            self._runs = {name: run for name, run in self._runs.items() if not run.is_on_record}
            runs = dict(self._runs)
        others = (path.stem for path in self._home.glob("*.json") if path.stem not in runs)
        stored = filter(None, (JobFolder(self._home, name).read() for name in others))
        own = (run.snapshot() for run in runs.values())
        return sorted([*stored, *own], key=lambda record: record.created)

    def end(self, name: str) -> None:
        """Cancel a job, or forget one that is over."""
        is_over = self._record_of(name).job.is_over
        if run := self._runs.get(name):
            run.cancel()
        if is_over or not run:
            self._claimed(name).remove()
            with self._lock:
                self._runs.pop(name, None)

    def users_of(self, entries: list[Entry]) -> list[JobState]:
        """List the jobs that need one of these files, now or when they are resumed."""
        paths, users = {entry.path for entry in entries}, []
        for record in self.records():
            if record.job.resume or not record.job.is_over:
                for held in record.uses.values():
                    with suppress(GrayboxError):
                        if self._storage.find_again(held.ref, held.id).path in paths:
                            users.append(record.job)
                            break
        return users

    def writers_in(self, profile: Profile) -> list[JobState]:
        """List the jobs that write to a profile, now or when they are resumed."""
        jobs = (record.job for record in self.records() if record.profile == profile.name)
        return [job for job in jobs if job.resume or not job.is_over]

    def _add(self, record: JobRecord, save: Callable[[Path], object] | None = None) -> JobState:
        self._check_room()
        (folder := JobFolder(self._home, record.job.id)).claim()
        try:
            if save:
                save(folder.upload)
            request = self._request_for(record, folder)
            # A name that is taken later gets a number, as the job's work must not be lost.
            if request.name:
                request.profile.check_free(request.name)
            run = self._run_of(request, record, folder)
        except BaseException as error:
            folder.remove()
            if isinstance(error, GrayboxError):
                raise GrayboxError(folder.without_path(str(error))) from error
            raise
        # A job that can be resumed is never forgotten unasked, as it may hold hours of training.
        over = [old.job.id for old in self.records() if old.job.is_over and not old.job.resume]
        for name in over[:-MAX_JOBS]:
            with suppress(GrayboxError, OSError):
                self.end(name)
        return self._enqueue(record.job.id, run)

    def _request_for(self, record: JobRecord, folder: JobFolder) -> JobRequest:
        """Work out a job from its record, and note there what it uses and where it writes."""
        held = HeldModels(self._storage, dict(record.uses))
        if record.form:
            request = job_request_of(self._storage, record.form, held)
        elif record.upload:
            request = upload_request(self._storage, record.upload, held, folder.upload)
        else:
            raise GrayboxError("The job's record does not say what to do. Start it again.")
        record.uses, record.profile = held.record(), request.profile.name
        record.is_study = request.study is not None
        return request

    def _run_of(self, request: JobRequest, record: JobRecord, folder: JobFolder) -> JobRun:
        record.job.title, record.job.message = request.title, request.remark
        folder.prepare(record)
        folder.write(record)
        return JobRun(request, record, folder)

    def _enqueue(self, name: str, run: JobRun) -> JobState:
        with self._lock:
            self._runs.pop(name, None)
            self._runs[name] = run
        self._start_next()
        return run.snapshot().job

    def _record_of(self, name: str) -> JobRecord:
        for record in self.records():
            if record.job.id == name:
                return record
        raise GrayboxError("There is no such job. Reload the page.")

    def _claimed(self, name: str) -> JobFolder:
        (folder := JobFolder(self._home, name)).claim()
        return folder

    def _check_room(self) -> None:
        with self._lock:
            if sum(run.state in ("waiting", "running") for run in self._runs.values()) >= MAX_JOBS:
                raise GrayboxError(f"{MAX_JOBS} jobs are under way. Wait for one, or cancel it.")

    def _start_next(self) -> None:
        with self._lock:
            runs = self._runs.values()
            free = MAX_RUNNING - sum(run.state == "running" for run in runs)
            for run in [run for run in runs if run.state == "waiting"][:free]:
                run.start(self._start_next)


def _check_resumable(record: JobRecord | None) -> JobRecord:
    if not (record and record.job.resume):
        raise GrayboxError("That job is running or over, so there is nothing to resume.")
    return record
