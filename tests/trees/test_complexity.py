from dataclasses import replace

import numpy as np
import pytest
from helpers import gray, random_rule_tree, random_tree

from graybox.trees.complexity import complexity_of, numbers_of
from graybox.trees.tree_shape import TreeShape


def test_phi_gives_the_check_values_of_the_thesis():
    full = random_tree(0, depth=2)
    kept = {name: getattr(full, name)[:2] for name in ("weights", "bias", "sharpness")}
    size = complexity_of(
        replace(full, shape=TreeShape.full(1).split(0), values=full.values[:3], **kept)
    )
    assert size.nodes == 5
    found = [size.phi_shortest, size.phi_longest, size.phi_mean]
    assert found == pytest.approx([4.3219, 5.3219, 4.9886], abs=5e-5)


def test_a_lone_dense_leaf_has_a_phi_of_one_and_many_parameters():
    slopes = np.ones((1, 6, 30), np.float32)
    slopes[0, 0] = 0
    size = complexity_of(replace(random_tree(0, depth=0), slopes=slopes))
    assert size.phi_shortest == size.phi_mean == size.phi_longest == 1
    assert (size.parameters, size.non_zero) == (186, 156)


def test_numbers_are_used_weights_thresholds_and_what_each_leaf_holds():
    tree = random_tree(0, depth=1)
    weights = np.zeros_like(tree.weights)
    weights[0, [3, 7]] = 1
    # A threshold of zero must be read like any other.
    tree = replace(tree, weights=weights, bias=np.zeros_like(tree.bias))
    assert numbers_of(tree) == 2 + 1 + 1 + 1

    slopes = np.zeros((2, 6, 30), np.float32)
    slopes[0, 2, :4] = 1
    linear = replace(tree, slopes=slopes, values=np.zeros_like(tree.values))
    assert numbers_of(linear) == complexity_of(linear).numbers == 2 + 1 + (4 + 6) + 1


def test_a_constant_leaf_has_a_number_for_each_control():
    tree = replace(random_rule_tree(0, "LunarLanderContinuous-v3"), slopes=None)
    assert numbers_of(tree) == np.count_nonzero(tree.weights) + 7 + 8 * 2


def test_show_gives_it_for_any_tree():
    size = gray("show", "cartpole-tree", "--json").json["complexity"]
    assert (size["nodes"], size["parameters"], size["numbers"]) == (3, 9, 7)
    assert "2 leaves, 7 numbers" in gray("show", "cartpole-tree").out
    assert "2 leaves, 7 numbers" in gray("list", "gallery").out
    assert "Φ 3.5850 by the longest path" in gray("show", "cartpole-tree").out
