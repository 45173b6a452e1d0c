"""Choosing, naming and grouping a task's models, for both its tables and its figures."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from graybox.analysis.relative_score import NO_GAIN, has_gain, kept_share
from graybox.pipeline.study.model_labels import spell_settings
from graybox.store.study_results import OracleResult, StudyScores, TaskResult, TreeResult

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Finalist:
    """A finalist is a model that a report compares, or random play, whose `model` is None."""

    role: str
    scores: StudyScores
    model: OracleResult | TreeResult | None


def finalists(task: TaskResult, max_nodes: int) -> list[Finalist]:
    """Return the best oracle, the best tree, the best tree within `max_nodes`, and random play."""
    best, small = task.best_tree(), task.best_tree(max_nodes)
    chosen: dict[str, OracleResult | TreeResult | None] = {"Oracle": task.best_oracle}
    if best is small:
        chosen[f"Best tree, within {max_nodes} nodes"] = best
    else:
        chosen |= {"Best tree": best, f"Best within {max_nodes} nodes": small}
    found = [Finalist(role, model.scores, model) for role, model in chosen.items() if model]
    return found + ([Finalist("Random play", task.chance, None)] if task.chance else [])


def kept(task: TaskResult, score: float) -> float | None:
    """Return the percentage of the oracle's gain over random play that a score keeps.

    Return None if either of the two was not scored, or if the oracle has no gain.
    """
    oracle, chance = task.best_oracle, task.chance
    if not (oracle and chance) or why_no_share(task):
        return None
    return kept_share(score, oracle.scores.mean, chance.mean)


def why_no_share(task: TaskResult) -> str | None:
    """Give the likely cause, if the task's best oracle is no better than random play."""
    oracle, chance = task.best_oracle, task.chance
    if oracle and chance and not has_gain(*map(np.array, (oracle.scores.returns, chance.returns))):
        return NO_GAIN
    return None


def fitted_at_every_size(trees: list[TreeResult]) -> list[TreeResult]:
    """Keep the trees whose settings were fitted at every dataset size of their type and mode.

    Only those trees show the effect of the number of samples alone.
    """
    sizes = {
        key: {tree.samples for tree in group}
        for key_of in (recipe, lambda tree: (tree.type, tree.mode))
        for key, group in grouped(trees, key_of).items()
    }
    return [tree for tree in trees if sizes[recipe(tree)] == sizes[tree.type, tree.mode]]


def recipe(model: OracleResult | TreeResult) -> str:
    """Describe a model by its type or algorithm and its settings, without the seed."""
    if isinstance(model, TreeResult):
        return ", ".join([model.type, *spell_settings(model.settings)])
    steps = [f"{model.steps:,} steps"] if model.steps else []
    return ", ".join([model.algo, *steps, *spell_settings(model.settings)])


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
