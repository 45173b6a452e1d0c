"""Sorting an experiment's cells into tasks, and checking them before anything runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec import structs

from graybox.envs.resolving import env_for_model, resolve_env
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, one_of
from graybox.fitters.resolve_settings import resolve_settings
from graybox.pipeline.dataset_samples import dataset_card
from graybox.pipeline.importing.options import ImportOptions
from graybox.pipeline.oracle_lookup import oracle_entry
from graybox.pipeline.study.experiment_file import (
    DatasetCell,
    Experiment,
    GridCell,
    OracleCell,
    TreeCell,
    check_study_size,
    located,
)
from graybox.store.cards import DatasetCard
from graybox.store.entries import Entry
from graybox.store.storage import Storage

Find = Callable[[str, ImportOptions], Entry]
"""A function that returns the stored file that a reference or a path names."""


@dataclass(frozen=True)
class OracleSource:
    """An oracle source is an oracle that a study trains, or a stored one that it uses."""

    cell: OracleCell
    env: EnvSpec
    file: Entry | None
    """The stored oracle to use, or to continue training from."""


@dataclass
class DatasetGroup:
    """A dataset group holds datasets that differ only in their seed."""

    cells: list[DatasetCell]
    steps: int
    file: Entry | None = None
    recorder: Entry | None = None
    """The oracle that recorded `file`, if DAgger needs it."""

    @property
    def kept(self) -> int:
        """The number of these datasets that trees are fitted to."""
        return len(self.cells) if self.cells[0].keeps_all else 1


@dataclass
class Task:
    """A task is one game or set of images, with the oracles, datasets and trees planned for it."""

    name: str
    env: EnvSpec
    oracles: list[OracleSource] = field(default_factory=list)
    datasets: list[DatasetGroup] = field(default_factory=list)
    trees: list[TreeCell] = field(default_factory=list)
    teachers: dict[str, Entry] = field(default_factory=dict)

    def trees_for(self, datasets: DatasetGroup) -> list[TreeCell]:
        return [cell for cell in self.trees if not cell.samples or datasets.steps in cell.samples]

    @property
    def models(self) -> int:
        """The number of oracles, datasets and trees."""
        made = (
            len(group.cells) + group.kept * len(self.trees_for(group)) for group in self.datasets
        )
        return len(self.oracles) + sum(made)

    @property
    def steps(self) -> int:
        """The number of study steps.

        Each model takes a step to make, unless a stored one is used, and a step to score, unless it
        is a dataset. Scoring random play takes one more.
        """
        datasets = [cell for group in self.datasets for cell in group.cells]
        used = sum(bool(cell.use) for cell in datasets)
        used += sum(bool(source.cell.use) for source in self.oracles)
        return 2 * self.models - len(datasets) - used + self.env.can_play


def plan_tasks(storage: Storage, experiment: Experiment, find: Find) -> list[Task]:
    tasks: dict[str, Task] = {}
    for oracle in experiment.oracles:
        with located(oracle.table):
            source = _source(oracle, find)
            for task in _find_or_add_tasks(tasks, oracle, source.env):
                task.oracles.append(source)
    for datasets in _group_by_all_but_seed(experiment.datasets):
        with located((first := datasets[0]).table):
            if first.use:
                card = dataset_card(file := find(first.use, ImportOptions()))
                for task in _find_or_add_tasks(tasks, first, card.env):
                    task.datasets.append(DatasetGroup(datasets, card.steps, file))
                continue
            for task in _named_tasks({n: t for n, t in tasks.items() if t.oracles}, first):
                task.datasets.append(DatasetGroup(datasets, first.steps))
    for tree in experiment.trees:
        with located(tree.table):
            _add_tree(tree, _named_tasks(tasks, tree), find)
    for task in tasks.values():
        for group in task.datasets:
            dagger_cells = [cell for cell in task.trees_for(group) if cell.request.plays_rounds]
            if group.file and dagger_cells and task.env.can_play:
                with located(dagger_cells[0].table):
                    group.recorder = oracle_entry(storage, group.file, dagger_cells[0].request)
    with located(experiment.path.name):
        if not tasks:
            raise GrayboxError("It has nothing to study. Add [[oracles]], or [[datasets]] to use.")
        check_study_size(sum(task.models for task in tasks.values()))
    return list(tasks.values())


def _source(cell: OracleCell, find: Find) -> OracleSource:
    if cell.use is None:
        start = find(cell.settings.start, ImportOptions()) if cell.settings.start else None
        return OracleSource(cell, resolve_env(cell.env or "", cell.env_kwargs), start)
    file = find(cell.use, ImportOptions(cell.env, cell.env_kwargs))
    if isinstance(file.card, DatasetCard) or file.card.env.domain == "images":
        raise GrayboxError(f"{cell.use} plays no game. Datasets go under [[datasets]].")
    return OracleSource(cell, env_for_model(file.card.env, cell.env, cell.env_kwargs), file)


def _group_by_all_but_seed(cells: list[DatasetCell]) -> list[list[DatasetCell]]:
    groups: dict[object, list[DatasetCell]] = {}
    for cell in cells:
        rest = structs.replace(cell.settings, seed=0)
        groups.setdefault((cell.table, cell.use, cell.steps, cell.keeps_all, rest), []).append(cell)
    return list(groups.values())


def _find_or_add_tasks(tasks: dict[str, Task], cell: GridCell, env: EnvSpec) -> Iterator[Task]:
    """Yield the tasks that the cell names, or that of its environment. Add any that are new."""
    if not env.can_be_scored:
        raise GrayboxError("A study scores by play. Import that log again, with --env.")
    for name in cell.tasks or [env.id or env.title]:
        task = tasks.setdefault(name.casefold(), Task(name, env))
        if task.env.identity != env.identity:
            raise GrayboxError(
                f"The task {name} is of another environment already, or of other arguments. "
                'Name this one apart, such as: task = "second"'
            )
        yield task


def _named_tasks(tasks: dict[str, Task], cell: GridCell) -> list[Task]:
    """Return the existing tasks that the cell names, or all of them if it names none."""
    if not tasks:
        raise GrayboxError("It has nothing to learn from. Add [[oracles]] and [[datasets]].")
    names = {one_of(name, (t.name for t in tasks.values()), "task") for name in cell.tasks}
    return [task for task in tasks.values() if not names or task.name in names]


def _add_tree(cell: TreeCell, tasks: list[Task], find: Find) -> None:
    for task in tasks:
        sizes = [group.steps for group in task.datasets]
        if not sizes:
            raise GrayboxError(f"The task {task.name} has no dataset. Add [[datasets]] for it.")
        if absent := [size for size in cell.samples if size not in sizes]:
            raise GrayboxError(
                f"The task {task.name} has no dataset of {absent[0]:,} steps. "
                f"Set samples to one of {', '.join(map(str, sizes))}, or name another task."
            )
        with located(task.name):
            resolve_settings(cell.request, task.env)
        if (teacher := cell.request.teacher) and teacher not in task.teachers:
            task.teachers[teacher] = find(teacher, ImportOptions())
        task.trees.append(cell)
