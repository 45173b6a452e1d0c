"""Comparing trees with their oracle and with random play, all on the same starts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graybox.analysis.scoring import returns_of
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy
from graybox.progress import Progress
from graybox.spaces.arrays import Array


@dataclass(frozen=True)
class RelativeScore:
    score: float
    standard_error: float
    kept: float
    """The percentage of the oracle's gain over random play that the tree keeps."""
    kept_error: float


def kept_share(score: float, oracle: float, chance: float) -> float:
    """Return the percentage of the oracle's gain over random play that `score` keeps."""
    # An oracle that is no better than chance has no gain; matching it then counts as 100.
    return 100 + 100 * (score - oracle) / max(abs(oracle - chance), 1e-9)


class Baselines:
    """Baselines are the scores of an oracle and of random play on one set of seeds."""

    def __init__(self, oracle: Policy, seeds: Sequence[int], progress: Progress) -> None:
        self.seeds = seeds
        self._oracle_returns = returns_of(oracle, seeds, progress, "Scoring the oracle")
        self.oracle_score = float(self._oracle_returns.mean())
        chance = returns_of(RandomPolicy(oracle.env), seeds, progress, "Scoring random play")
        self.random_score = float(chance.mean())

    def kept(self, score: float) -> float:
        return kept_share(score, self.oracle_score, self.random_score)

    def relative_score(self, returns: Array) -> RelativeScore:
        """Compare a tree's returns on these seeds with the two baselines."""
        score, root = float(returns.mean()), np.sqrt(len(returns))
        # The returns are paired by start, so that easy and hard starts cancel out.
        paired_error = float((returns - self._oracle_returns).std(ddof=1) / root)
        kept = self.kept(score)
        return RelativeScore(
            score, float(returns.std(ddof=1) / root), kept, self.kept(score + paired_error) - kept
        )
