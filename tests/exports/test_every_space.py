"""An exported tree makes the tree's own move on the environment's own observation."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import product
from xml.etree import ElementTree

import gymnasium as gym
import numpy as np
import pytest
from any_space import ACTIONS, any_space, own_games, tree_on
from helpers import TAXI
from msgspec import structs

import graybox
from graybox.envs.resolving import resolve_env
from graybox.views.feature_steps import PreviousAction, Recent
from graybox.views.named_views import chosen_view, plain_view

FEATURES = ["box", "discrete", "tuple", "dict", "matrix", "camera"]
CHOICES = [*product(ACTIONS, [False]), *product(["discrete", "start", "multi", "binary"], [True])]


def exported(tree):
    names = {}
    exec(graybox.export(tree, "python"), names)
    return names


def check_moves(tree, given=lambda observation, env: observation):
    """Play the exported file's actions, which the environment checks, beside the tree's.

    Return how many different actions there were.
    """
    module, actions = exported(tree), set()
    for env, observation, info in own_games(tree.env):
        player, over = tree.player(), False
        module.get("reset", dict)()
        while not over:
            mask = [info["action_mask"]] if tree.env.masked else []
            action = module["act"](given(observation, env), *mask)
            assert action == pytest.approx(np.asarray(player(observation, *mask)).tolist())
            actions.add(str(action))
            observation, _, ended, stopped, info = env.step(action)
            over = ended or stopped
    return len(actions)


def flattened(observation, env):
    return gym.spaces.flatten(env.observation_space, observation)


def readable_tree(env, *steps, **options):
    view = plain_view(env)
    for step in steps:
        view = view.then(step)
    return tree_on(env, view.readable(env), **options)


@pytest.mark.parametrize("sees", FEATURES)
def test_act_takes_every_observation_and_gives_every_action(sees):
    for seed, (does, masked) in enumerate(CHOICES):
        tree = readable_tree(any_space(sees, does, masked), seed=seed)
        assert check_moves(tree) > 1
    check_moves(tree, flattened)


@pytest.mark.parametrize(("does", "masked"), CHOICES)
def test_act_follows_every_mode_and_linear_leaves(does, masked):
    env = any_space("dict", does, masked)
    for mode, linear in [("hard", True), ("soft", False), ("soft", True), ("greedy", False)]:
        check_moves(readable_tree(env, mode=mode, linear=linear))


def test_drawn_actions_keep_to_the_mask():
    tree = readable_tree(any_space("tuple", "multi", masked=True), mode="soft-stochastic")
    act = exported(tree)["act"]
    [(_, observation, _)] = own_games(tree.env, 1)
    drawn = {tuple(act(observation, [[1, 0, 1], [0, 1]])) for _ in range(2000)}
    assert drawn == {(1, 1), (3, 1)}


@pytest.mark.parametrize("sees", ["box", "discrete", "dict"])
@pytest.mark.parametrize("masked", [False, True])
def test_act_remembers_earlier_steps(sees, masked):
    env = any_space(sees, "start", masked)
    for seed in range(3):
        tree = readable_tree(env, PreviousAction(4), Recent(2), seed=seed, linear=not seed)
        assert check_moves(tree) > 1 or seed
    seen, _ = graybox.make_env(tree).reset(seed=0)
    assert exported(tree)["act"](seen) == tree.predict(seen)[0]


@pytest.mark.parametrize(
    ("sees", "view", "does", "masked"),
    [
        ("colour", "colour-motion", "box", False),
        ("colour", "shapes-motion", "multi", True),
        ("colour", "nature", "start", False),
        ("gray", "gray-changes", "binary", False),
        ("one-channel", None, "discrete", True),
        ("channels-first", "gray-history", "box", False),
        ("channels-first", None, "start", False),
        ("stacked", "colour", "discrete", False),
    ],
)
def test_act_takes_any_picture(sees, view, does, masked):
    env = any_space(sees, does, masked)
    assert check_moves(tree_on(env, chosen_view(env, view))) > 1


@pytest.mark.parametrize("name", ["Blackjack-v1", TAXI, "FrozenLake-v1"])
def test_act_plays_the_toy_games_with_new_trees_and_with_those_on_one_hot_vectors(name):
    env = resolve_env(name)
    space = structs.replace(env.observation_space, parts=(), quantities=())
    old = replace(env, observation_space=space, masked=False)
    own = gym.make(name).observation_space
    own.seed(0)
    for tree in (
        readable_tree(env, seed=1, linear=True),
        tree_on(old, plain_view(old), seed=1, linear=True),
    ):
        act, seen = exported(tree)["act"], [own.sample() for _ in range(150)]
        flat = [gym.spaces.flatten(own, observation) for observation in seen]
        expected = tree.predict(np.array(flat))[0].tolist()
        assert len(set(expected)) > 1
        assert list(map(act, seen)) == list(map(act, flat)) == expected


def test_the_code_reads_like_the_rules_and_needs_no_library(tmp_path):
    def rule(hand):
        return int(hand[0] < (19 if hand[2] else 17))

    recording = graybox.generate(rule, "Blackjack-v1", steps=3000)
    tree = graybox.distill(recording, "cart", max_leaves=4, rounds=0)
    code = graybox.export(tree, "python", tmp_path / "policy.py")
    assert "if player_s_sum >= 17:" in code
    assert "if hand == 'soft':" in code or "if hand == 'hard':" in code
    assert "dealer" not in code
    script = "from policy import act; print([act((16, 5, 0)), act((17, 5, 0)), act((18, 5, 1))])"
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path)
    assert json.loads(printed) == [1, 0, 1]


def test_act_refuses_what_is_no_observation_or_mask():
    act = exported(readable_tree(any_space("discrete", "start", masked=True)))["act"]
    for arguments, message in [
        ((4,), "lies outside -2 to 3"),
        ((0, [0, 0, 0, 0]), "allows no action"),
        ((0, [1, 1]), "needs 4 flags"),
    ]:
        with pytest.raises(ValueError, match=message):
            act(*arguments)


def test_categories_and_options_stay_text():
    env = any_space("tuple", "multi", masked=True).with_names(
        [
            "features=" + "/".join(f"'); {{x}} <b>{n}\\" for n in range(9)),
            "decode",
            "if",
            "def act",
        ],
        ['"""=a/#b/def choose', "return=<i>/&"],
    )
    for seed in range(3):
        tree = readable_tree(env, seed=seed)
        check_moves(tree)
    assert "<i>" in "".join(ElementTree.fromstring(graybox.export(tree, "svg")).itertext())


def test_json_gives_the_environments_own_actions():
    tree = readable_tree(any_space("dict", "multi"))
    nodes = json.loads(graybox.export(tree, "json"))["nodes"]
    for _, observation, _ in own_games(tree.env, 30):
        seen, node = tree.view.start()(tree.env.observation_space.frame_of(observation)), nodes[0]
        while "weights" in node:
            node = nodes[node["right" if seen @ node["weights"] + node["bias"] > 0 else "left"]]
        assert node["action"] == tree.predict(observation)[0].tolist()
