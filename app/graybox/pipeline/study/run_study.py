"""Run an experiment, or say what running it would do."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from graybox.pipeline.importing.options import Tell
from graybox.pipeline.study.experiment_file import Experiment
from graybox.pipeline.study.input_files import importing_file_finder
from graybox.pipeline.study.local_executor import Executor
from graybox.pipeline.study.plan import Find, Task, plan_tasks
from graybox.pipeline.study.scheduler import PlanLine, Scheduler
from graybox.pipeline.study.step_cache import StepCache
from graybox.pipeline.study.study_name import (
    OtherStudyError,
    check_own_report,
    source_of,
    study_name,
)
from graybox.pipeline.study.task_run import TaskRun
from graybox.progress import Progress, no_progress
from graybox.store.storage import Storage
from graybox.store.study_results import Study, TaskResult, write_study


@dataclass(frozen=True)
class StudyRun:
    study: Study
    ran: int
    reused: int


def dry_run(storage: Storage, experiment: Experiment, tell: Tell) -> list[PlanLine]:
    """Return the study's plan, with how much of it is done. Nothing is written to the storage."""
    _warn(experiment, tell)
    step_cache = StepCache(storage.profile_for(study_name(experiment)))
    with TemporaryDirectory() as scratch:
        find = importing_file_finder(
            storage, experiment.path.parent, step_cache, tell, Path(scratch)
        )
        tasks = plan_tasks(storage, experiment, find)
        try:
            check_own_report(storage, experiment, tasks)
        except OtherStudyError as error:
            tell(f"Warning: {error}")
        scheduler = Scheduler(step_cache, None, 0, no_progress)
        asyncio.run(_run_tasks(experiment, tasks, scheduler))
    positions = {task.name: position for position, task in enumerate(tasks)}
    kinds = ("Oracle", "Dataset", "Tree")
    return sorted(scheduler.lines.values(), key=lambda x: (positions[x.task], kinds.index(x.kind)))


def run_study(
    storage: Storage,
    experiment: Experiment,
    make_executor: Callable[[], AbstractContextManager[Executor]],
    progress: Progress,
    tell: Tell,
    find: Find | None = None,
    scratch: Path | None = None,
    *,
    force: bool = False,
) -> StudyRun:
    """Run the steps of the study that are not done yet, and store its results.

    The report of another experiment with the same name is replaced only by `force`.
    """
    _warn(experiment, tell)
    profile, settings = storage.profile_for(study_name(experiment)), experiment.settings
    step_cache = StepCache(profile, scratch)
    find = find or importing_file_finder(storage, experiment.path.parent, step_cache, tell)
    tasks = plan_tasks(storage, experiment, find)
    profile.prepare()
    with step_cache.claimed():
        if not force:
            check_own_report(storage, experiment, tasks)
        with make_executor() as executor:
            scheduler = Scheduler(step_cache, executor, sum(task.steps for task in tasks), progress)
            results = asyncio.run(_run_tasks(experiment, tasks, scheduler))
        study = Study(
            profile.name,
            datetime.now(UTC).replace(microsecond=0),
            settings.episodes,
            settings.choice_episodes,
            settings.max_nodes,
            results,
            sorted(scheduler.failures, key=lambda failure: failure.step),
            source=source_of(experiment),
        )
        write_study(profile, study)
    return StudyRun(study, scheduler.ran, scheduler.reused)


def _warn(experiment: Experiment, tell: Tell) -> None:
    for warning in experiment.warnings():
        tell(f"Warning: {warning}")


async def _run_tasks(
    experiment: Experiment, tasks: list[Task], scheduler: Scheduler
) -> list[TaskResult]:
    runs = (TaskRun(task, experiment.settings, scheduler).run() for task in tasks)
    return await asyncio.gather(*runs)
