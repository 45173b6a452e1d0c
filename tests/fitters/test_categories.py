"""Rules on categories, whole numbers, masks and several choices."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import TAXI
from kinds_of_games import SHOP, shopkeeper

import graybox
from graybox.analysis.enough_games import enough_games
from graybox.envs.resolving import resolve_env
from graybox.fitters.tabular.linear_leaf import fit_line
from graybox.fitters.tabular.ranked_leaf import ranked_logits
from graybox.oracles.user_policy import UserPolicy


def dealers_rule(hand):
    return int(hand[0] < 17)


def copied(agent, env, tree_type="cart", steps=1500, **settings):
    return graybox.distill(
        graybox.generate(agent, env, steps=steps), tree_type, rounds=0, **settings
    )


def test_blackjacks_one_rule_is_one_question():
    tree = copied(dealers_rule, "Blackjack-v1", max_leaves=4)
    assert graybox.export(tree, "text") == (
        "if player's sum ≥ 17:  # question 1\n    Stick  # leaf 2\nelse:\n    Hit  # leaf 1\n"
    )


def test_states_that_act_alike_are_one_question():
    def walker(state):
        return 1 if state in (0, 6, 9) else 2

    tree = copied(walker, "FrozenLake-v1", max_leaves=4)
    text = graybox.export(tree, "text")
    assert text.startswith("if state is one of 0, 6, 9:  # question 1\n    Down")
    assert tree.leaves == 2


def test_each_choice_is_learnt_and_named():
    tree = copied(shopkeeper, SHOP, max_leaves=8)
    rules = graybox.export(tree, "text")
    assert "weather is rain" in rules
    assert "price = high" in rules
    assert (
        graybox.evaluate(tree, episodes=2).mean
        == graybox.evaluate(shopkeeper, SHOP, episodes=2).mean
    )


def test_a_move_that_is_always_wanted_where_it_is_legal_comes_first():
    wanted = np.array([0] * 6 + [1] * 3 + [2])
    legal = np.array([[1, 1, 0]] * 6 + [[0, 1, 0]] * 3 + [[1, 1, 1]], bool)
    logits = ranked_logits(np.eye(3)[wanted], legal, np.ones(10))
    assert np.where(legal, logits, -np.inf).argmax(axis=1).tolist() == wanted.tolist()


@pytest.mark.parametrize("tree_type", ["cart", "oblique"])
def test_one_leaf_with_the_mask_copies_an_order_of_preference(tree_type):
    order = np.array([4, 0, 2, 1, 3, 5])

    def driver(state, action_masks):
        return order[action_masks[order]][0]

    tree = copied(driver, TAXI, tree_type, steps=4000, max_leaves=1)
    taxi = gym.make(TAXI)
    for seed in range(40):
        state, info = taxi.reset(seed=seed)
        legal = info["action_mask"].astype(bool)
        assert tree.predict(state, action_masks=legal)[0] == driver(state, legal)


def test_only_short_noisy_games_are_played_more_often():
    def games(agent, env_id):
        return enough_games(UserPolicy(agent, resolve_env(env_id)), 100)

    assert games(dealers_rule, "Blackjack-v1") > 10_000
    assert games(lambda seen: 2 * int(seen[1] > 0), "MountainCar-v0") == 100


def test_a_formula_names_a_repeated_feature_once():
    position = np.random.default_rng(0).uniform(-1, 1, 200)
    rows = np.stack([np.ones(200), position, position], axis=1)
    assert fit_line(rows, position[:, None] / 2, 1)[:, 0] == pytest.approx([0, 0, 0.5], abs=0.01)
