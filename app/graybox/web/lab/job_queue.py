"""The Lab's jobs. Each works in a process and a folder of its own, so cancelling leaves nothing."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Lock, Thread
from typing import Literal
from uuid import uuid4

from filelock import FileLock, Timeout
from msgspec import Struct, structs

from graybox.errors import GrayboxError
from graybox.pipeline.save_tree import faithful_name
from graybox.play.worker_process import Worker
from graybox.progress import Curve, Curves
from graybox.store.cards import kind_of
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.web.lab.job_forms import JobRequest
from graybox.web.lab.job_verbs import JobResult, run_job

MAX_RUNNING, MAX_JOBS = 4, 50
_LOG_TAIL_BYTES = 20_000


class JobState(Struct):
    id: str
    title: str
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    task: str = ""
    done: int = 0
    total: int = 1
    note: str = ""
    curves: dict[str, Curve] = {}
    log: str = ""
    message: str = ""
    """The message says what the job found, or why it failed."""
    ref: str | None = None
    kind: str | None = None
    study: str | None = None
    report: str = ""
    rule: str | None = None
    fault: str = ""


class _JobFolder:
    """A folder is locked while in use, so that those left by a killed server can be removed."""

    def __init__(self, home: Path, name: str) -> None:
        self.path = home / name
        self._lock = FileLock(home / f"{name}.lock", thread_local=False)
        self._lock.acquire(timeout=0)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self._lock.release()
        Path(self._lock.lock_file).unlink(missing_ok=True)

    def without_path(self, text: str) -> str:
        """A user knows an upload by its name, and not by the folder in which it was put."""
        return text.replace(f"{self.path / 'upload'}{os.sep}", "").replace(
            str(self.path / "upload"), "The upload"
        )


class _Job:
    def __init__(self, request: JobRequest, folder: _JobFolder) -> None:
        self.request, self._folder = request, folder
        self._state, self._curves = JobState(folder.path.name, request.title), Curves()
        self._log, self._lock = folder.path / "log", Lock()
        self._worker: Worker | None = None
        self._thread: Thread | None = None
        self._log.touch()

    @property
    def state(self) -> str:
        return self._state.state

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running")

    def snapshot(self) -> JobState:
        with self._lock:
            self._read_log()
            return structs.replace(self._state, curves=self._curves.by_measure())

    def start(self, on_end: Callable[[], None]) -> None:
        with self._lock:
            if self.state == "waiting":
                with self._log.open("ab") as log:
                    self._state.state, self._worker = "running", Worker(log)
                self._worker.lower_priority()
                self._thread = Thread(target=self._run, args=(self._worker, on_end), daemon=True)
                self._thread.start()

    def cancel(self) -> None:
        with self._lock:
            if self.is_over:
                return
            self._state.state = "cancelled"
        if self._worker and self._thread:
            self._worker.close()
            self._thread.join()
        else:
            self._folder.remove()

    def _run(self, worker: Worker, on_end: Callable[[], None]) -> None:
        request, state = self.request, self._state
        try:
            work = partial(run_job, request.work, self._folder.path / "made", request.arguments)
            result = worker.call(work, self._record_progress)
            with self._lock:
                if state.state == "running":
                    self._store_result(result)
        except (GrayboxError, OSError) as error:
            with self._lock:
                if state.state == "running":
                    state.state, state.message = "failed", self._folder.without_path(str(error))
        finally:
            worker.close()
            with self._lock:
                self._read_log()
                self._folder.remove()
            on_end()

    def _store_result(self, result: JobResult) -> None:
        request, state = self.request, self._state
        state.ref, state.study = request.ref, request.study
        if made := result.made:
            state.kind = kind_of(made.card)
            entry = self._move_to_profile(made, request.name or made.name)
            if result.faithful:
                self._move_to_profile(result.faithful, faithful_name(entry.name))
            state.ref = entry.ref
        state.state = "failed" if result.has_failed else "done"
        state.message = self._folder.without_path(result.text)
        state.report, state.rule, state.fault = result.report, result.rule, result.fault

    def _move_to_profile(self, made: Entry, name: str) -> Entry:
        entry = self.request.profile.add(kind_of(made.card), name, partial(os.replace, made.path))
        if made.notes_path.exists():
            entry.record_result(score=made.notes().score)
        return entry

    def _record_progress(self, task: str, done: int, total: int, note: str = "") -> None:
        with self._lock:
            state = self._state
            if task != state.task or done == total:
                with self._log.open("a", encoding="utf-8") as log:
                    print(f"{task}: {done:,}/{total:,} {note}".rstrip(), file=log)
            self._curves(task, done, total, note)
            state.task, state.done, state.total, state.note = task, done, total, str(note)

    def _read_log(self) -> None:
        """A job that is over has no folder, and keeps what was last read."""
        with suppress(FileNotFoundError), self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - _LOG_TAIL_BYTES))
            self._state.log = log.read().decode(errors="replace")


class JobQueue:
    def __init__(self, home: Path) -> None:
        self._home, self._lock = home, Lock()
        self._jobs: dict[str, _Job] = {}
        for lock_file in home.glob("*.lock"):
            with suppress(OSError, Timeout):
                _JobFolder(home, lock_file.stem).remove()

    def add(self, make_request: Callable[[Path], JobRequest]) -> JobState:
        """`make_request` is given the folder for the job's upload."""
        if sum(not job.is_over for job in self._all_jobs()) >= MAX_JOBS:
            raise GrayboxError(f"{MAX_JOBS} jobs are under way. Wait for one, or cancel it.")
        folder = _JobFolder(self._home, uuid4().hex)
        try:
            (folder.path / "made").mkdir(parents=True)
            job = _Job(make_request(folder.path / "upload"), folder)
        except BaseException as error:
            folder.remove()
            if isinstance(error, GrayboxError):
                raise GrayboxError(folder.without_path(str(error))) from error
            raise
        with self._lock:
            over = [name for name, old in self._jobs.items() if old.is_over]
            for name in over[:-MAX_JOBS]:
                del self._jobs[name]
            self._jobs[folder.path.name] = job
        self._start_next()
        return job.snapshot()

    @contextmanager
    def borrowed_folder(self) -> Iterator[tuple[Path, Callable[[str], str]]]:
        """Yield a folder for an upload that is no job, and what takes its path out of a message."""
        folder = _JobFolder(self._home, uuid4().hex)
        try:
            yield folder.path / "upload", folder.without_path
        finally:
            folder.remove()

    def shown(self) -> list[JobState]:
        return [job.snapshot() for job in self._all_jobs()]

    def end(self, name: str) -> None:
        """Cancel a job, or forget one that is over."""
        with self._lock:
            if (job := self._jobs.get(name)) is None:
                raise GrayboxError("There is no such job. Reload the page.")
            if job.is_over:
                del self._jobs[name]
        job.cancel()

    def check_idle(self, profile: Profile) -> None:
        if any(job.request.profile == profile and not job.is_over for job in self._all_jobs()):
            raise GrayboxError(f"A job works in {profile.name}. Wait for it, or cancel it.")

    def _all_jobs(self) -> list[_Job]:
        with self._lock:
            return list(self._jobs.values())

    def _start_next(self) -> None:
        with self._lock:
            jobs = self._jobs.values()
            free = MAX_RUNNING - sum(job.state == "running" for job in jobs)
            for job in [job for job in jobs if job.state == "waiting"][:free]:
                job.start(self._start_next)
