"""What every fitter does. A new type of tree joins by its name in `TREE_TYPES`."""

import numpy as np
import pytest

import graybox
from graybox.settings.verbs import TREE_TYPES

STATES = np.random.default_rng(0).normal(size=(1200, 3)) * [1, 50, 0]
ACTIONS = (STATES[:, 1] > 10).astype(int)


@pytest.mark.parametrize("tree_type", TREE_TYPES)
def test_it_learns_within_its_limit_alike_for_a_seed_and_survives_storage(tree_type, tmp_path):
    np.savez(log := tmp_path / "log.npz", observations=STATES[:1000], actions=ACTIONS[:1000])
    tree, again = (graybox.distill(log, tree_type, max_leaves=2, seed=3) for _ in range(2))
    chosen = tree.predict(STATES[1000:])[0]
    assert (chosen == ACTIONS[1000:]).mean() > 0.95
    assert tree.leaves <= 2
    assert not tree.weights[:, 2].any()
    assert graybox.export(again, "json") == graybox.export(tree, "json")
    assert np.array_equal(graybox.load(graybox.save(tree)).predict(STATES[1000:])[0], chosen)
