"""The games of DAgger's rounds on pictures, streamed so that their frames do not fill memory."""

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
from graybox.play.policy import Policy, decisions_of
from graybox.play.rollout import PARALLEL_GAMES, play
from graybox.spaces.arrays import Array, Legal, stack_legal
from graybox.trees.tree import Tree
from graybox.views.view import View

_LABEL_BATCH = 256
_WORTH_A_WORKER = 10_000


@dataclass
class _Chunk:
    """A chunk is a batch of played steps that a worker sends back."""

    steps: int = 0
    scores: list[float] = field(default_factory=list)
    """The scores of the games that ended in this chunk."""
    observations: list[list[Array]] = field(default_factory=list)
    """Each frame as the tree's view shows it, and then as the oracle's view does."""
    masks: list[Legal] = field(default_factory=list)


class PixelRounds:
    def __init__(self, oracle: Policy, seed: int) -> None:
        self._oracle = oracle
        self._seeds = np.random.default_rng([seed, Purpose.DAGGER])

    def play_round(
        self, tree: Tree, samples: Samples | None, steps: int, report: Callable[[int, int], None]
    ) -> float:
        """Play about `steps` steps, add the visited states to `samples`, and return the score.

        The oracle labels the states in this process, so that the workers need not load PyTorch.
        """
        watched = [] if samples is None else [self._oracle.view]
        seeds = self._seeds.integers(2**31, size=LANES).tolist()
        jobs = [partial(_play_chunks, tree, watched, ceil(steps / LANES), seed) for seed in seeds]
        played, scores = 0, []
        apart = tree.env.budget.uses_workers and steps >= _WORTH_A_WORKER
        for chunk in interleave(jobs, apart=apart):
            played += chunk.steps
            scores += chunk.scores
            if samples is not None and chunk.observations:
                for_tree, for_oracle = map(np.stack, zip(*chunk.observations, strict=True))
                legal = stack_legal(chunk.masks)
                samples.add(for_tree, decisions_of(self._oracle, for_oracle, legal).scores, legal)
            report(min(played, steps - 1), steps)
        return fmean(scores)


def _play_chunks(tree: Tree, watched: list[View], steps: int, seed: int) -> Iterator[_Chunk]:
    """Play at least `steps` steps, and yield them in chunks.

    A game that has begun is played to its end, because cutting it would favour short games.
    """
    played, chunk = 0, _Chunk()
    starts = training_starts(seed, Purpose.DAGGER, scrambled=True)
    needed_starts = takewhile(lambda _: played < steps, starts)
    # Where every step is slow to draw, more games at once would only overshoot the steps.
    emulators = PARALLEL_GAMES // LANES if tree.env.starts_alike else 1
    for move in play(tree, needed_starts, watched, emulators):
        played += 1
        chunk.steps += 1
        if watched and move.episode.length > tree.env.warm_up_steps:
            chunk.observations.append(move.observations)
            chunk.masks.append(move.legal)
        if move.episode.step.over:
            chunk.scores.append(move.episode.score)
        if chunk.steps == _LABEL_BATCH:
            yield chunk
            chunk = _Chunk()
    yield chunk
