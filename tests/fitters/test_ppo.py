import numpy as np
import pytest
from helpers import gray

import graybox
from graybox.fitters.improve.ppo import refine_by_ppo


@pytest.fixture(autouse=True)
def few_emulators(monkeypatch):
    """Loading 32 ROMs would take most of each test."""
    monkeypatch.setattr("graybox.fitters.improve.ppo._EMULATORS", 4)


@pytest.mark.parametrize("name", ["pong-tree", "mspacman-ant"])
def test_an_update_moves_the_maps_a_little_and_only_where_the_picture_changes(name):
    tree = graybox.load(name)
    tuned = refine_by_ppo(tree, 1, 0, lambda done, total: None)
    before = tree.weights * tree.sharpness[:, None]
    assert 0 < np.linalg.norm(tuned.weights - before) < 0.1 * np.linalg.norm(before)
    assert not tuned.weights[:, tree.spread == 0].any()
    if tree.slopes is not None:
        assert 0 < np.linalg.norm(tuned.slopes - tree.slopes) < 0.1 * np.linalg.norm(tree.slopes)


def test_a_seed_gives_the_same_refined_tree():
    tree = graybox.load("mspacman-ant")
    first, second = (refine_by_ppo(tree, 1, 3, lambda done, total: None) for _ in range(2))
    assert np.array_equal(first.slopes, second.slopes)


def test_a_tree_on_a_screen_says_that_it_was_refined(made):
    flags = ["--max-leaves", 1, "--rounds", 0, "--epochs", 1, "--refine", 1, "--json"]
    assert gray("distill", "bouts", "ant", *flags).json["refined"]
