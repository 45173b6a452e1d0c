import numpy as np
import pytest
from helpers import PONG, TINY_VIEW, random_observations

from graybox.fitters import samples as module
from graybox.fitters.samples import scratch_samples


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


@pytest.mark.parametrize(
    ("kind", "scores", "best"),
    [
        ("probabilities", [0.4, 0, 0.3, 0, 0.3, 0], 2),
        ("q-values", [4, 0, 3, 0, 3, 0], 0),
        ("q-values", [4, 0, 3, 0, 3, 5], 3),
    ],
)
def test_twin_actions_share_their_probability_or_their_best_value(kind, scores, best):
    with scratch_samples(PONG, TINY_VIEW, kind) as samples:
        samples.add(random_observations(0, 1), np.array([scores], np.float32))
        samples.merge_actions([0, 0, 2, 3, 2, 3])
        assert samples.targets(0)[0].tolist() == np.eye(6)[best].tolist()
        assert samples.targets(1)[0, [1, 4, 5]].tolist() == [0, 0, 0]
        assert samples.targets(1).sum() == pytest.approx(1)
