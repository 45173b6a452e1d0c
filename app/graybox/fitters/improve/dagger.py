"""DAgger: the tree plays, the oracle labels where it went, and the tree is fitted again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from graybox.fitters.fitter import Fitter
from graybox.fitters.samples import Samples
from graybox.progress import CurveNote, Progress, TaskProgress
from graybox.trees.lineage import Lineage
from graybox.trees.pruning import prune
from graybox.trees.tree import Tree


class RoundPlayer(Protocol):
    def play_round(
        self, tree: Tree, samples: Samples | None, steps: int, report: TaskProgress
    ) -> float:
        """The tree's score over about `steps` steps. The states that it visits join `samples`."""
        ...


@dataclass(frozen=True)
class Round:
    tree: Tree
    score: float


def fit_once(fitter: Fitter[Any], report: TaskProgress) -> Tree:
    samples, settings = fitter.samples, fitter.settings
    fitted = fitter.fit(report)
    tree = replace(fitted, lineage=Lineage(fitter.name)).in_mode(settings.mode)
    if not settings.prune or tree.mode != "hard":
        return tree
    reached = np.concatenate([tree.hard_leaves(block) for block in samples.blocks()])
    return prune(tree, np.bincount(reached, minlength=tree.leaves))


def dagger(
    fitter: Fitter[Any],
    rounds_player: RoundPlayer,
    progress: Progress,
) -> Iterator[Round]:
    """Round 0 copies the recording. Each round's games score its tree, then teach the next one."""
    samples, rounds, steps = fitter.samples, fitter.settings.rounds, fitter.settings.round_steps
    for number in range(rounds + 1):
        title = f"Round {number} of {rounds}"
        tree = fit_once(fitter, partial(progress, f"{title}: fitting"))
        report = partial(progress, f"{title}: playing")
        score = rounds_player.play_round(tree, samples if number < rounds else None, steps, report)
        report(steps, steps, CurveNote("score", score, f", {tree.leaves} leaves"))
        yield Round(tree, score)


def best_round(rounds: list[Round]) -> Round:
    """On a tie the later round wins: it has seen more."""
    return max(reversed(rounds), key=lambda played: played.score)
