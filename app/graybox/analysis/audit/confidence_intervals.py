"""Means over games, with their confidence intervals."""

from collections.abc import Sequence

import numpy as np

from graybox.analysis.relative_score import has_gain
from graybox.analysis.seed_stability import mean_interval
from graybox.spaces.arrays import Array
from graybox.trees.audit_result import AuditScores, Estimate

_TINY = 1e-9
_LARGEST_LEAD = 1_000


def estimate(values: Array | Sequence[float]) -> Estimate:
    """Return the mean of the values with its 95 % confidence interval."""
    return Estimate(float(np.mean(values)), *mean_interval(list(values)))


def percentage(shares: Array | Sequence[float], lowest: float = 0) -> Estimate:
    """Return the mean of the shares in percent, with an interval clipped to `lowest` and 100.

    One game says nothing about the others, so its interval is the whole range.
    """
    if len(shares) == 1:
        return Estimate(100 * float(shares[0]), lowest, 100)
    found = estimate(100 * np.asarray(shares))
    return Estimate(found.mean, max(found.low, lowest), min(found.high, 100))


def lead_in_standard_errors(returns: Array, baseline: Array) -> float:
    """Return the mean lead over `baseline` in standard errors, with games paired by start."""
    gaps = returns - baseline
    error = max(float(gaps.std(ddof=1) / np.sqrt(len(gaps))), _TINY)
    return float(np.clip(gaps.mean() / error, -_LARGEST_LEAD, _LARGEST_LEAD))


def audit_scores(tree: Array, oracle: Array | None, chance: Array) -> AuditScores:
    """Summarise the returns of a tree, its oracle and random play on the same starts."""
    if oracle is None:
        return AuditScores(estimate(tree), None, estimate(chance), None)
    if not has_gain(oracle, chance):
        return AuditScores(estimate(tree), estimate(oracle), estimate(chance), None)
    gain = float((oracle - chance).mean())
    relative_gap = float((tree - oracle).mean()) / gain
    # The delta method is used because the oracle's gain is uncertain too.
    residuals = (tree - oracle) - relative_gap * (oracle - chance)
    kept = estimate(100 * (1 + relative_gap + (residuals - residuals.mean()) / gain))
    return AuditScores(estimate(tree), estimate(oracle), estimate(chance), kept)
