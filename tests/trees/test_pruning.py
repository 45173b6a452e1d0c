from dataclasses import replace

import numpy as np
import pytest
from helpers import generators, random_observations, random_tree

from graybox.trees.pruning import prune


@pytest.mark.parametrize("seed", range(10))
def test_pruning_keeps_every_counted_action_and_only_leaves_that_are_reached(seed):
    tree, observations = random_tree(seed, depth=5), random_observations(seed, 60)
    before = tree.decide(observations, generators(60))
    pruned = prune(tree, np.bincount(before.ends - 31, minlength=32))
    after = pruned.decide(observations, generators(60))
    assert np.array_equal(after.actions, before.actions)
    assert len(set(after.ends)) == pruned.shape.leaves < 32


def test_a_tree_whose_leaves_all_agree_becomes_one_leaf():
    tree = random_tree(0)
    pruned = prune(replace(tree, values=tree.values + 50 * np.eye(6)[4]), np.ones(8, int))
    assert pruned.values.argmax(axis=1).tolist() == [4]
