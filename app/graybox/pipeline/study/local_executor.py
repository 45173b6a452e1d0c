"""Where a study's steps run."""

import asyncio
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from graybox.pipeline.study.steps import StepOutcome, StudyStep, perform
from graybox.play.worker_process import Worker, WorkerDiedError
from graybox.progress import Progress

TRIES = 3
"""Of a step whose process is killed."""


class Executor(Protocol):
    async def perform(self, step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
        """As `steps.perform`, in another process. A step that fails raises GrayboxError."""
        ...


class _LocalExecutor:
    """Workers start when they are first needed, and stay, as loading PyTorch takes seconds."""

    def __init__(self, count: int) -> None:
        self._free = asyncio.Semaphore(count)
        self._threads = ThreadPoolExecutor(count)
        self._idle: list[Worker] = []
        self._all: list[Worker] = []

    async def perform(self, step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
        async with self._free:
            for _ in range(TRIES - 1):
                with suppress(WorkerDiedError):
                    return await self._call(step, folder, progress)
                # Training that went on from its checkpoint would give another oracle.
                shutil.rmtree(folder, ignore_errors=True)
            return await self._call(step, folder, progress)

    async def _call(self, step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
        if not self._idle:
            self._all.append(Worker())
            self._idle.append(self._all[-1])
        worker = self._idle.pop()
        call = partial(worker.call, partial(perform, step, folder), progress)
        try:
            return await asyncio.wrap_future(self._threads.submit(call))
        except WorkerDiedError:
            worker.stop()
            self._all.remove(worker)
            raise
        finally:
            if worker in self._all:
                self._idle.append(worker)

    def stop(self) -> None:
        for worker in self._all:
            worker.stop()
        self._threads.shutdown()


@contextmanager
def local_executor(workers: int) -> Iterator[Executor]:
    engine = _LocalExecutor(workers)
    try:
        yield engine
    finally:
        engine.stop()
