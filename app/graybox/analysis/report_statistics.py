"""The statistics of a study's report. A test that the data cannot support returns None."""

from collections.abc import Sequence
from math import isclose

import numpy as np
from scipy import stats

_RESAMPLES = 2_000
_BATCH = 200

Sample = Sequence[float]


def varies(sample: Sample) -> bool:
    return not isclose(min(sample), max(sample), abs_tol=1e-12)


def bootstrap_interval(sample: Sample) -> tuple[float, float]:
    """Return the 95 % percentile bootstrap interval of the mean."""
    if not varies(sample):
        return sample[0], sample[0]
    found = stats.bootstrap(
        (sample,),
        np.mean,
        n_resamples=_RESAMPLES,
        batch=_BATCH,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return float(found.low), float(found.high)


def accuracy_interval(percentage: float, images: int) -> tuple[float, float]:
    """Return Wilson's 95 % interval, in percent."""
    found = stats.binomtest(round(percentage * images / 100), images).proportion_ci(method="wilson")
    return 100 * float(found.low), 100 * float(found.high)


def normality(sample: Sample) -> float | None:
    """Return the p-value of the Shapiro-Wilk test, or None if the sample never varies."""
    return float(stats.shapiro(sample).pvalue) if varies(sample) else None


def paired_test(gaps: Sample) -> float | None:
    """Return Wilcoxon's signed-rank p-value for differences between games on the same seeds.

    The result is None if all differences are zero.
    """
    unequal = [gap for gap in gaps if gap]
    return float(stats.wilcoxon(unequal).pvalue) if unequal else None


def normal_quantiles(sample: Sample) -> tuple[list[float], list[float]]:
    """Return the points of a Q-Q plot, with the sample in its own standard deviations."""
    expected, observed = stats.probplot(stats.zscore(sample), fit=False)
    return expected.tolist(), observed.tolist()


def trend(sizes: Sample, scores: Sample) -> tuple[float, float] | None:
    """Return the values of the least-squares line at the smallest and the largest size."""
    if not varies(sizes):
        return None
    low, high = np.polynomial.Polynomial.fit(sizes, scores, 1)(np.array([min(sizes), max(sizes)]))
    return float(low), float(high)


def pareto_front(sizes: Sample, scores: Sample) -> list[tuple[float, float]]:
    """Return the points that score higher than every other point of their size or less."""
    front: list[tuple[float, float]] = []
    for size, score in sorted(zip(sizes, scores, strict=True), key=lambda p: (p[0], -p[1])):
        if not front or score > front[-1][1]:
            front.append((size, score))
    return front
