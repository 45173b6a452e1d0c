"""One job that this server runs. It has a process and a folder of its own."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import isfinite
from threading import Lock, Thread, main_thread

from msgspec import structs

from graybox.errors import GrayboxError
from graybox.pipeline.save_tree import faithful_name
from graybox.play.worker_process import Worker, WorkerDiedError
from graybox.progress import Curves
from graybox.store.cards import kind_of
from graybox.store.checkpoints import has_checkpoint
from graybox.web.lab.held_models import HeldModel
from graybox.web.lab.job_forms import JobRequest
from graybox.web.lab.job_records import STOPPED, JobFolder, JobRecord
from graybox.web.lab.job_verbs import JobResult, run_job
from graybox.web.lab.lab_words import field_label, in_lab_words

_LOG_TAIL_BYTES = 20_000
_RECORD_SECONDS = 2


class JobRun:
    def __init__(self, request: JobRequest, record: JobRecord, folder: JobFolder) -> None:
        """The folder is claimed. It is released when the job is over."""
        self._request, self._record, self._folder = request, record, folder
        self._earlier_curves, self._curves = record.job.curves, Curves()
        self._lock, self._written_at = Lock(), 0.0
        self._worker: Worker | None = None
        self._thread: Thread | None = None
        self.is_on_record = False
        """Whether the job is over, and the storage holds all that there is to say of it.

        A cancelled job leaves nothing in the storage, so only this server knows of it.
        """

    @property
    def state(self) -> str:
        return self._record.job.state

    def snapshot(self) -> JobRecord:
        with self._lock:
            self._update()
            return structs.replace(self._record, job=structs.replace(self._record.job))

    def start(self, on_end: Callable[[], None]) -> None:
        with self._lock:
            if self.state == "waiting":
                with self._folder.log.open("ab") as log:
                    self._record.job.state, self._worker = "running", Worker(log)
                self._worker.lower_priority()
                self._write()
                self._thread = Thread(target=self._run, args=(self._worker, on_end), daemon=True)
                self._thread.start()

    def cancel(self) -> None:
        """Cancel the job unless it is over, and wait until it has let go of its folder."""
        with self._lock:
            job = self._record.job
            if not job.is_over:
                job.state, job.message = "cancelled", ""
                if not self._thread:
                    self._close()
        if self._worker and self._thread:
            self._worker.close()
            self._thread.join()

    def _run(self, worker: Worker, on_end: Callable[[], None]) -> None:
        request = self._request
        work = partial(run_job, request.work, self._folder.scratch, request.arguments)
        outcome: JobResult | Exception = GrayboxError(
            "The job failed. The server's terminal says why."
        )
        try:
            outcome = worker.call(work, self._record_progress)
        except (GrayboxError, OSError) as error:
            outcome = error
        finally:
            worker.close()
            # The end is on record before anyone sees it, so a job that was done never resumes.
            with self._lock:
                if self.state == "running":
                    self._conclude(outcome)
                self._close()
            on_end()

    def _conclude(self, outcome: JobResult | Exception) -> None:
        if isinstance(outcome, Exception):
            self._fail(outcome)
            return
        try:
            self._store_result(outcome)
        except (GrayboxError, OSError) as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        record, why = self._record, self._reworded(str(error))
        has_died = isinstance(error, WorkerDiedError)
        if has_died and not main_thread().is_alive():
            record.job = self._folder.resumable(record, "interrupted", STOPPED)
        elif has_died or has_checkpoint(self._folder.scratch) or self._folder.trained(record):
            record.job = self._folder.resumable(record, "failed", why)
        else:
            record.job.state, record.job.message = "failed", why

    def _store_result(self, result: JobResult) -> None:
        request, job = self._request, self._record.job
        job.ref, job.study = request.ref, request.study
        for made in result.made:
            entry = request.profile.move_in(made, request.name or made.name)
            self._record.made = [*self._record.made, HeldModel.of(entry)]
            if len(result.made) == 1:
                job.ref, job.kind = entry.ref, kind_of(entry.card)
            if result.faithful:
                request.profile.move_in(result.faithful, faithful_name(entry.name))
        job.state = "failed" if result.has_failed else "done"
        job.message = self._reworded(f"{request.remark} {result.text}".strip())
        job.report, job.rule, job.fault = self._reworded(result.report), result.rule, result.fault

    def _close(self) -> None:
        self._update()
        if self.state == "cancelled":
            self._folder.remove()
            return
        is_written = self._write()
        if not self._record.job.resume:
            self._folder.remove_work()
        # A full disk may have room for the record now.
        is_written = is_written or self._write()
        self._folder.release()
        self.is_on_record = is_written

    def _record_progress(self, task: str, done: int, total: int, note: str = "") -> None:
        with self._lock:
            job = self._record.job
            if task != job.task or (done == total and done != job.done):
                with self._folder.log.open("a", encoding="utf-8") as log:
                    print(f"{task}: {done:,}/{total:,} {note}".rstrip(), file=log)
            self._curves(task, done, total, note)
            job.task, job.done, job.total, job.note = task, done, total, str(note)
            if time.monotonic() - self._written_at > _RECORD_SECONDS:
                self._update()
                self._write()

    def _write(self) -> bool:
        """A record that cannot be written must not cost the job its work."""
        self._written_at = time.monotonic()
        with suppress(OSError):
            self._folder.write(self._record)
            return True
        return False

    def _update(self) -> None:
        """Bring the curves and the log up to date. A job without a folder keeps its last log."""
        job, curves = self._record.job, dict(self._earlier_curves)
        for measure, points in self._curves.by_measure().items():
            before = [point for point in curves.get(measure, []) if point[0] < points[0][0]]
            curves[measure] = before + [point for point in points if isfinite(point[1])]
        job.curves = curves
        with suppress(FileNotFoundError), self._folder.log.open("rb") as log:
            log.seek(max(0, os.fstat(log.fileno()).st_size - _LOG_TAIL_BYTES))
            job.log = self._reworded(log.read().decode(errors="replace"))

    def _reworded(self, text: str) -> str:
        spell = str if self._record.is_study else field_label
        return in_lab_words(self._folder.without_path(text), spell)
