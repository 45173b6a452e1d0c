"""An errand is long work that a tab asks for. It runs beside the steps, and ends with its tab."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Condition, Thread, Timer
from typing import Any, Generic, Literal, Protocol, TypeVar

from graybox.errors import GrayboxError
from graybox.play.worker_process import Worker, WorkerDiedError, pack, run_packed
from graybox.progress import no_progress
from graybox.web.turns import AbandonedError, Turns

Reply = TypeVar("Reply", covariant=True)
Kind = Literal["timeline", "file", "proof"]

MOST_ERRANDS_OF_A_TAB = 6
_IDLE_SECONDS = 120
_LANES: dict[Kind, tuple[int, float]] = {"timeline": (1, 10), "file": (2, 0.5), "proof": (1, 2)}
"""How many errands of each kind run at once, and for how many seconds an unwanted one may go on.

Each kind has its own lanes, so that no timeline waits for an export. The timelines' worker holds
every tab's game, so it is ended only if it hangs.
"""


@dataclass(frozen=True)
class Errand(Generic[Reply]):
    kind: Kind
    job: Callable[[], Reply]
    """It shares no game with the tab's session, and it can be pickled."""
    outlives_tab: bool = False
    """What a user has asked to save is saved, even if they then close the tab."""


class _Runner(Protocol):
    def run(self, job: Callable[[], Reply]) -> Reply: ...

    def close(self) -> None:
        """End the job that is under way, from any thread. No other is run after it."""


class _WorkerRunner:
    def __init__(self) -> None:
        self._worker = Worker()
        self._worker.lower_priority()

    def run(self, job: Callable[[], Reply]) -> Reply:
        return self._worker.call(lambda _: job(), no_progress)

    def close(self) -> None:
        self._worker.close()


class _ThreadRunner:
    """A user's script or notebook may have defined an environment that no worker could make."""

    def __init__(self, turns: Turns) -> None:
        self._turns, self._is_open = turns, True

    def run(self, job: Callable[[], Reply]) -> Reply:
        with self._turns.taken(lambda: self._is_open):
            return job()

    def close(self) -> None:
        self._is_open = False


@dataclass(eq=False)
class _Task:
    tab: str
    errand: Errand[Any]
    future: Future[Any] = field(default_factory=Future)
    runner: _Runner | None = None
    is_ended: bool = False


class Errands:
    """The errands of one process. Those of a kind are taken up in the order in which they came."""

    def __init__(self, turns: Turns, *, has_workers: bool) -> None:
        self._new_runner = _WorkerRunner if has_workers else partial(_ThreadRunner, turns)
        self._has_workers, self._changed = has_workers, Condition()
        self._waiting: dict[Kind, deque[_Task]] = {kind: deque() for kind in _LANES}
        self._running: set[_Task] = set()
        self._lanes = dict.fromkeys(_LANES, 0)

    def start(self, tab: str, errand: Errand[Reply]) -> Future[Reply]:
        if self._has_workers:
            # The tab's next step may fill the model's caches, which a pickler must not see change.
            errand = replace(errand, job=partial(run_packed, pack(errand.job)))
        with self._changed:
            if len(self._tasks_of(tab)) >= MOST_ERRANDS_OF_A_TAB:
                raise GrayboxError(
                    f"The server is still working on {MOST_ERRANDS_OF_A_TAB} things for this tab. "
                    "Wait for one of them, and ask again."
                )
            self._waiting[errand.kind].append(task := _Task(tab, errand))
            self._staff(errand.kind)
            return task.future

    def cancel(self, tab: str) -> None:
        with self._changed:
            for task in self._tasks_of(tab):
                if task.errand.outlives_tab:
                    continue
                if task in self._running:
                    timer = Timer(_LANES[task.errand.kind][1], self._end, [task])
                    timer.daemon = True
                    timer.start()
                else:
                    self._waiting[task.errand.kind].remove(task)

    def _tasks_of(self, tab: str) -> list[_Task]:
        groups = (self._running, *self._waiting.values())
        return [task for group in groups for task in group if task.tab == tab]

    def _staff(self, kind: Kind) -> None:
        """Open a lane only if none is free, as a new worker is slow to start."""
        tasks = len(self._waiting[kind]) + sum(own.errand.kind == kind for own in self._running)
        if self._lanes[kind] < min(tasks, _LANES[kind][0]):
            self._lanes[kind] += 1
            Thread(target=self._run_lane, args=[kind], daemon=True).start()
        self._changed.notify_all()

    def _end(self, task: _Task) -> None:
        with self._changed:
            if task in self._running and task.runner:
                task.is_ended = True
                task.runner.close()

    def _run_lane(self, kind: Kind) -> None:
        try:
            with closing(self._new_runner()) as runner:
                while (task := self._next(kind, runner)) and self._run(task, runner):
                    pass
        except OSError as error:
            # No process could be started, and the tabs that wait must hear of it.
            with self._changed:
                while self._waiting[kind]:
                    self._waiting[kind].popleft().future.set_exception(error)
        finally:
            with self._changed:
                self._lanes[kind] -= 1
                self._staff(kind)

    def _next(self, kind: Kind, runner: _Runner) -> _Task | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting[kind], _IDLE_SECONDS):
                return None
            self._running.add(task := self._waiting[kind].popleft())
            task.runner = runner
            return task

    def _run(self, task: _Task, runner: _Runner) -> bool:
        """Return whether the runner is fit for another errand."""
        reply, failure = None, None
        try:
            reply = runner.run(task.errand.job)
        except Exception as error:
            failure = error
        with self._changed:
            self._running.remove(task)
        task.future.set_exception(failure) if failure else task.future.set_result(reply)
        return not (task.is_ended or isinstance(failure, WorkerDiedError | AbandonedError))
