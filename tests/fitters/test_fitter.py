"""What every fitter does. A new type of tree joins by being registered."""

import numpy as np
import pytest

import graybox
from graybox.fitters.registry import fitters

STATES = np.random.default_rng(0).normal(size=(1200, 3)) * [1, 50, 0]
ACTIONS = (STATES[:, 1] > 10).astype(int)


@pytest.mark.parametrize("tree_type", fitters())
def test_it_learns_a_planted_rule_and_survives_storage(tree_type, tmp_path):
    np.savez(log := tmp_path / "log.npz", observations=STATES[:1000], actions=ACTIONS[:1000])
    tree = graybox.distill(log, tree_type, max_leaves=2, seed=3)
    chosen = tree.predict(STATES[1000:])[0]
    assert (chosen == ACTIONS[1000:]).mean() > 0.95
    assert tree.leaves <= 2
    assert not tree.weights[:, 2].any()
    assert np.array_equal(graybox.load(graybox.save(tree)).predict(STATES[1000:])[0], chosen)


@pytest.mark.parametrize("tree_type", fitters())
@pytest.mark.slow
def test_through_dagger_it_keeps_to_its_limits_and_its_seed(tree_type):
    play = graybox.generate("acrobot-oracle", steps=2000)
    settings = {"max_leaves": 5, "depth": 2, "rounds": 1, "round_steps": 500, "seed": 3}
    tree, again = (graybox.distill(play, tree_type, **settings) for _ in range(2))
    assert tree.leaves <= 4
    assert tree.shape.depths.max() <= 2
    assert graybox.export(again, "json") == graybox.export(tree, "json")
    assert graybox.evaluate(tree, episodes=10).mean > -200
