import numpy as np
import pytest
from helpers import PONG, TINY_VIEW, random_observations

from graybox.fitters import samples as module
from graybox.pipeline.fitting import scratch_samples


def test_parts_are_bounded_and_hold_each_row_once(monkeypatch):
    monkeypatch.setattr(module, "_PART_BYTES", 9_000)
    rows = random_observations(0, 1001).reshape(1001, -1)
    with scratch_samples(PONG, TINY_VIEW, "choice") as samples:
        for block in np.array_split(rows, 3):
            samples.add(block, np.zeros((len(block), 6)))
        numbers, parts = zip(*samples.shuffled_parts(np.random.default_rng(0)), strict=True)
        centre, spread = samples.centre_and_spread()
    assert max(part.nbytes for part in parts) <= 9_000
    assert sorted(np.concatenate(numbers)) == list(range(1001))
    assert np.array_equal(np.concatenate(parts), rows[np.concatenate(numbers)])
    assert centre == pytest.approx(rows.mean(axis=0))
    assert spread == pytest.approx(rows.std(axis=0))
