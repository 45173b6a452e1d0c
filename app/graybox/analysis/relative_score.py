"""Comparing trees with their oracle and with random play, all on the same starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from graybox.analysis.scoring import returns_of
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy
from graybox.progress import Progress
from graybox.spaces.arrays import Array
from graybox.trees.lineage import Search

NO_GAIN = (
    "The oracle plays no better than random play, as far as these games can tell, so there is no "
    "gain to keep a share of. Most likely it is not given what it was trained on: check its "
    "normalisation statistics, its wrappers and the environment's arguments. Otherwise it has "
    "not learnt the task, or it takes more --episodes to tell."
)
_CLEAR_GAIN = 2
"""An oracle has a gain if it leads random play by this many standard errors."""


@dataclass(frozen=True)
class RelativeScore:
    score: float
    standard_error: float
    kept: float
    """The percentage of the oracle's gain over random play that the tree keeps."""
    kept_error: float


def has_gain(oracle: Array, chance: Array) -> bool:
    """Tell whether an oracle's returns clearly beat those of random play on the same starts."""
    leads = oracle - chance
    error = leads.std(ddof=1) / np.sqrt(len(leads)) if len(leads) > 1 else 0
    return bool(leads.mean() > _CLEAR_GAIN * error)


def without_shares(search: Search) -> Search:
    """Return the record of a search whose oracle has no gain, which has no percentages kept."""
    faithful = search.faithful
    return replace(
        search,
        reached=False,
        curve=tuple(replace(point, kept=None) for point in search.curve),
        verdict=replace(search.verdict, kept=None),
        faithful=faithful and replace(faithful, verdict=replace(faithful.verdict, kept=None)),
        why_no_share=NO_GAIN,
    )


def kept_share(score: float, oracle: float, chance: float) -> float:
    """Return the percentage of the oracle's gain over random play that `score` keeps.

    If the oracle has no gain, the result still ranks scores, but must not be shown.
    """
    return 100 + 100 * (score - oracle) / max(abs(oracle - chance), 1e-9)


class Baselines:
    """Baselines are the scores of an oracle and of random play on one set of seeds."""

    def __init__(
        self,
        oracle: Policy,
        seeds: Sequence[int],
        progress: Progress,
        returns: Callable[[Policy, Sequence[int], Progress, str], Array] = returns_of,
    ) -> None:
        self.seeds = seeds
        self._oracle_returns = returns(oracle, seeds, progress, "Scoring the oracle")
        self.oracle_score = float(self._oracle_returns.mean())
        chance = returns(RandomPolicy(oracle.env), seeds, progress, "Scoring random play")
        self.random_score = float(chance.mean())
        self.has_gain = has_gain(self._oracle_returns, chance)

    def kept(self, score: float) -> float:
        return kept_share(score, self.oracle_score, self.random_score)

    def estimate(self, returns: Array) -> RelativeScore:
        """Estimate a tree's score on all the seeds from its returns on the first few."""
        leads = returns - self._oracle_returns[: len(returns)]
        score = self.oracle_score + float(leads.mean())
        error, kept = float(leads.std(ddof=1) / np.sqrt(len(leads))), self.kept(score)
        return RelativeScore(score, error, kept, self.kept(score + error) - kept)

    def relative_score(self, returns: Array) -> RelativeScore:
        """Compare a tree's returns on these seeds with the two baselines."""
        score, root = float(returns.mean()), np.sqrt(len(returns))
        # The returns are paired by start, so that easy and hard starts cancel out.
        paired_error = float((returns - self._oracle_returns).std(ddof=1) / root)
        kept = self.kept(score)
        return RelativeScore(
            score, float(returns.std(ddof=1) / root), kept, self.kept(score + paired_error) - kept
        )
