"""The course of a study: oracles, the best one's datasets, and trees from the best of those."""

from asyncio import gather
from collections.abc import Awaitable, Iterable
from statistics import fmean, pstdev
from typing import Any, TypeVar

from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.pipeline.dataset_samples import dataset_card
from graybox.pipeline.study.experiment_file import DatasetCell, TreeCell
from graybox.pipeline.study.model_labels import (
    apart_from_others,
    dataset_label,
    oracle_label,
    tree_label,
    varied,
)
from graybox.pipeline.study.plan import DatasetGroup, OracleSource, Task
from graybox.pipeline.study.scheduler import Scheduler
from graybox.pipeline.study.scoring import score_images, score_play
from graybox.pipeline.study.step_cache import FinishedStep
from graybox.pipeline.study.steps import StepOutcome, StudyStep
from graybox.pipeline.worker_verbs import make_dataset, make_oracle, make_tree
from graybox.settings.verbs import StudySettings
from graybox.settings.view_names import ORACLE_VIEWS
from graybox.store.cards import OracleCard, TreeCard
from graybox.store.entries import Entry, Score
from graybox.store.study_results import (
    DatasetResult,
    ModelResult,
    OracleResult,
    StudyScores,
    TaskResult,
    TreeResult,
)
from graybox.store.tree_file import read_tree
from graybox.trees.complexity import complexity_of
from graybox.views.named_views import has_named_views

_Result = TypeVar("_Result")
_Model = TypeVar("_Model", bound=ModelResult)


