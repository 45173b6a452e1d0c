"""Running one task of a study: its oracles, the best oracle's datasets, and their trees."""

from asyncio import gather
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from statistics import fmean, pstdev
from typing import Any, TypeVar

from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.pipeline.dataset_samples import dataset_card
from graybox.pipeline.study.experiment_file import DatasetCell, TreeCell
from graybox.pipeline.study.model_labels import (
    changed_settings,
    dataset_label,
    distinguishing_settings,
    oracle_label,
    tree_label,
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
from graybox.store.entries import Entry, GoneError, Score
from graybox.store.study_results import (
    DatasetResult,
    ModelResult,
    OracleResult,
    StudyComplexity,
    StudyScores,
    TaskResult,
    TreeResult,
)
from graybox.store.tree_file import read_tree
from graybox.views.named_views import has_named_views

_Result = TypeVar("_Result")
_Model = TypeVar("_Model", bound=ModelResult)


class TaskRun:
    """A task run asks the scheduler for the steps of one task, and collects their results.

    A step that failed, or that a dry run has not done, gives None and is left out of the results.
    """

    def __init__(self, task: Task, settings: StudySettings, scheduler: Scheduler) -> None:
        self._task, self._settings, self._scheduler = task, settings, scheduler

    async def run(self) -> TaskResult:
        task = self._task
        oracles = await _gather_finished(map(self._oracle, task.oracles))
        best = max(oracles, key=lambda oracle: oracle[0].scores.choice, default=None)
        if self._scheduler.is_dry and len(oracles) < len(task.oracles):
            best = None
        best_oracle = best[1:] if best else None
        chance, *branches = await gather(
            self._random_play_scores(best_oracle[1] if best_oracle else task.env),
            *(self._datasets_and_trees(datasets, best_oracle) for datasets in task.datasets),
        )
        files = [dataset_card(group.file) for group in task.datasets if group.file]
        return TaskResult(
            task.name,
            task.env.action_space.bin_names(),
            files[0].test_images if files else 0,
            chance,
            _without_duplicates(oracle[0] for oracle in oracles),
            _without_duplicates(dataset for branch in branches for dataset in branch[0]),
            _without_duplicates(tree for branch in branches for tree in branch[1]),
        )

    async def _random_play_scores(self, env: EnvSpec) -> Any:
        return await self._scores("random play", None, env) if env.can_play else None

    async def _oracle(self, source: OracleSource) -> tuple[OracleResult, Entry, EnvSpec] | None:
        cell, label = source.cell, oracle_label(source)
        done: FinishedStep | None = FinishedStep(StepOutcome(), source.file)
        if not cell.use:
            arguments = (source.env, cell.algo, cell.steps, cell.settings)
            done = await self._do(label, cell.settings.seed, make_oracle, (source.file,), arguments)
        model = done.model if done else None
        scores = await self._scores(label, model, source.env) if model else None
        self._scheduler.count(self._task.name, "Oracle", label, is_done=scores is not None)
        if not (done and model and scores):
            return None
        card, training = model.card, (source.file or model).card.made.settings
        view = training.get("view") or ORACLE_VIEWS.get(training.get("preset", ""), "own view")
        view_parts = [view, training.get("threshold")]
        result = OracleResult(
            **_common_fields(done, model, cell.settings),
            algo=card.algo if isinstance(card, OracleCard) else "tree",
            view=", ".join(filter(None, view_parts)) if has_named_views(card.env) else "features",
            steps=cell.steps or getattr(card, "steps", 0),
            scores=scores,
        )
        return result, model, source.env

    async def _datasets_and_trees(
        self, datasets: DatasetGroup, oracle: tuple[Entry, EnvSpec] | None
    ) -> tuple[list[DatasetResult], list[TreeResult]]:
        """Record a group's datasets, and fit trees to the best of them, or to all that are kept."""
        made = await _gather_finished(
            self._dataset(cell, datasets, oracle) for cell in datasets.cells
        )
        if not datasets.cells[0].keeps_all:
            is_undecided = self._scheduler.is_dry and len(made) < len(datasets.cells)
            kept = [] if is_undecided else sorted(made, key=lambda pair: _rank(pair[0]))[:1]
        else:
            kept = made
        files: list[Entry | None] = [file for _, file in kept]
        dagger_oracle = oracle[0] if oracle and not datasets.file else datasets.recorder
        distinguishing = distinguishing_settings(datasets, self._task)
        trees = await _gather_finished(
            self._tree(cell, datasets.steps, distinguishing, file, dagger_oracle)
            for file in files + [None] * (datasets.kept - len(files))
            for cell in self._task.trees_for(datasets)
        )
        return [structs.replace(result, is_kept=file in files) for result, file in made], trees

    async def _dataset(
        self, cell: DatasetCell, datasets: DatasetGroup, oracle: tuple[Entry, EnvSpec] | None
    ) -> tuple[DatasetResult, Entry] | None:
        label = dataset_label(cell)
        done = datasets.file and FinishedStep(StepOutcome(), datasets.file)
        if oracle and not done:
            arguments = (oracle[1], cell.steps, cell.settings)
            done = await self._do(label, cell.settings.seed, make_dataset, oracle[:1], arguments)
        self._scheduler.count(self._task.name, "Dataset", label, is_done=done is not None)
        if not (done and done.model):
            return None
        returns = dataset_card(done.model).returns
        mean = fmean(returns) if returns else None
        fields = _common_fields(done, done.model, cell.settings)
        result = DatasetResult(**fields, steps=datasets.steps, mean_return=mean, is_kept=False)
        return result, done.model

    async def _tree(
        self,
        cell: TreeCell,
        samples: int,
        distinguishing: dict[str, str],
        dataset: Entry | None,
        oracle: Entry | None,
    ) -> TreeResult | None:
        request, done, scores = cell.request, None, None
        label = tree_label(cell, samples, distinguishing)
        teacher = self._task.teachers.get(request.teacher or "")
        files = (dataset, teacher or (oracle if request.plays_rounds else None))
        if dataset:
            arguments = (request.type, request.changed())
            done = await self._do(label, request.seed, make_tree, files, arguments)
        if dataset and done and done.model and isinstance(card := done.model.card, TreeCard):
            # The file is read at once, because it may be renamed while the tree is scored.
            complexity = StudyComplexity.of(read_tree(done.model.path, card))
            scores = await self._scores(label, done.model, dataset.card.env, dataset)
        self._scheduler.count(self._task.name, "Tree", label, is_done=scores is not None)
        if not (done and done.model and scores and isinstance(card, TreeCard)):
            return None
        return TreeResult(
            **_common_fields(done, done.model, request, **distinguishing),
            type=request.type,
            mode=card.mode,
            samples=samples,
            leaves=card.leaves,
            depth=card.made.settings.get("depth") or card.depth,
            epochs=card.made.settings.get("epochs"),
            growth_epochs=card.made.settings.get("growth_epochs"),
            complexity=complexity,
            scores=scores,
        )

    async def _do(
        self, label: str, seed: int, verb: Any, files: tuple[Entry | None, ...], arguments: Any
    ) -> FinishedStep | None:
        title = f"{self._task.name}: {label}, seed {seed}"
        return await self._scheduler.do(StudyStep(title, verb, files, arguments))

    async def _scores(
        self, label: str, model: Entry | None, env: EnvSpec, dataset: Entry | None = None
    ) -> StudyScores | None:
        title, games = f"{self._task.name}: scoring {label}", self._settings.episodes
        step = StudyStep(title, score_play, (model,), (env, games, self._settings.choice_episodes))
        if not env.can_play:
            step = StudyStep(title, score_images, (model, dataset))
        done = await self._scheduler.do(step)
        scores = done.outcome.scores if done else None
        is_own_env = model and self._scheduler.owns(model) and model.card.env == env
        if model and scores and is_own_env and not model.notes_path.exists():
            with suppress(GoneError):  # The report keeps the score of a model that was removed.
                _save_score(model, scores, dataset_card(dataset).test_images if dataset else 0)
        return scores


async def _gather_finished(results: Iterable[Awaitable[_Result | None]]) -> list[_Result]:
    return [result for result in await gather(*results) if result is not None]


def _without_duplicates(models: Iterable[_Model]) -> list[_Model]:
    """Keep each model once, because two grids may overlap."""
    return list({model.ref: model for model in models}.values())


def _rank(dataset: DatasetResult) -> float:
    """Return a sort key that puts the highest mean return first."""
    return float("inf") if dataset.mean_return is None else -dataset.mean_return


def _common_fields(done: FinishedStep, model: Entry, settings: Any, **more: str) -> dict[str, Any]:
    """Return the fields that the results of oracles, datasets and trees share."""
    return {
        "ref": model.ref,
        "id": model.card.id,
        "settings": changed_settings(settings) | more,
        "seed": settings.seed,
        "seconds": done.outcome.seconds,
        "curves": done.outcome.curves,
    }


def _save_score(model: Entry, scores: StudyScores, test_images: int) -> None:
    """Save the study's score in the model's notes, so that the gallery and the viewer show it."""
    mean, mode = scores.mean, getattr(model.card, "mode", "")
    if test_images:
        model.record_result(score=Score.of_images(mean, test_images, 0, mode))
    else:
        model.record_result(score=Score(mean, pstdev(scores.returns), len(scores.returns), 0, mode))
