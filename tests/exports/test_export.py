import json
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import gray, random_observations, random_rule_tree, random_tree

import graybox
from graybox.envs.episode_starts import Start
from graybox.envs.images.drawn_digits import drawn_digits
from graybox.play.rollout import play
from graybox.settings.view_names import PixelViewName, ThresholdKind
from graybox.views.named_views import named_view
from graybox.views.pixel_steps import Threshold

HOSTILE = ['"""\\', "import os", "if", "<b>&", "observation", "größe", "1st", "x); print(1"]


def act_of(tree):
    names = {}
    exec(graybox.export(tree, "python"), names)
    return names["act"]


@pytest.mark.parametrize("mode", ["hard", "greedy", "soft"])
@pytest.mark.parametrize(
    ("env_id", "linear"),
    [("LunarLander-v3", False), ("LunarLander-v3", True), ("LunarLanderContinuous-v3", True)],
)
def test_python_chooses_the_trees_actions(env_id, linear, mode):
    tree = random_rule_tree(0, env_id, mode, linear)
    seen = random_observations(0, 500, tree.view)
    assert np.array(list(map(act_of(tree), seen))) == pytest.approx(tree.predict(seen)[0])


def test_python_needs_only_the_standard_library(tmp_path):
    assert gray("export", "lunarlander-tree", "--output", tmp_path / "policy.py").code == 0
    seen = random_observations(0, 50, graybox.load("lunarlander-tree").view)
    script = f"from policy import act; print([act(row) for row in {seen.tolist()}])"
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path)
    assert json.loads(printed) == graybox.load("lunarlander-tree").predict(seen)[0].tolist()


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize(
    "name",
    ["pong-tree", "pong-ant", "enduro-ant", "mspacman-tree", "mspacman-ant", "thesis", "memory"],
)
@pytest.mark.slow
def test_python_includes_the_view(name):
    if name == "thesis":
        recording = graybox.generate("mspacman-oracle", steps=600)
        tree = graybox.distill(recording, "sdt", view="thesis", rounds=0, epochs=30)
    elif name == "memory":
        tree = graybox.distill(graybox.generate("cartpole-rules", steps=2000), "cart", rounds=0)
    else:
        tree = graybox.load(name)
    act, moves = act_of(tree), list(islice(play(tree, [Start(0)]), 400))
    assert len({move.action for move in moves}) > 1
    assert [act(move.frame) for move in moves] == [move.action for move in moves]


@pytest.mark.parametrize("name", get_args(PixelViewName))
def test_python_rebuilds_every_named_view_from_the_screen(name):
    """Each cell of the view has a weight, and the leaves differ, so a wrong plane changes moves."""
    player, view = graybox.load("breakout-ant"), named_view(name, "ALE/Breakout-v5")
    frames = [move.frame for move in islice(play(player, [Start(0)]), 20, 60)]
    seen = np.array(list(map(view.start(), frames))).reshape(len(frames), -1)
    tree = replace(
        random_tree(0),
        view=view,
        weights=np.random.default_rng(0).normal(size=(7, seen.shape[1])).astype(np.float32),
        centre=seen.mean(axis=0).astype(np.float32),
        spread=np.ones(seen.shape[1], np.float32),
    )
    expected = tree.predict(seen.reshape(-1, *view.shape))[0].tolist()
    assert len(set(expected)) > 1
    assert list(map(act_of(tree), frames)) == expected


@pytest.mark.parametrize("kind", get_args(ThresholdKind))
def test_python_thresholds_a_screen_as_the_view_does(kind):
    tree, names = graybox.load("mspacman-tree"), {}
    exec(graybox.export(tree, "python"), names)
    [move] = islice(play(tree, [Start(0)]), 100, 101)
    cut = Threshold(90, kind).start()(move.frame)
    assert len(np.unique(cut)) > 1
    assert np.array_equal(names["threshold"](move.frame.astype(int), 90, kind), cut)


@pytest.mark.parametrize("name", ["mnist-sdt", "mnist-ant"])
def test_python_reads_digits_as_the_tree_does(name):
    tree = graybox.load(name)
    digits, _ = drawn_digits(tree.env.observation_space)
    assert list(map(act_of(tree), digits)) == tree.predict(digits[:, None])[0].tolist()


def test_json_holds_enough_to_play():
    tree = random_rule_tree(1)
    nodes = json.loads(graybox.export(tree, "json"))["nodes"]
    for seen in random_observations(0, 100, tree.view):
        node = nodes[0]
        while "weights" in node:
            node = nodes[node["right" if seen @ node["weights"] + node["bias"] > 0 else "left"]]
        assert node["action"] == tree.predict(seen)[0]


def test_names_stay_text_in_every_format():
    plain = random_rule_tree(2)
    tree = replace(plain, env=plain.env.with_names(HOSTILE, HOSTILE[:4]))
    seen = random_observations(0, 100, tree.view)
    assert list(map(act_of(tree), seen)) == tree.predict(seen)[0].tolist()
    assert "<b>&" in "".join(ElementTree.fromstring(graybox.export(tree, "svg")).itertext())
    dot = graybox.export(tree, "dot")
    assert dot.count("->") == 14
    assert '\\"\\"\\"\\\\' in dot


@pytest.mark.parametrize("name", ["pong-tree", "pendulum-tree", "mspacman-ant", "mnist-ant"])
def test_svg_draws_every_node(name):
    picture = ElementTree.fromstring(graybox.export(name, "svg"))
    assert len(picture.findall("{*}rect[@rx]")) == graybox.load(name).shape.nodes


def test_a_file_is_replaced_only_by_force(tmp_path):
    (file := tmp_path / "tree.json").write_text("mine")
    assert "--force" in gray("export", "cartpole-tree", "-o", file).refusal
    assert file.read_text() == "mine"
    gray("export", "cartpole-tree", "-o", file, "--force")
    assert json.loads(file.read_text())["env"]["id"] == "CartPole-v1"
