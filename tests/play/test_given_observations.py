"""What `predict` and `player` take from a user's own program."""

from dataclasses import replace

import any_space
import gymnasium as gym
import numpy as np
import pytest
from helpers import random_rule_tree, zoo_agent

import graybox
from graybox import GrayboxError
from graybox.envs.resolving import resolve_env
from graybox.views.named_views import plain_view


def readable_tree(env):
    return any_space.tree_on(env, plain_view(env).readable(env), linear=True)


def test_deterministic_takes_the_best_action_and_the_mode_decides_without_it():
    tree = random_rule_tree(0)
    seen, drawing = np.zeros((200, 8)), replace(tree, mode="soft-stochastic")
    assert np.array_equal(drawing.predict(seen, deterministic=True)[0], tree.predict(seen)[0])
    assert len(set(drawing.predict(seen)[0])) > 1


@pytest.mark.parametrize("env_id", ["Blackjack-v1", "FrozenLake-v1"])
def test_the_own_observation_and_its_one_hot_vector_give_the_same_move(env_id):
    tree, space = readable_tree(resolve_env(env_id)), gym.make(env_id).observation_space
    space.seed(0)
    own = [space.sample() for _ in range(60)]
    moves = tree.predict(np.array([gym.spaces.flatten(space, each) for each in own]))[0].tolist()
    assert len(set(moves)) > 1
    assert [tree.predict(each)[0] for each in own] == moves == list(map(tree.player(), own))


def test_as_many_states_as_a_vector_has_numbers_are_still_a_batch():
    tree = readable_tree(resolve_env("FrozenLake-v1"))
    assert tree.predict(np.arange(16))[0].tolist() == [tree.predict(n)[0] for n in range(16)]


def test_a_player_applies_the_statistics_and_the_memory_itself():
    oracle = graybox.load(zoo_agent("a2c/Pendulum-v1"))
    env, player = gym.make("Pendulum-v1"), oracle.player()
    seen, total, ends = env.reset(seed=0)[0], 0.0, []
    while not any(ends):
        seen, reward, *ends, _ = env.step(player(seen))
        total += reward
    assert total == pytest.approx(graybox.evaluate(oracle, episodes=1).mean, abs=0.01)


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        (lambda tree: graybox.make_env("name"), "takes a model"),
        (lambda tree: tree.predict((np.zeros(8), {})), "Pass only"),
        (lambda tree: tree.player()((np.zeros(8), {})), "Pass only"),
        (lambda tree: tree.predict(np.zeros(7)), r"shape \(8,\)"),
        (lambda tree: tree.predict(np.full(8, np.nan)), "holds NaN"),
        (lambda tree: tree.predict(np.zeros(8), action_masks=[1, 0]), "4 flags"),
        (lambda tree: tree.predict(np.zeros(8), action_masks=[0] * 4), "allows no action"),
        (lambda tree: tree.player()(np.zeros((2, 8))), "one observation at a time"),
    ],
)
def test_a_slip_is_a_graybox_error(slip, said):
    with pytest.raises(GrayboxError, match=said):
        slip(random_rule_tree(0))
