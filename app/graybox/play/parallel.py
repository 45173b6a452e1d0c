"""Spreading games over the cores. The emulator holds the GIL, so that takes processes."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import TypeVar

from loky import cpu_count
from threadpoolctl import threadpool_limits

from graybox.play.worker_process import Worker

Item = TypeVar("Item")
Job = Callable[[], Iterator[Item]]

LANES = 2
"""Training games are split into this many jobs on any machine, so that a seed has one result."""
_MAX_WORKERS = 8


def cores() -> int:
    """Return how many workers are worth starting, within a container's limit on CPU time."""
    return min(int(cpu_count()), _MAX_WORKERS)


def interleave(jobs: Sequence[Job[Item]], *, apart: bool = True) -> Iterator[Item]:
    """Yield one item of each job in turn, whether they run here or, if `apart`, in workers."""
    if not apart or len(jobs) == 1 or cores() == 1:
        yield from _round_robin([job() for job in jobs])
        return
    with ExitStack() as stack:
        # All start before any gets its job, because sending a large job waits for its worker.
        workers = [stack.enter_context(closing(Worker())) for _ in jobs]
        streams = [worker.stream(job) for worker, job in zip(workers, jobs, strict=True)]
        with threadpool_limits(1):
            yield from _round_robin(streams)


def _round_robin(streams: list[Iterator[Item]]) -> Iterator[Item]:
    waiting = deque(streams)
    while waiting:
        stream = waiting.popleft()
        for item in stream:
            yield item
            waiting.append(stream)
            break
