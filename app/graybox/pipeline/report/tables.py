"""The tables of one task."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean, stdev
from typing import Any

from graybox.analysis.report_statistics import (
    bootstrap_interval,
    normality,
    paired_test,
)
from graybox.pipeline.report.best_models import (
    Finalist,
    finalists,
    fitted_at_every_size,
    grouped,
    kept,
    recipe,
    why_no_share,
)
from graybox.pipeline.report.current_names import marked_if_gone, viewer_address
from graybox.pipeline.report.measures import measure_of
from graybox.store.study_results import ModelResult, TaskResult, TreeResult

ENOUGH_KEPT = 95
_GROUPING_NOTES = {
    "type": "A row pools all the settings that the experiment gave it, so rows may differ in more.",
    "depth": "The depth that was allowed, or else reached. A row pools all other settings.",
    "samples": "Of the settings that were fitted at every size.",
}


@dataclass(frozen=True)
class Link:
    """A link is a table cell that opens a model in the viewer."""

    text: str
    address: str


class Probability(float):
    """A probability is a p-value, which is shown to three decimals or as "< 0.001"."""


TableCell = str | int | float | Link | None
Row = dict[str, TableCell]


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    note: str
    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        """The names of the columns that hold at least one value."""
        filled = {name for row in self.rows for name, cell in row.items() if cell is not None}
        named = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in named if name in filled]

    @property
    def numeric(self) -> set[str]:
        """The names of the columns that hold numbers."""
        cells = (cell for row in self.rows for cell in row.items())
        return {name for name, cell in cells if isinstance(cell, int | float)}


def tables_of(task: TaskResult, max_nodes: int) -> dict[str, Table]:
    chosen = finalists(task, max_nodes)
    measure = measure_of(task)
    tables = [
        Table(
            "comparison",
            "The chosen models",
            f"The 95 % interval is {measure.interval_name}. {why_no_share(task) or ''}".rstrip(),
            [_finalist_row(task, finalist) for finalist in chosen],
        ),
        Table(
            "tests",
            "Tests",
            "Normal p is Shapiro and Wilk's: below 0.05, the returns are not normal. Oracle p is "
            "Wilcoxon's signed-rank test, game by game: below 0.05, the two differ. The gap has "
            "its 95 % bootstrap interval. Returns that never differ have no test.",
            [
                _test_row(task, compared)
                for compared in chosen
                if compared.model and measure.has_episodes
            ],
        ),
        *_groupings(task),
        Table(
            "samples-needed",
            "Samples needed",
            f"The smallest dataset from which a setting keeps {ENOUGH_KEPT} % on average.",
            list(_samples_needed(task)),
        ),
        Table("oracles", "All oracles", "", list(_oracle_rows(task))),
        Table("datasets", "All datasets", "", list(_dataset_rows(task))),
        Table("trees", "All trees", "", list(_tree_rows(task))),
    ]
    return {table.key: table for table in tables if table.rows}


def _finalist_row(task: TaskResult, finalist: Finalist) -> Row:
    model, scores = finalist.model, finalist.scores
    tree = model if isinstance(model, TreeResult) else None
    low, high = measure_of(task).interval(scores)
    return {
        "Role": finalist.role,
        "Model": _link(recipe(model), model) if model else None,
        "Mode": tree.mode if tree else None,
        "Samples": tree.samples if tree else None,
        "Nodes": tree.complexity.nodes if tree else None,
        "Numbers": tree.complexity.numbers if tree else None,
        "Φ": tree.complexity.phi_mean if tree else None,
        measure_of(task).title: scores.mean,
        "From": low,
        "To": high,
        "Kept %": kept(task, scores.mean) if tree else None,
    }


def _test_row(task: TaskResult, finalist: Finalist) -> Row:
    returns, oracle = finalist.scores.returns, task.best_oracle
    row: Row = {
        "Role": finalist.role,
        "SD": stdev(returns),
        "Normal p": _probability(normality(returns)),
    }
    if oracle and finalist.model is not oracle:
        gaps = [
            score - oracle_score
            for score, oracle_score in zip(returns, oracle.scores.returns, strict=True)
        ]
        low, high = bootstrap_interval(gaps)
        row |= {"Gap to oracle": fmean(gaps), "From": low, "To": high}
        row["Oracle p"] = _probability(paired_test(gaps))
    return row


def _probability(value: float | None) -> Probability | None:
    return None if value is None else Probability(value)


def _groupings(task: TaskResult) -> Iterator[Table]:
    """Yield the tables that average the trees by type, depth, dataset size, epochs and setting."""
    groupings: dict[str, tuple[str, dict[str, Callable[[TreeResult], Any]]]] = {
        "type": ("tree type", {}),
        "depth": ("depth", {"Depth": lambda tree: tree.depth}),
        "samples": ("dataset size", {"Samples": lambda tree: tree.samples}),
        "epochs": (
            "growth and refinement epochs",
            {"Growth epochs": lambda tree: tree.growth_epochs, "Epochs": lambda tree: tree.epochs},
        ),
        "setting": ("setting", {"Setting": recipe, "Samples": lambda tree: tree.samples}),
    }
    for key, (title, extra_axes) in groupings.items():
        axes = {"Type": lambda tree: tree.type, "Mode": lambda tree: tree.mode} | extra_axes
        trees = [tree for tree in task.trees if key != "epochs" or tree.epochs]
        trees = fitted_at_every_size(trees) if key == "samples" else trees
        groups = grouped(trees, lambda tree: tuple(value_of(tree) for value_of in axes.values()))  # noqa: B023
        order = sorted(groups, key=_sortable)
        rows = [
            dict(zip(axes, values, strict=True)) | _summary(task, groups[values])
            for values in order
        ]
        yield Table(f"by-{key}", f"By {title}", _GROUPING_NOTES.get(key, ""), rows)


def _sortable(values: Sequence[Any]) -> list[Any]:
    """Return a sort key that orders numbers by value, so that depth 10 comes after depth 9."""
    padded = partial(re.sub, r"\d+", lambda digits: digits[0].zfill(12))
    return [padded(value) if isinstance(value, str) else value or 0 for value in values]


def _summary(task: TaskResult, trees: list[TreeResult]) -> Row:
    means = [tree.scores.mean for tree in trees]
    numbers = [tree.complexity.numbers for tree in trees if tree.complexity.numbers]
    return {
        "Trees": len(trees),
        "Nodes": fmean(tree.complexity.nodes for tree in trees),
        "Numbers": fmean(numbers) if len(numbers) == len(trees) else None,
        "Φ": fmean(tree.complexity.phi_mean for tree in trees),
        measure_of(task).title: fmean(means),
        "SD": stdev(means) if len(means) > 1 else None,
        "Kept %": kept(task, fmean(means)),
    }


def _samples_needed(task: TaskResult) -> Iterator[Row]:
    for name, trees in grouped(task.trees if kept(task, 0) is not None else [], recipe).items():
        by_size = grouped(trees, lambda tree: tree.samples)
        shares = {
            n: kept(task, fmean(t.scores.mean for t in group)) for n, group in by_size.items()
        }
        enough = [size for size, share in shares.items() if (share or 0) >= ENOUGH_KEPT]
        if len(by_size) > 1:
            yield {"Setting": name, "Samples": min(enough, default=f"Over {max(by_size):,}")}


def _name_and_seed(model: ModelResult) -> Row:
    return {"Name": _link(model.ref.partition("/")[2], model), "Seed": model.seed}


def _link(text: str, model: ModelResult) -> Link | str:
    address = viewer_address(model)
    return Link(text, address) if address else marked_if_gone(text, model)


def _oracle_rows(task: TaskResult) -> Iterator[Row]:
    for oracle in task.oracles:
        facts: Row = {"Algorithm": oracle.algo, "View": oracle.view, "Steps": oracle.steps}
        scores = {"For choosing": oracle.scores.choice, "Score": oracle.scores.mean}
        yield _name_and_seed(oracle) | facts | scores | {"Seconds": oracle.seconds or None}


def _dataset_rows(task: TaskResult) -> Iterator[Row]:
    for dataset in task.datasets:
        yield {
            "Name": marked_if_gone(dataset.ref.partition("/")[2], dataset),
            "Seed": dataset.seed,
            "Samples": dataset.steps,
            "Mean return": dataset.mean_return,
            "Kept": "yes" if dataset.is_kept else "no",
        }


def _tree_rows(task: TaskResult) -> Iterator[Row]:
    for tree in task.trees:
        yield _name_and_seed(tree) | {
            "Setting": recipe(tree),
            "Mode": tree.mode,
            "Samples": tree.samples,
            "Nodes": tree.complexity.nodes,
            "Numbers": tree.complexity.numbers,
            "Φ": tree.complexity.phi_mean,
            "Parameters": tree.complexity.parameters,
            "For choosing": tree.scores.choice,
            measure_of(task).title: tree.scores.mean,
            "Kept %": kept(task, tree.scores.mean),
            "Seconds": tree.seconds,
        }
