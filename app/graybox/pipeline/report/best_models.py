"""What a task's tables and figures have in common."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from graybox.analysis.baselines import kept_share
from graybox.pipeline.study.model_labels import spelt
from graybox.store.study_results import OracleResult, StudyScores, TaskResult, TreeResult

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Finalist:
    role: str
    scores: StudyScores
    model: OracleResult | TreeResult | None


def finalists(task: TaskResult, max_nodes: int) -> list[Finalist]:
    best, small = task.best_tree(), task.best_tree(max_nodes)
    chosen: dict[str, OracleResult | TreeResult | None] = {"Oracle": task.best_oracle}
    if best is small:
        chosen[f"Best tree, within {max_nodes} nodes"] = best
    else:
        chosen |= {"Best tree": best, f"Best within {max_nodes} nodes": small}
    found = [Finalist(role, model.scores, model) for role, model in chosen.items() if model]
    return found + ([Finalist("Random play", task.chance, None)] if task.chance else [])


def kept(task: TaskResult, score: float) -> float | None:
    """None where the oracle has no gain over random play."""
    oracle, chance = task.best_oracle, task.chance
    if not (oracle and chance and oracle.scores.mean > chance.mean):
        return None
    return kept_share(score, oracle.scores.mean, chance.mean)


def fitted_at_every_size(trees: list[TreeResult]) -> list[TreeResult]:
    """Only settings that have all the sizes of their type and mode show what samples give."""
    sizes = {
        key: {tree.samples for tree in some}
        for of in (recipe, lambda tree: (tree.type, tree.mode))
        for key, some in grouped(trees, of).items()
    }
    return [tree for tree in trees if sizes[recipe(tree)] == sizes[tree.type, tree.mode]]


def recipe(model: OracleResult | TreeResult) -> str:
    """Its kind and settings, without the seed and the dataset."""
    if isinstance(model, TreeResult):
        return ", ".join([model.type, *spelt(model.settings)])
    steps = [f"{model.steps:,} steps"] if model.steps else []
    return ", ".join([model.algo, *steps, *spelt(model.settings)])


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
