"""DAgger's games on Atari, streamed so that their frames need no memory."""

from collections.abc import Callable
from itertools import takewhile
from statistics import fmean

import numpy as np

from graybox.envs.spec import Array
from graybox.envs.starts import Purpose, training_starts
from graybox.fitters.samples import WARM_UP_STEPS, Samples
from graybox.play.policy import Policy
from graybox.play.rollout import play
from graybox.trees.tree import Tree

_LABEL_BATCH = 256


class PixelArena:
    def __init__(self, oracle: Policy, seed: int) -> None:
        self._oracle = oracle
        self._starts = training_starts(seed, Purpose.DAGGER, scrambled=True)

    def play_round(
        self, tree: Tree, samples: Samples | None, steps: int, report: Callable[[int, int], None]
    ) -> float:
        """Games that have begun are played out: cutting them would favour the short ones."""
        played, scores = 0, []
        waiting: list[list[Array]] = []
        wanted = takewhile(lambda _: played < steps, self._starts)
        for move in play(tree, wanted, [] if samples is None else [self._oracle.view]):
            played += 1
            if samples is not None and move.episode.length > WARM_UP_STEPS:
                waiting.append(move.observations)
                # The oracle's network runs faster on large batches.
                if len(waiting) == _LABEL_BATCH:
                    self._label(waiting, samples)
            if move.episode.step.over:
                scores.append(move.episode.score)
            report(min(played, steps - 1), steps)
        if samples is not None and waiting:
            self._label(waiting, samples)
        return fmean(scores)

    def _label(self, waiting: list[list[Array]], samples: Samples) -> None:
        """Each entry is one frame, through the tree's view and through the oracle's."""
        for_tree, for_oracle = (np.stack(batch) for batch in zip(*waiting, strict=True))
        rngs = [np.random.default_rng(0)] * len(for_oracle)
        samples.add(for_tree, self._oracle.decide(for_oracle, rngs).scores)
        waiting.clear()
