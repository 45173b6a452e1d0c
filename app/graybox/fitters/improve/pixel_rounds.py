"""DAgger's games on Atari, streamed so that their frames need no memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from math import ceil
from statistics import fmean

import numpy as np

from graybox.envs.episode_starts import Purpose, training_starts
from graybox.fitters.samples import Samples
from graybox.play.parallel import LANES, interleave
from graybox.play.policy import Policy
from graybox.play.rollout import EMULATORS, play
from graybox.spaces.arrays import Array
from graybox.trees.tree import Tree
from graybox.views.view import View

_LABEL_BATCH = 256
_WORTH_A_WORKER = 10_000


@dataclass
class _Stretch:
    steps: int = 0
    scores: list[float] = field(default_factory=list)
    """Of the games that ended in it."""
    observations: list[list[Array]] = field(default_factory=list)
    """Each frame through the tree's view, then the oracle's."""


class PixelRounds:
    def __init__(self, oracle: Policy, seed: int) -> None:
        self._oracle = oracle
        self._seeds = np.random.default_rng([seed, Purpose.DAGGER])

    def play_round(
        self, tree: Tree, samples: Samples | None, steps: int, report: Callable[[int, int], None]
    ) -> float:
        """The oracle stays here, so that the workers need not load PyTorch."""
        watched = [] if samples is None else [self._oracle.view]
        seeds = self._seeds.integers(2**31, size=LANES).tolist()
        jobs = [partial(_lane, tree, watched, ceil(steps / LANES), seed) for seed in seeds]
        played, scores = 0, []
        for stretch in interleave(jobs, apart=steps >= _WORTH_A_WORKER):
            played += stretch.steps
            scores += stretch.scores
            if samples is not None and stretch.observations:
                for_tree, for_oracle = map(np.stack, zip(*stretch.observations, strict=True))
                rngs = [np.random.default_rng(0)] * len(for_oracle)
                samples.add(for_tree, self._oracle.decide(for_oracle, rngs).scores)
            report(min(played, steps - 1), steps)
        return fmean(scores)


def _lane(tree: Tree, watched: list[View], steps: int, seed: int) -> Iterator[_Stretch]:
    """Games that have begun are played out: cutting them would favour the short ones."""
    played, stretch = 0, _Stretch()
    starts = training_starts(seed, Purpose.DAGGER, scrambled=True)
    wanted = takewhile(lambda _: played < steps, starts)
    for move in play(tree, wanted, watched, EMULATORS // LANES):
        played += 1
        stretch.steps += 1
        if watched and move.episode.length > tree.env.warm_up_steps:
            stretch.observations.append(move.observations)
        if move.episode.step.over:
            stretch.scores.append(move.episode.score)
        if stretch.steps == _LABEL_BATCH:
            yield stretch
            stretch = _Stretch()
    yield stretch
