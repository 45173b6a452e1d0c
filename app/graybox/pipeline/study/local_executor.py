"""Running a study's steps in worker processes on this machine."""

import asyncio
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from graybox.errors import GrayboxError
from graybox.pipeline.study.steps import StepOutcome, StudyStep, perform
from graybox.play.worker_process import Worker, WorkerDiedError
from graybox.progress import Progress

TRIES = 3
"""A step whose process is killed is tried this many times in all."""


class Executor(Protocol):
    async def perform(self, step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
        """Run `steps.perform` in another process. A step that fails raises `GrayboxError`."""
        ...


class _LocalExecutor:
    """Workers start when they are first needed, and stay, as loading PyTorch takes seconds."""

    def __init__(self, count: int) -> None:
        self._slots = asyncio.Semaphore(count)
        self._threads = ThreadPoolExecutor(count)
        self._idle: list[Worker] = []
        self._workers: list[Worker] = []

    async def perform(self, step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
        async with self._slots:
            for _ in range(TRIES - 1):
                with suppress(WorkerDiedError):
                    return await self._try_once(step, folder, progress)
                # Training that went on from its checkpoint would give another oracle.
                shutil.rmtree(folder, ignore_errors=True)
            return await self._try_once(step, folder, progress)

    async def _try_once(self, step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
        if not self._idle:
            self._workers.append(Worker())
            self._idle.append(self._workers[-1])
        worker = self._idle.pop()
        call = partial(worker.call, partial(perform, step, folder), progress)
        try:
            outcome = await asyncio.wrap_future(self._threads.submit(call))
        except WorkerDiedError:
            worker.close()
            raise
        except GrayboxError:
            self._idle.append(worker)
            raise
        self._idle.append(worker)
        return outcome

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()


@contextmanager
def local_executor(workers: int) -> Iterator[Executor]:
    with closing(_LocalExecutor(workers)) as executor:
        yield executor
