import numpy as np
import pytest
from helpers import gray

import graybox


def questions_of(tree):
    """(feature, threshold) of each test of a CART tree."""
    names = [tree.features[np.flatnonzero(row).item()].name for row in tree.weights]
    return sorted(zip(names, -tree.bias, strict=True))


def logged(tmp_path, states, actions):
    np.savez(tmp_path / "log.npz", observations=states, actions=actions)
    return tmp_path / "log.npz"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_cart_recovers_the_mountain_car_rules(seed):
    play = graybox.generate("mountaincar-rules", seed=seed)
    tree = graybox.distill(play, "cart", seed=seed)
    names, thresholds = zip(*questions_of(tree), strict=True)
    assert names == ("position", "velocity", "velocity")
    assert thresholds[0] == pytest.approx(-0.4887, abs=0.005)
    assert -1e-4 < thresholds[1] < 0 < thresholds[2] < 1e-4


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_cart_recovers_the_cart_pole_rules(seed):
    play = graybox.generate("cartpole-rules", seed=seed)
    tree = graybox.distill(play, "cart", seed=seed)
    true = {"angle": 0.08, "spin": 0.4, "after push right": 0.5}
    found = {(name, np.sign(threshold)) for name, threshold in questions_of(tree)}
    assert found == {(name, side) for name in true for side in (1, -1)} - {("after push right", -1)}
    for name, threshold in questions_of(tree):
        assert abs(threshold) == pytest.approx(true[name], rel=0.03)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_an_oblique_tree_finds_a_slanted_rule_and_leaves_noise_out(preset, tmp_path):
    states = np.random.default_rng(0).normal(size=(3000, 6)) * [1, 10, 1, 1, 1, 1]
    log = logged(tmp_path, states, (states[:, 0] - 0.07 * states[:, 1] > 0.4).astype(int))
    tree = graybox.distill(log, "oblique", max_leaves=2, preset=preset)
    assert tree.weights[0] == pytest.approx([1, -0.07, 0, 0, 0, 0], rel=0.08)
    assert tree.bias == pytest.approx([-0.4], abs=0.04)


@pytest.mark.parametrize("tree_type", ["cart", "oblique"])
def test_linear_leaves_fit_what_constant_ones_cannot(tree_type, tmp_path):
    states = np.random.default_rng(0).normal(size=(3000, 3))
    actions = np.where(states[:, 0] > 0, 3 + 0.5 * states[:, 1], -3 - 0.7 * states[:, 2])
    log, errors = logged(tmp_path, states, actions), {}
    for leaves in ("linear", "constant"):
        tree = graybox.distill(log, tree_type, max_leaves=2, leaves=leaves)
        errors[leaves] = np.median(abs(tree.predict(states)[0][:, 0] - actions))
        assert (tree.slopes is None) == (leaves == "constant")
    assert errors["linear"] < 0.05 < 0.3 < errors["constant"]


def test_dagger_mends_a_tree_that_copying_leaves_weak():
    play = graybox.generate("cartpole-oracle", steps=500)
    copied, taught = (graybox.distill(play, "cart", rounds=rounds) for rounds in (0, 6))
    assert graybox.evaluate(taught, episodes=20).mean > graybox.evaluate(copied, episodes=20).mean


@pytest.mark.slow
def test_refining_raises_the_score_and_marks_the_tree():
    gray("generate", "mountaincar-oracle", 3000, "--name", "play")
    words = ["distill", "play", "oblique", "--max-leaves", 2, "--rounds", 0, "--json"]
    copied, refined = gray(*words).json, gray(*words, "--refine", 2_000_000).json
    assert (copied["refined"], refined["refined"]) == (False, True)
    assert graybox.evaluate(refined["ref"]).mean > graybox.evaluate(copied["ref"]).mean + 2
