from tempfile import TemporaryFile

import numpy as np
import pytest
import torch
from graybox.fitters.sdt import SdtFitter, SoftTree
from helpers import PONG, TINY_VIEW, generators, random_observations

from graybox.fitters.samples import Samples
from graybox.settings.verbs import DistillSettings
from graybox.trees.shape import Shape


def planted(seed, count):
    """The action depends on which halves are brighter. The last row never changes."""
    observations = random_observations(seed, count)
    observations[:, :, 5] = 77
    pixels = observations[:, 0].astype(int)
    top = pixels[:, :2].sum(axis=(1, 2)) > pixels[:, 3:5].sum(axis=(1, 2))
    left = pixels[:, :5, :2].sum(axis=(1, 2)) > pixels[:, :5, 3:].sum(axis=(1, 2))
    return observations, np.where(top, 2 + left, 0)


def fitted(**settings):
    observations, actions = planted(0, 4000)
    with TemporaryFile() as scratch:
        samples = Samples(PONG, TINY_VIEW, "probabilities", scratch)
        samples.add(observations, np.eye(6, dtype=np.float32)[actions])
        chosen = DistillSettings(**{"depth": 3, "temperature": 1, "epochs": 20, **settings})
        return SdtFitter(samples, chosen, torch.device("cpu")).fit(lambda done, total: None)


def test_the_hard_path_learns_a_planted_rule():
    observations, actions = planted(1, 1000)
    assert (fitted().decide(observations, generators(1000)).actions == actions).mean() > 0.93


def test_a_pixel_that_never_changes_has_no_weight():
    maps = fitted().weights.reshape(-1, 6, 5)
    assert not maps[:, 5].any()
    assert maps[:, :5].all()


def test_smoothness_makes_neighbours_alike():
    def roughness(tree):
        maps = tree.weights.reshape(-1, 6, 5)[:, :5]
        return np.square(np.diff(maps)).sum() / np.square(maps).sum()

    assert roughness(fitted(smoothness=1000)) < 0.8 * roughness(fitted(smoothness=0))


def test_a_seed_gives_the_same_tree():
    first, again, other = (fitted(epochs=1, seed=seed).weights for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_fast_losses_equal_the_formulas_node_by_node():
    rng = torch.Generator().manual_seed(0)
    model = SoftTree(Shape.full(3), (30,), 6, rng)
    margins, targets = torch.randn(9, 7, generator=rng), torch.rand(9, 6, generator=rng)
    reach, imbalance = {0: torch.ones(9)}, 0
    for node in range(7):
        right = margins[:, node].sigmoid()
        reach[2 * node + 1], reach[2 * node + 2] = reach[node] * (1 - right), reach[node] * right
        alpha = (reach[node] * right).sum() / reach[node].sum()
        imbalance -= 0.5 ** int(np.log2(node + 1)) * (alpha.log() + (1 - alpha).log()) / 2
    opinions = model.logits.softmax(dim=1)
    of_leaves = -sum(reach[7 + leaf] * (targets @ opinions[leaf].log()) for leaf in range(8))
    mixture = sum(reach[7 + leaf][:, None] * opinions[leaf] for leaf in range(8))
    expected = [of_leaves.mean(), -(targets * mixture.log()).sum(dim=1).mean(), imbalance]
    for found, wanted in zip(model.losses(margins, targets), expected, strict=True):
        assert found.item() == pytest.approx(wanted.item(), rel=1e-4)
