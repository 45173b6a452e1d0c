"""DAgger: the tree plays, the oracle labels where it went, and the tree is fitted again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from statistics import fmean
from typing import Protocol

import numpy as np

from graybox.envs.engine import Image
from graybox.envs.starts import Purpose, Start, training_starts
from graybox.fitters.samples import WARM_UP_STEPS, Samples
from graybox.play.policy import Policy
from graybox.play.rollout import play
from graybox.progress import Progress
from graybox.settings.verbs import DistillSettings
from graybox.trees.pruning import prune
from graybox.trees.tree import Tree

_LABEL_BATCH = 256


class Fitter(Protocol):
    def fit(self, report: Callable[[int, int], None]) -> Tree:
        """Fit the samples as they are now, and report (done, total) on the way."""
        ...


@dataclass(frozen=True)
class Round:
    tree: Tree
    score: float
    """The mean of games that the tree had not been fitted to. Half of them start scrambled."""


def fit_once(
    fitter: Fitter, samples: Samples, prunes: bool, report: Callable[[int, int], None]
) -> Tree:
    tree = fitter.fit(report)
    if not prunes or tree.mode != "hard":
        return tree
    shape = tree.shape
    ends = [shape.descend((tree.margins(block) > 0).astype(np.int64)) for block in samples.blocks()]
    return prune(tree, np.bincount(np.concatenate(ends) - shape.inner, minlength=shape.leaves))


def dagger(
    fitter: Fitter, samples: Samples, oracle: Policy, settings: DistillSettings, progress: Progress
) -> Iterator[Round]:
    """Round 0 copies the recording. Each round's games score its tree, then teach the next one."""
    starts = training_starts(settings.seed, Purpose.DAGGER)
    for number in range(settings.rounds + 1):
        title = f"Round {number} of {settings.rounds}"
        tree = fit_once(fitter, samples, settings.prune, partial(progress, f"{title}: fitting"))
        teacher = _Teacher(oracle, samples) if number < settings.rounds else None
        report = partial(progress, f"{title}: playing")
        yield Round(tree, _play_round(tree, teacher, starts, settings.round_steps, report))


class _Teacher:
    """Labels in large batches, which the oracle's network runs faster."""

    def __init__(self, oracle: Policy, samples: Samples) -> None:
        self.oracle, self._samples = oracle, samples
        self._waiting: list[list[Image]] = []

    def show(self, observations: list[Image]) -> None:
        """One frame, through the tree's view and through the oracle's."""
        self._waiting.append(observations)
        if len(self._waiting) == _LABEL_BATCH:
            self.label()

    def label(self) -> None:
        if not self._waiting:
            return
        for_tree, for_oracle = (np.stack(batch) for batch in zip(*self._waiting, strict=True))
        rngs = [np.random.default_rng(0)] * len(for_oracle)
        self._samples.add(for_tree, self.oracle.decide(for_oracle, rngs).scores)
        self._waiting.clear()


def _play_round(
    tree: Tree,
    teacher: _Teacher | None,
    starts: Iterator[Start],
    steps: int,
    report: Callable[[int, int, str], None],
) -> float:
    """Games that have begun are played out: cutting them would favour the short ones."""
    played, scores, note = 0, [], ""
    wanted = takewhile(lambda _: played < steps, starts)
    for move in play(tree, wanted, [teacher.oracle.view] if teacher else []):
        played += 1
        if teacher and move.episode.length > WARM_UP_STEPS:
            teacher.show(move.observations)
        if move.episode.step.over:
            scores.append(move.episode.score)
            note = f"score {fmean(scores):.1f} over {len(scores)} games, {tree.shape.leaves} leaves"
        report(min(played, steps - 1), steps, note)
    if teacher:
        teacher.label()
    report(steps, steps, note)
    return fmean(scores)
