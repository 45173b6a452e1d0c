import numpy as np
import pytest
import torch
from helpers import PONG, TINY_VIEW, fit, generators, random_observations

from graybox.fitters.samples import scratch_samples


def planted(seed, count):
    """The action depends on which halves are brighter. The last row never changes."""
    observations = random_observations(seed, count)
    observations[:, :, 5] = 77
    pixels = observations[:, 0].astype(int)
    top = pixels[:, :2].sum(axis=(1, 2)) > pixels[:, 3:5].sum(axis=(1, 2))
    left = pixels[:, :5, :2].sum(axis=(1, 2)) > pixels[:, :5, 3:].sum(axis=(1, 2))
    return observations, np.where(top, 2 + left, 0)


def fitted(tree_type="sdt", **settings):
    observations, actions = planted(0, 4000)
    with scratch_samples(PONG, TINY_VIEW, "probabilities") as samples:
        samples.add(observations, np.eye(6, dtype=np.float32)[actions])
        return fit(samples, tree_type, **{"depth": 3, "temperature": 1, "epochs": 20, **settings})


def accuracy(tree):
    observations, actions = planted(1, 1000)
    return (tree.decide(observations, generators(1000)).actions == actions).mean()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"preset": "thesis", "epochs": 6},
        {"tree_type": "ant", "learning_rate": 0.1},
        {"tree_type": "ant", "srds": True, "learning_rate": 0.1},
        {"tree_type": "ant", "preset": "thesis", "learning_rate": 0.5},
    ],
    ids=str,
)
@pytest.mark.slow
def test_the_hard_path_learns_a_planted_rule(settings):
    assert accuracy(fitted(**settings)) > 0.93


@pytest.mark.slow
def test_a_tree_of_depth_10_trains_without_nan_though_its_paths_underflow():
    tree = fitted(depth=10, epochs=3, learning_rate=1)
    trace = tree.decide(planted(1, 100)[0], generators(100))
    assert tree.leaves == 1024
    assert trace.reach.min() < np.finfo(np.float32).tiny
    assert accuracy(tree) > 0.8


def test_without_bfloat16_it_learns_as_well(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict, raising=False)
    assert accuracy(fitted()) > 0.93


def test_a_pixel_that_never_changes_has_no_weight():
    maps = fitted().weights.reshape(-1, 6, 5)
    assert not maps[:, 5].any()
    assert maps[:, :5].all()


def test_smoothness_makes_neighbours_alike():
    def roughness(tree):
        maps = tree.weights.reshape(-1, 6, 5)[:, :5]
        return np.square(np.diff(maps)).sum() / np.square(maps).sum()

    assert roughness(fitted(smoothness=1000)) < 0.8 * roughness(fitted(smoothness=0))


@pytest.mark.parametrize(("tree_type", "learnt"), [("sdt", "weights"), ("ant", "slopes")])
@pytest.mark.slow
def test_a_seed_gives_the_same_tree(tree_type, learnt):
    trees = (fitted(tree_type, epochs=1, seed=seed) for seed in (1, 1, 2))
    first, again, other = (getattr(tree, learnt) for tree in trees)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
