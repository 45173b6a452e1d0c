"""A process that runs one job after another on one core, and ends with its parent.

The parent writes a pickled job to the worker's stdin. The worker answers on its stdout with the
job's items, and then with a `StopIteration` that holds the result or with a `GrayboxError`.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from queue import Queue
from threading import Thread
from typing import IO, Any, TypeVar, cast

import cloudpickle

from graybox.errors import GrayboxError
from graybox.progress import Progress
from graybox.user_modules import import_user_module, imported_modules

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Send = Callable[[Any], None]
PackedJob = tuple[tuple[str, ...], bytes]

ONE_CORE = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), "1"
)
"""Sums over several threads round differently, and a job must give one result on any machine."""
_MAX_UNREAD_ITEMS = 8
"""A worker may run this far ahead of its parent, which takes turns between several."""
_REPORT_SECONDS = 0.2
_NICENESS = 5


class WorkerDiedError(GrayboxError):
    """The process crashed or was killed, so its job may succeed in another."""


class Worker:
    """Unlike the processes of `multiprocessing`, a worker does not run the user's script again."""

    def __init__(self, log: IO[bytes] | None = None) -> None:
        """What a job prints goes to `log`, or else to the parent's stderr."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | ONE_CORE | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # The parent handles Ctrl-C. In a session of its own, Linux would ignore the priority.
            process_group=0,
        )

    def stream(self, job: Callable[[], Iterator[_Item]]) -> Iterator[_Item]:
        """Start a generator in the worker at once, and return its items."""
        return self._start(partial(_send_items, job))

    def call(self, job: Callable[[Progress], _Result], progress: Progress) -> _Result:
        """Run a function in the worker, pass on its progress, and return its result."""
        reports = self._start(partial(_send_progress, job))
        try:
            while True:
                progress(*next(reports))
        except StopIteration as end:
            return cast(_Result, end.value)

    def lower_priority(self) -> None:
        """Let other processes, such as the viewer's, have the cores first."""
        if sys.platform != "win32":
            niceness = os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS
            os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)

    def close(self) -> None:
        """Kill the process, from any thread. A job under way raises `WorkerDiedError`."""
        with suppress(BrokenPipeError), self._process:
            self._process.kill()

    def _start(self, job: Callable[[_Send], Any]) -> Generator[Any, None, Any]:
        packed, pipe = pack(job), self._process.stdin
        assert pipe
        with suppress(OSError, ValueError):  # A dead worker is reported when its answer is read.
            pickle.dump(packed, pipe)
            pipe.flush()
        return self._answers()

    def _answers(self) -> Generator[Any, None, Any]:
        assert self._process.stdout
        while True:
            try:
                answer = pickle.load(self._process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                raise WorkerDiedError(
                    "A worker process ended early. Is there enough free memory?"
                ) from None
            if isinstance(answer, GrayboxError):
                raise answer
            if isinstance(answer, StopIteration):
                return answer.value
            yield answer


def pack(job: Callable[..., Any]) -> PackedJob:
    """The user's `--import` modules stay outside the job's pickle, as loading it may need them."""
    return imported_modules(), cloudpickle.dumps(job)


def run_packed(packed: PackedJob, *arguments: Any) -> Any:
    """Return the job's result, or a `GrayboxError` that says why it failed."""
    modules, job = packed
    try:
        for module in modules:
            import_user_module(module)
        return pickle.loads(job)(*arguments)
    except (GrayboxError, OSError) as error:
        return GrayboxError(str(error))
    except Exception as error:
        traceback.print_exc()
        return GrayboxError(f"{type(error).__name__}: {error}")


def _send_items(job: Callable[[], Iterator[Any]], send: _Send) -> None:
    for item in job():
        send(item)


def _send_progress(job: Callable[[Progress], _Result], send: _Send) -> _Result:
    last_task, last_time = "", 0.0

    def progress(task: str, done: int, total: int, note: str = "") -> None:
        nonlocal last_task, last_time
        if task != last_task or done == total or time.monotonic() - last_time > _REPORT_SECONDS:
            last_task, last_time = task, time.monotonic()
            send((task, done, total, note))

    return job(progress)


def _serve() -> None:
    # The pipes move to new descriptors, because a user's environment may print or read.
    from_parent, to_parent = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no such groups to keep Ctrl-C away.
    jobs, answers = Queue[PackedJob](), Queue[bytes](_MAX_UNREAD_ITEMS)

    def write_answer() -> None:
        to_parent.write(answers.get())
        to_parent.flush()

    def send(answer: Any) -> None:
        answers.put(cloudpickle.dumps(answer))

    for transfer in (lambda: jobs.put(pickle.load(from_parent)), write_answer):
        Thread(target=_repeat_until_parent_ends, args=[transfer], daemon=True).start()
    while True:
        result = run_packed(jobs.get(), send)
        send(result if isinstance(result, GrayboxError) else StopIteration(result))


def _repeat_until_parent_ends(transfer: Callable[[], None]) -> None:
    """The pipes close however the parent ends, so even a killed one leaves no worker behind."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            transfer()
    os._exit(0)


if __name__ == "__main__":
    _serve()
