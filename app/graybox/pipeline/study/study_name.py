"""Naming a study, so that one experiment's report is not replaced by another's."""

from collections.abc import Iterator
from dataclasses import replace
from os import fsencode
from typing import Any

import msgspec
from msgspec import structs

from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.study.experiment_file import Experiment
from graybox.pipeline.study.model_labels import FROM, changed_settings
from graybox.pipeline.study.plan import Task
from graybox.pipeline.study.step_cache import by_content
from graybox.store.names import free_name
from graybox.store.profiles import Profile
from graybox.store.safe_files import DamageError
from graybox.store.storage import Storage
from graybox.store.study_results import ModelResult, TaskResult, has_study, read_study
from graybox.store.versioned_json import content_id


class OtherStudyError(GrayboxError):
    """An OtherStudyError says that a study's name is taken by another experiment."""


def study_name(experiment: Experiment) -> str:
    return experiment.settings.name or as_name(experiment.path.stem)


def source_of(experiment: Experiment) -> str:
    return content_id([fsencode(experiment.path.resolve())])


def under_free_name(storage: Storage, experiment: Experiment, tasks: list[Task]) -> Experiment:
    """Return the experiment, with a number after its name if another one has that name."""
    name = study_name(experiment)
    free = free_name(name, lambda own: _holds_other(storage.profile_for(own), experiment, tasks))
    if free == name:
        return experiment
    return replace(experiment, settings=structs.replace(experiment.settings, name=free))


def check_own_report(storage: Storage, experiment: Experiment, tasks: list[Task]) -> None:
    name = study_name(experiment)
    if (free := study_name(under_free_name(storage, experiment, tasks))) != name:
        raise OtherStudyError(
            f"The study {name} is of another experiment, whose report this one would replace. "
            f'To keep both, write name = "{free}" at the top of {experiment.path.name}.'
        )


def _holds_other(profile: Profile, experiment: Experiment, tasks: list[Task]) -> bool:
    """Tell whether the profile holds the report of another experiment.

    An experiment is the same if it still has all the report's tasks and, unless it is the very
    file that made the report, all its models too.
    """
    try:
        study = read_study(profile) if has_study(profile) else None
    except DamageError:
        study = None
    if study is None:
        return False
    planned, stored = {task.name.casefold(): task for task in tasks}, by_content(profile)
    for reported in study.tasks:
        if (task := planned.get(reported.name.casefold())) is None:
            return True
        # A task's name need not say what it plays, but its recordings do.
        recordings = filter(None, (stored.get((own.id, None)) for own in reported.datasets))
        if any(entry.card.env.identity != task.env.identity for entry in recordings):
            return True
        if study.source != source_of(experiment) and not _has_all_models(task, reported):
            return True
    return False


def _has_all_models(task: Task, reported: TaskResult) -> bool:
    planned = set(_planned_models(task))

    def is_planned(model: ModelResult, *kind: object) -> bool:
        settings = {name: value for name, value in model.settings.items() if name != FROM}
        return model.id in planned or _recipe(settings, model.seed, *kind) in planned

    return (
        all(is_planned(own, own.algo.upper(), own.steps) for own in reported.oracles)
        and all(is_planned(own, own.steps) for own in reported.datasets)
        and all(is_planned(own, own.type, own.samples) for own in reported.trees)
    )


def _planned_models(task: Task) -> Iterator[str]:
    """Yield the id of each stored model that is used, and the recipe of each that is made."""

    def made(settings: Any, *kind: object) -> str:
        return _recipe(changed_settings(settings), settings.seed, *kind)

    for source in task.oracles:
        cell, used = source.cell, source.cell.use and source.file
        yield used.card.id if used else made(cell.settings, cell.algo.upper(), cell.steps)
    for group in task.datasets:
        for own in group.cells:
            yield group.file.card.id if group.file else made(own.settings, group.steps)
        for tree in task.trees_for(group):
            yield made(tree.request, tree.request.type, group.steps)


def _recipe(settings: dict[str, Any], seed: int, *kind: object) -> str:
    return msgspec.json.encode([kind, settings, seed], order="sorted").decode()
