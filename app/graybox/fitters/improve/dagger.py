"""DAgger: the tree plays, the oracle labels where it went, and the tree is fitted again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from graybox.fitters.fitter import Fitter
from graybox.fitters.samples import Samples
from graybox.fitters.wild_terms import without_wild_terms
from graybox.progress import CurveNote, Progress, TaskProgress
from graybox.trees.lineage import Lineage
from graybox.trees.pruning import prune
from graybox.trees.tree import Tree


class RoundPlayer(Protocol):
    def play_round(
        self, tree: Tree, samples: Samples | None, steps: int, report: TaskProgress
    ) -> float:
        """Play about `steps` steps, add the visited states to `samples`, and return the score."""
        ...


@dataclass(frozen=True)
class Round:
    tree: Tree
    score: float


def fit_once(fitter: Fitter[Any], report: TaskProgress) -> Tree:
    """Fit one tree within the samples' limits, and prune it if the settings ask for that."""
    samples, settings, limits = fitter.samples, fitter.settings, fitter.samples.limits
    fitted = without_wild_terms(fitter.fit(report), samples)
    if limits:
        fitted = limits.trimmed(fitted, samples.states())
    tree = replace(fitted, lineage=Lineage(fitter.name)).in_mode(settings.mode)
    if settings.prune and tree.mode == "hard":
        reached = np.concatenate([tree.hard_leaves(block) for block in samples.blocks()])
        tree = prune(tree, np.bincount(reached, minlength=tree.leaves))
    return limits.enforced(tree, samples.states()) if limits else tree


def dagger(
    fitter: Fitter[Any],
    player: RoundPlayer,
    progress: Progress,
) -> Iterator[Round]:
    """Yield the tree of each round, with its score.

    Round 0 imitates the recording. The games of a round score its tree, and their states then join
    the samples for the next round.
    """
    samples, rounds, steps = fitter.samples, fitter.settings.rounds, fitter.settings.round_steps
    for number in range(rounds + 1):
        title = f"Round {number} of {rounds}"
        tree = fit_once(fitter, partial(progress, f"{title}: fitting"))
        report = partial(progress, f"{title}: playing")
        score = player.play_round(tree, samples if number < rounds else None, steps, report)
        report(steps, steps, CurveNote("score", score, f", {tree.leaves} leaves"))
        yield Round(tree, score)


def best_round(rounds: list[Round]) -> Round:
    """Return the round with the best score. A tie goes to the later one, which had more data."""
    return max(reversed(rounds), key=lambda played: played.score)
