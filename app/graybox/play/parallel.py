"""Spreading games over the cores. The emulator holds Python's lock, so it takes processes."""

import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from loky import cpu_count
from loky.backend import get_context
from threadpoolctl import threadpool_limits

from graybox.errors import GrayboxError

Item = TypeVar("Item")
Job = Callable[[], Iterator[Item]]

LANES = 2
"""Play that is learnt from is split this way on any machine, so that a seed means one result."""
_MOST_WORKERS = 8
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def cores() -> int:
    return min(int(cpu_count()), _MOST_WORKERS)


def interleave(jobs: Sequence[Job[Item]], *, apart: bool = True) -> Iterator[Item]:
    """One item of each job in turn, whether they run here or, if `apart`, in processes."""
    if not apart or len(jobs) == 1 or cores() == 1:
        yield from _in_turn([job() for job in jobs])
        return
    # Unlike Python's own, loky's processes do not run the user's script again.
    context = get_context("loky")
    arrived: dict[Connection, deque[Any]] = {}
    workers = []
    try:
        for job in jobs:
            ours, theirs = context.Pipe(duplex=False)
            with theirs:
                worker = context.Process(target=_work, args=(job, theirs), env=ONE_THREAD)
                worker.daemon = True
                worker.start()
            workers.append(worker)
            arrived[ours] = deque()
        pipes = list(arrived)
        with threadpool_limits(1):
            yield from _in_turn([_received(pipe, arrived) for pipe in pipes])
    finally:
        for worker in workers:
            worker.terminate()
            worker.join()
        for pipe in arrived:
            pipe.close()


def _in_turn(streams: list[Iterator[Item]]) -> Iterator[Item]:
    waiting = deque(streams)
    while waiting:
        stream = waiting.popleft()
        for item in stream:
            yield item
            waiting.append(stream)
            break


def _work(job: Job[Any], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    try:
        for item in job():
            pipe.send(item)
        pipe.send(StopIteration())
    except BrokenPipeError:
        pass
    except GrayboxError as error:
        pipe.send(error)


def _received(own: Connection, arrived: dict[Connection, deque[Any]]) -> Iterator[Any]:
    """While it waits for one worker it empties all pipes, so that the others need not stop."""
    while True:
        while not arrived[own]:
            for pipe in wait([pipe for pipe in arrived if not pipe.closed]):
                assert isinstance(pipe, Connection)
                try:
                    arrived[pipe].append(pipe.recv())
                except (EOFError, OSError):
                    pipe.close()
                    arrived[pipe].append(
                        GrayboxError("A worker process ended early. Is there enough free memory?")
                    )
        item = arrived[own].popleft()
        if isinstance(item, StopIteration):
            return
        if isinstance(item, GrayboxError):
            raise item
        yield item
