import numpy as np
import pytest

from graybox.analysis import report_statistics


def test_the_pareto_front_holds_exactly_the_points_that_nothing_beats():
    rng = np.random.default_rng(0)
    for _ in range(50):
        points = list(zip(*rng.integers(6, size=(2, 12)).tolist(), strict=True))
        unbeaten = {
            p for p in points if not any(q != p and q[0] <= p[0] and q[1] >= p[1] for q in points)
        }
        assert report_statistics.pareto_front(*zip(*points, strict=True)) == sorted(unbeaten)


def test_an_interval_is_as_wide_as_the_standard_error_says():
    sample = np.random.default_rng(0).normal(10, 2, 400).tolist()
    low, high = report_statistics.bootstrap_interval(sample)
    assert low < np.mean(sample) < high
    assert high - low == pytest.approx(2 * 1.96 * 0.1, rel=0.1)
    assert report_statistics.accuracy_interval(90, 10_000) == pytest.approx(
        (89.40, 90.57), abs=0.01
    )


def test_the_tests_tell_a_real_difference_and_a_skewed_sample():
    rng = np.random.default_rng(1)
    noise = rng.normal(size=100)
    assert (
        report_statistics.paired_test((noise + 1).tolist())
        < 0.001
        < report_statistics.paired_test(noise.tolist())
    )
    assert (
        report_statistics.normality(np.exp(noise).tolist())
        < 0.001
        < report_statistics.normality(noise.tolist())
    )
    assert report_statistics.trend([1, 2, 4], [5, 7, 11]) == pytest.approx((5, 11))


def test_what_never_varies_has_no_test():
    assert report_statistics.bootstrap_interval([500.0] * 9) == (500, 500)
    assert (
        report_statistics.normality([500.0] * 9) is report_statistics.paired_test([0.0] * 9) is None
    )
    assert report_statistics.trend([3, 3], [1, 2]) is None
