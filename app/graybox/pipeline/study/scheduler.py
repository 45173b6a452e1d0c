"""Running each step of a study once, and counting what was run, reused or failed."""

import asyncio
import shutil
from dataclasses import dataclass

from graybox.errors import GrayboxError
from graybox.pipeline.study.local_executor import Executor
from graybox.pipeline.study.step_cache import FinishedStep, StepCache
from graybox.pipeline.study.steps import StudyStep
from graybox.progress import Progress
from graybox.store.entries import Entry
from graybox.store.study_results import Failure


@dataclass
class PlanLine:
    """A line of the plan counts the models that differ only in their seed."""

    task: str
    kind: str
    label: str
    models: int = 0
    done: int = 0


class Scheduler:
    """A scheduler runs the steps that are not in the cache.

    In a dry run it has no executor, so it only finds the steps that are done.
    """

    def __init__(
        self, step_cache: StepCache, executor: Executor | None, steps: int, progress: Progress
    ) -> None:
        self._step_cache, self._executor, self._progress = step_cache, executor, progress
        self._planned, self._completed = steps, 0
        self._steps: dict[str, asyncio.Task[FinishedStep | None]] = {}
        self.lines: dict[tuple[str, str, str], PlanLine] = {}
        self.failures: list[Failure] = []
        self.ran = self.reused = 0

    @property
    def is_dry(self) -> bool:
        return self._executor is None

    def owns(self, model: Entry) -> bool:
        """Tell whether the model is in the study's profile, and this run may write to it."""
        return not self.is_dry and model.profile == self._step_cache.profile.name

    def count(self, task: str, kind: str, label: str, *, is_done: bool) -> None:
        """Count one model in its line of the plan."""
        line = self.lines.setdefault((task, kind, label), PlanLine(task, kind, label))
        line.models, line.done = line.models + 1, line.done + is_done

    async def do(self, step: StudyStep) -> FinishedStep | None:
        """Run the step, or reuse its result. Return None if it fails or a dry run skips it."""
        if step.key not in self._steps:
            self._steps[step.key] = asyncio.create_task(self._do(step))
        done = await self._steps[step.key]
        self._completed += 1
        self._progress("Steps", self._completed, self._planned)
        return done

    async def _do(self, step: StudyStep) -> FinishedStep | None:
        if done := self._step_cache.find(step.key):
            self.reused += 1
            return done
        if self._executor is None:
            return None

        def report(task: str, done: int, total: int, note: str = "") -> None:
            status = f"{step.title} ({task} {100 * done // max(total, 1)} %)"
            self._progress("Steps", self._completed, self._planned, status)

        folder = self._step_cache.scratch / step.key
        try:
            outcome = await self._executor.perform(step, folder, report)
            self.ran += 1
            return self._step_cache.enter(step.key, step.title, outcome, folder)
        except GrayboxError as error:
            self.failures.append(Failure(step.title, str(error)))
            return None
        finally:
            shutil.rmtree(folder, ignore_errors=True)
