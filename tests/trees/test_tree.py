from dataclasses import replace

import numpy as np
import pytest
from helpers import generators, random_observations, random_tree

from graybox.trees.tree_shape import TreeShape


def by_hand(tree, observation):
    """Each leaf's probability, and the leaf at the end of the likelier branches."""
    x = observation.ravel().astype(float) - tree.centre
    right = 1 / (1 + np.exp(-(tree.weights @ x + tree.bias)))

    def chances(node):
        if node >= tree.shape.inner:
            return [1.0]
        low, high = map(chances, tree.shape.children[node])
        return [(1 - right[node]) * p for p in low] + [right[node] * p for p in high]

    node = 0
    while node < tree.shape.inner:
        node = tree.shape.children[node][int(right[node] > 0.5)]
    return np.array(chances(0)), node - tree.shape.inner


def opinions(tree):
    return np.exp(tree.values) / np.exp(tree.values).sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(4))
def test_the_three_certain_modes_follow_their_definitions(seed):
    tree, observations = random_tree(seed), random_observations(seed, 200)
    hard, greedy, soft = (
        tree.in_mode(mode).decide(observations, generators(200))
        for mode in ("hard", "greedy", "soft")
    )
    for row, observation in enumerate(observations):
        chances, end = by_hand(tree, observation)
        assert (hard.ends[row], hard.actions[row]) == (7 + end, tree.values[end].argmax())
        assert greedy.ends[row] == soft.ends[row] == hard.likeliest[row] == 7 + chances.argmax()
        assert greedy.actions[row] == tree.values[chances.argmax()].argmax()
        assert soft.actions[row] == (chances @ opinions(tree)).argmax()
    assert (hard.ends != greedy.ends).any()


def test_the_stochastic_modes_draw_leaves_and_actions_by_their_probabilities():
    tree, observations = random_tree(1), random_observations(0, 1).repeat(4000, axis=0)
    chances, _ = by_hand(tree, observations[0])
    hard, soft = (
        tree.in_mode(mode).decide(observations, generators(4000))
        for mode in ("hard-stochastic", "soft-stochastic")
    )
    assert np.bincount(hard.ends - 7, minlength=8) / 4000 == pytest.approx(chances, abs=0.03)
    assert np.array_equal(hard.actions, tree.values[hard.ends - 7].argmax(axis=1))
    mixture = chances @ opinions(tree)
    assert np.bincount(soft.actions, minlength=6) / 4000 == pytest.approx(mixture, abs=0.03)


def test_a_lone_leaf_is_a_tree():
    tree = random_tree(0, depth=0)
    trace = tree.decide(random_observations(0, 2), generators(2))
    assert trace.actions.tolist() == [tree.values.argmax()] * 2
    assert tree.shape.path_to(0) == [0]


def test_an_uneven_shape_knows_its_paths():
    shape = TreeShape(np.array([[2, 1], [3, 4]]))
    assert shape.path_to(4) == [0, 1, 4]
    assert shape.depths.tolist() == [0, 1, 1, 2, 2]


@pytest.mark.parametrize("children", [[[1, 1]], [[0, 1]], [[1, 3]], [[3, 4], [1, 2]]])
def test_children_that_form_no_tree_are_refused(children):
    with pytest.raises(ValueError, match="binary tree"):
        TreeShape(np.array(children))


def test_weights_must_be_finite():
    with pytest.raises(ValueError, match="finite"):
        replace(random_tree(0), bias=np.full(7, np.nan))


def test_a_few_rows_descend_as_they_do_among_many():
    shape = TreeShape.full(2).split(0).split(3)
    answers = np.random.default_rng(0).integers(2, size=(100, shape.inner))
    few = np.concatenate([shape.descend(rows) for rows in np.split(answers, 25)])
    assert np.array_equal(few, shape.descend(answers))
    assert len(set(few)) == shape.leaves
