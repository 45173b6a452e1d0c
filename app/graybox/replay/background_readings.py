"""A tree that has no map reading yet gets one from a worker, while its game goes on."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Lock, Thread

from graybox.analysis.captions.read_maps import read_maps
from graybox.errors import GrayboxError
from graybox.play.worker_process import Worker
from graybox.store.readings import keep_reading, kept_reading
from graybox.store.storage import Storage
from graybox.trees.map_reading import MapReading
from graybox.trees.tree import Tree

_ABANDONED_SECONDS = 10
_MOST_REMEMBERED = 32


class _AbandonedError(Exception):
    """No tab has asked for the reading lately."""


@dataclass
class _Job:
    tree_id: str | None
    note: str = "Finding objects"
    last_asked: float = field(default_factory=time.monotonic)


class BackgroundReadings:
    """One tree is read at a time, and only for as long as some tab keeps asking for it."""

    def __init__(self, storage: Storage, *, may_write: bool) -> None:
        self._storage, self._may_write, self._lock = storage, may_write, Lock()
        self._job: _Job | None = None
        self._finished: dict[str | None, MapReading] = {}

    def ask(self, tree: Tree) -> MapReading | str:
        """Return the tree's reading, or else say how far it has come."""
        with self._lock:
            if reading := self._finished.get(tree.id) or kept_reading(self._storage, tree):
                return reading
            if self._job is None:
                self._job = _Job(tree.id)
                Thread(target=self._run, args=(tree, self._job), daemon=True).start()
            if self._job.tree_id != tree.id:
                return "Waiting for another tree's captions"
            self._job.last_asked = time.monotonic()
            return self._job.note

    def _run(self, tree: Tree, job: _Job) -> None:
        try:
            with suppress(_AbandonedError):
                self._remember(tree, self._read(tree, job))
        finally:
            self._job = None

    def _read(self, tree: Tree, job: _Job) -> MapReading:
        def progress(task: str, done: int, total: int, note: str = "") -> None:
            if time.monotonic() - job.last_asked > _ABANDONED_SECONDS:
                raise _AbandonedError
            job.note = task + f", game {min(done + 1, total)} of {total}" * (total > 1)

        try:
            with closing(Worker()) as worker:
                worker.lower_priority()
                reading = worker.call(partial(read_maps, tree), progress)
        except (GrayboxError, OSError) as error:
            # A mishap is shown, but not kept on disk.
            return MapReading(refusal=str(error))
        if self._may_write:
            with suppress(GrayboxError, OSError):
                keep_reading(self._storage, tree, reading)
        return reading

    def _remember(self, tree: Tree, reading: MapReading) -> None:
        with self._lock:
            self._finished[tree.id] = reading
            if len(self._finished) > _MOST_REMEMBERED:
                del self._finished[next(iter(self._finished))]
