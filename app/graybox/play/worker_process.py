"""A process that does one piece of work after another, on one core, and ends with its parent."""

import os
import pickle
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, TypeVar

from graybox.errors import GrayboxError
from graybox.play.parallel import ONE_THREAD
from graybox.progress import Progress
from graybox.user_modules import import_typed, imported_modules

_Result = TypeVar("_Result")

ONE_CORE = {**ONE_THREAD, "LOKY_MAX_CPU_COUNT": "1"}
"""Sums over several threads round differently, and a step must give one result anywhere."""
_REPORT_SECONDS = 0.2
_NICENESS = 5


class WorkerDiedError(GrayboxError):
    pass


class Worker:
    def __init__(self, log: IO[bytes] | None = None) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | ONE_CORE | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is the parent's to handle.
        )

    def give_way(self) -> None:
        """To other processes, such as the viewer's."""
        if sys.platform != "win32":
            niceness = os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS
            os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)

    def call(self, work: Callable[[Progress], _Result], progress: Progress) -> _Result:
        orders, answers = self._process.stdin, self._process.stdout
        assert orders
        assert answers
        order = pickle.dumps((imported_modules(), pickle.dumps(work)))
        try:
            orders.write(order)
            orders.flush()
            while (message := pickle.load(answers))[0] == "progress":
                progress(*message[1])
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise WorkerDiedError("Its process ended early. Is there enough free memory?") from None
        if message[0] == "failed":
            raise GrayboxError(message[1])
        result: _Result = message[1]
        return result

    def stop(self) -> None:
        """From any thread. A `call` that is under way then fails."""
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


def attempt(modules: Sequence[str], work: Callable[[], _Result]) -> tuple[str, _Result | str]:
    """`done` and the result, or `failed` and why."""
    try:
        for module in modules:
            import_typed(module)
        return "done", work()
    except (GrayboxError, OSError) as error:
        return "failed", str(error)
    except Exception as error:
        traceback.print_exc()
        return "failed", f"{type(error).__name__}: {error}"


def _serve() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # An environment may print.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders: SimpleQueue[Any] = SimpleQueue()
    told = ("", 0.0)

    def listen() -> None:
        with suppress(EOFError):
            while True:
                orders.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    def send(message: tuple[str, Any]) -> None:
        answers.write(pickle.dumps(message))
        answers.flush()

    def progress(task: str, done: int, total: int, note: str = "") -> None:
        nonlocal told
        if task != told[0] or done == total or time.monotonic() - told[1] > _REPORT_SECONDS:
            told = task, time.monotonic()
            send(("progress", (task, done, total, note)))

    Thread(target=listen, daemon=True).start()
    while True:
        modules, work = orders.get()
        send(attempt(modules, lambda: pickle.loads(work)(progress)))  # noqa: B023


if __name__ == "__main__":
    _serve()
