"""Run an experiment, or say what running it would do."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from graybox.pipeline.importing import Tell
from graybox.pipeline.naming import as_name
from graybox.pipeline.study.course import Course
from graybox.pipeline.study.engines import Engine
from graybox.pipeline.study.finding import importing
from graybox.pipeline.study.ledger import Ledger
from graybox.pipeline.study.plan import Find, Task, plan_tasks
from graybox.pipeline.study.scheduler import Line, Scheduler
from graybox.progress import Progress, quietly
from graybox.settings.experiment import Experiment
from graybox.store.storage import Storage
from graybox.store.studies import Study, TaskResult, write_study


@dataclass(frozen=True)
class Run:
    study: Study
    ran: int
    reused: int


def dry_run(storage: Storage, experiment: Experiment, tell: Tell) -> list[Line]:
    """It writes nothing to the storage."""
    ledger = Ledger(storage.profile_for(name_of(experiment)))
    with TemporaryDirectory() as scratch:
        find = importing(storage, experiment.path.parent, ledger, tell, Path(scratch))
        tasks = plan_tasks(storage, experiment, find)
        scheduler = Scheduler(ledger, None, 0, quietly)
        asyncio.run(_courses(experiment, tasks, scheduler))
    places = {task.name: place for place, task in enumerate(tasks)}
    kinds = ("Oracle", "Dataset", "Tree")
    return sorted(scheduler.lines.values(), key=lambda x: (places[x.task], kinds.index(x.kind)))


def run_study(
    storage: Storage,
    experiment: Experiment,
    engine: Callable[[], AbstractContextManager[Engine]],
    progress: Progress,
    tell: Tell,
    find: Find | None = None,
    scratch: Path | None = None,
) -> Run:
    profile, settings = storage.profile_for(name_of(experiment)), experiment.settings
    ledger = Ledger(profile, scratch)
    find = find or importing(storage, experiment.path.parent, ledger, tell)
    tasks = plan_tasks(storage, experiment, find)
    profile.prepare()
    with ledger.claimed():
        with engine() as started:
            scheduler = Scheduler(ledger, started, sum(task.steps for task in tasks), progress)
            results = asyncio.run(_courses(experiment, tasks, scheduler))
        study = Study(
            profile.name,
            datetime.now(UTC).replace(microsecond=0),
            settings.episodes,
            settings.choice_episodes,
            settings.max_nodes,
            results,
            sorted(scheduler.failures, key=lambda failure: failure.step),
        )
        write_study(profile, study)
    return Run(study, scheduler.ran, scheduler.reused)


def name_of(experiment: Experiment) -> str:
    return experiment.settings.name or as_name(experiment.path.stem)


async def _courses(
    experiment: Experiment, tasks: list[Task], scheduler: Scheduler
) -> list[TaskResult]:
    courses = (Course(task, experiment.settings, scheduler).run() for task in tasks)
    return await asyncio.gather(*courses)