class TaskRun:
    """Of one task. Whatever failed, or in a dry run is still to do, is None and drops out."""

    def __init__(self, task: Task, settings: StudySettings, scheduler: Scheduler) -> None:
        self._task, self._settings, self._scheduler = task, settings, scheduler

    async def run(self) -> TaskResult:
        task = self._task
        oracles = await _all(map(self._oracle, task.oracles))
        best = max(oracles, key=lambda oracle: oracle[0].scores.choice, default=None)
        if self._scheduler.is_dry and len(oracles) < len(task.oracles):
            best = None
        teacher = best[1:] if best else None
        chance, *branches = await gather(
            self._chance(teacher[1] if teacher else task.env),
            *(self._branch(datasets, teacher) for datasets in task.datasets),
        )
        files = [dataset_card(some.file) for some in task.datasets if some.file]
        return TaskResult(
            task.name,
            task.env.action_space.bin_names(),
            files[0].test_images if files else 0,
            chance,
            _once(oracle[0] for oracle in oracles),
            _once(dataset for branch in branches for dataset in branch[0]),
            _once(tree for branch in branches for tree in branch[1]),
        )

    async def _chance(self, env: EnvSpec) -> Any:
        return await self._scores("random play", None, env) if env.can_play else None

    async def _oracle(self, source: OracleSource) -> tuple[OracleResult, Entry, EnvSpec] | None:
        cell, label = source.cell, oracle_label(source)
        done: FinishedStep | None = FinishedStep(StepOutcome(), source.file)
        if not cell.use:
            told = (source.env, cell.algo, cell.steps, cell.settings)
            done = await self._do(label, cell.settings.seed, make_oracle, (source.file,), told)
        model = done.model if done else None
        scores = await self._scores(label, model, source.env) if model else None
        self._scheduler.count(self._task.name, "Oracle", label, is_done=scores is not None)
        if not (done and model and scores):
            return None
        card, made = model.card, (source.file or model).card.made.settings
        view = made.get("view") or ORACLE_VIEWS.get(made.get("preset", ""), "own view")
        seen = [view, made.get("threshold")]
        result = OracleResult(
            **_made(done, model, cell.settings),
            algo=card.algo if isinstance(card, OracleCard) else "tree",
            view=", ".join(filter(None, seen)) if has_named_views(card.env) else "features",
            steps=cell.steps or getattr(card, "steps", 0),
            scores=scores,
        )
        return result, model, source.env

    async def _branch(
        self, datasets: DatasetGroup, oracle: tuple[Entry, EnvSpec] | None
    ) -> tuple[list[DatasetResult], list[TreeResult]]:
        made = await _all(self._dataset(cell, datasets, oracle) for cell in datasets.cells)
        if not datasets.cells[0].keeps_all:
            is_open = self._scheduler.is_dry and len(made) < len(datasets.cells)
            kept = [] if is_open else sorted(made, key=lambda one: _rank(one[0]))[:1]
        else:
            kept = made
        files: list[Entry | None] = [file for _, file in kept]
        asked = oracle[0] if oracle and not datasets.file else datasets.recorder
        apart = apart_from_others(datasets, self._task)
        trees = await _all(
            self._tree(cell, datasets.steps, apart, file, asked)
            for file in files + [None] * (datasets.kept - len(files))
            for cell in self._task.trees_for(datasets)
        )
        return [structs.replace(result, is_kept=file in files) for result, file in made], trees

    async def _dataset(
        self, cell: DatasetCell, datasets: DatasetGroup, oracle: tuple[Entry, EnvSpec] | None
    ) -> tuple[DatasetResult, Entry] | None:
        label, done = (
            dataset_label(cell),
            datasets.file and FinishedStep(StepOutcome(), datasets.file),
        )
        if oracle and not done:
            told = (oracle[1], cell.steps, cell.settings)
            done = await self._do(label, cell.settings.seed, make_dataset, oracle[:1], told)
        self._scheduler.count(self._task.name, "Dataset", label, is_done=done is not None)
        if not (done and done.model):
            return None
        returns = dataset_card(done.model).returns
        mean = fmean(returns) if returns else None
        made = _made(done, done.model, cell.settings)
        result = DatasetResult(**made, steps=datasets.steps, mean_return=mean, is_kept=False)
        return result, done.model

    async def _tree(
        self,
        cell: TreeCell,
        samples: int,
        apart: dict[str, str],
        dataset: Entry | None,
        oracle: Entry | None,
    ) -> TreeResult | None:
        request, done, scores = cell.request, None, None
        label = tree_label(cell, samples, apart)
        asked = self._task.teachers.get(request.teacher or "")
        files = (dataset, asked or (oracle if request.plays_rounds else None))
        if dataset:
            told = (request.type, request.changed())
            done = await self._do(label, request.seed, make_tree, files, told)
        if dataset and done and done.model:
            scores = await self._scores(label, done.model, dataset.card.env, dataset)
        self._scheduler.count(self._task.name, "Tree", label, is_done=scores is not None)
        if not (done and done.model and scores and isinstance(card := done.model.card, TreeCard)):
            return None
        return TreeResult(
            **_made(done, done.model, request, **apart),
            type=request.type,
            mode=card.mode,
            samples=samples,
            leaves=card.leaves,
            depth=card.made.settings.get("depth") or card.depth,
            epochs=card.made.settings.get("epochs"),
            growth_epochs=card.made.settings.get("growth_epochs"),
            complexity=complexity_of(read_tree(done.model.path, card)),
            scores=scores,
        )

    async def _do(
        self, label: str, seed: int, verb: Any, files: tuple[Entry | None, ...], told: Any
    ) -> FinishedStep | None:
        title = f"{self._task.name}: {label}, seed {seed}"
        return await self._scheduler.do(StudyStep(title, verb, files, told))

    async def _scores(
        self, label: str, model: Entry | None, env: EnvSpec, dataset: Entry | None = None
    ) -> StudyScores | None:
        title, games = f"{self._task.name}: scoring {label}", self._settings.episodes
        step = StudyStep(title, score_play, (model,), (env, games, self._settings.choice_episodes))
        if not env.can_play:
            step = StudyStep(title, score_images, (model, dataset))
        done = await self._scheduler.do(step)
        scores = done.outcome.scores if done else None
        is_home = model and self._scheduler.owns(model) and model.card.env == env
        if model and scores and is_home and not model.notes_path.exists():
            _note(model, scores, dataset_card(dataset).test_images if dataset else 0)
        return scores


async def _all(results: Iterable[Awaitable[_Result | None]]) -> list[_Result]:
    return [result for result in await gather(*results) if result is not None]


def _once(models: Iterable[_Model]) -> list[_Model]:
    """Two grids may overlap."""
    return list({model.ref: model for model in models}.values())


def _rank(dataset: DatasetResult) -> float:
    return float("inf") if dataset.mean_return is None else -dataset.mean_return


def _made(done: FinishedStep, model: Entry, settings: Any, **more: str) -> dict[str, Any]:
    return {
        "ref": model.ref,
        "id": model.card.id,
        "settings": varied(settings) | more,
        "seed": settings.seed,
        "seconds": done.outcome.seconds,
        "curves": done.outcome.curves,
    }


def _note(model: Entry, scores: StudyScores, test_images: int) -> None:
    """So that the gallery and the viewer show the study's score."""
    mean, mode = scores.mean, getattr(model.card, "mode", "")
    if test_images:
        model.note(score=Score.of_images(mean, test_images, 0, mode))
    else:
        model.note(score=Score(mean, pstdev(scores.returns), len(scores.returns), 0, mode))
