import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import ROOT, TAXI, gray, mnist_folder, needs_gallery_taxi

import graybox
from graybox.pipeline.gallery import gallery_items
from graybox.store.storage import Storage
from graybox.store.summaries import list_profile
from graybox.trees.audit_result import score_places

GOALS = {
    "mountaincar": (4, -103),
    "cartpole": (2, 495),
    "acrobot": (4, -80),
    "lunarlander": (4, 235),
    "pendulum": (4, -170),
    "mountaincar-continuous": (2, 90),
    "swingup": (4, 895),
}


@pytest.mark.parametrize("game", GOALS)
def test_a_tree_meets_its_goal_and_scores_what_its_card_says(game):
    tree, (leaves, goal) = gray("show", f"{game}-tree", "--json").json, GOALS[game]
    assert tree["oracle"] == f"gallery/{game}-oracle"
    assert tree["leaves"] <= leaves
    mean = graybox.evaluate(tree["ref"]).mean
    assert mean >= goal
    assert mean == pytest.approx(tree["score"]["mean"], rel=0.02)


@pytest.mark.parametrize(
    ("game", "numbers", "goal"),
    [("mountaincar", 10, -103), ("acrobot", 5, -78), ("lunarlander", 16, 240)],
)
def test_a_short_tree_meets_its_goal_and_is_the_first_of_its_game(game, numbers, goal):
    tree = gray("show", f"{game}-short", "--json").json
    assert tree["oracle"] == f"gallery/{game}-oracle"
    assert tree["complexity"]["numbers"] <= numbers
    assert tree["id"] in [point["id"] for point in tree["search"]["curve"]]
    assert graybox.evaluate(tree["ref"]).mean >= goal
    shown = gallery_items([list_profile(Storage(), Storage().profile("gallery"))])
    assert next(item.tree.ref for item in shown if item.tree.env == tree["env"]) == tree["ref"]


def test_plain_thresholds_are_enough_for_the_mountain_car():
    tree = graybox.load("mountaincar-short@plain")
    assert (np.count_nonzero(tree.weights, axis=1) == 1).all()
    assert tree.leaves <= 8
    assert graybox.evaluate(tree).mean >= -101


def test_the_battery_tree_keeps_its_oracles_gain_and_its_fault():
    tree = graybox.load("battery-tree")
    verdict = tree.lineage.search.verdict
    assert verdict.kept >= 98
    assert graybox.evaluate(tree).mean == pytest.approx(verdict.score)
    assert gray("check", "battery-tree", "never Charge when soc > 90").code == 1


@pytest.mark.parametrize(
    ("name", "games", "least"),
    [
        ("pong-tree", 2, 5),
        ("pong-ant", 2, 10),
        ("mspacman-tree", 6, 1500),
        ("mspacman-follow-ant", 3, 2200),
        ("spaceinvaders-ant", 4, 400),
        ("breakout-ant", 3, 25),
        ("enduro-ant", 1, 200),
        ("breakout-objects", 3, 200),
        ("pong-objects", 2, 12),
        ("spaceinvaders-objects", 4, 420),
        ("enduro-objects", 1, 150),
        ("mspacman-objects", 4, 1400),
    ],
)
@pytest.mark.slow
def test_an_atari_tree_plays_well(name, games, least):
    assert graybox.evaluate(name, episodes=games).mean > least


@pytest.mark.slow
def test_the_blackjack_tree_keeps_nine_tenths_of_its_oracles_gain():
    def score(agent):
        return graybox.evaluate(agent, "Blackjack-v1", episodes=5000).mean

    rng = np.random.default_rng(0)
    chance = score(lambda hand: rng.integers(2))
    assert score("blackjack-tree") - chance > 0.9 * (score("blackjack-oracle") - chance)


@needs_gallery_taxi
def test_the_exported_taxi_delivers_everyone_without_an_illegal_move():
    code, taxi = {}, gym.make(TAXI)
    exec(graybox.export("taxi-tree", "python"), code)
    for seed in range(1000):
        (state, info), ends = taxi.reset(seed=seed), [False, False]
        while not any(ends):
            action = code["act"](state, info["action_mask"])
            assert info["action_mask"][action]
            state, _, *ends, info = taxi.step(action)
        assert ends == [True, False]


@pytest.mark.slow
def test_the_ant_has_five_nodes_and_beats_the_thesis():
    assert graybox.load("mspacman-ant").shape.nodes <= 5
    assert graybox.evaluate("mspacman-ant", episodes=4).mean > 1114


@pytest.mark.slow
def test_the_thesis_tree_keeps_its_share_of_an_oracle_that_sees_what_it_sees():
    tree, oracle = (gray("show", f"mspacman-thesis-{n}", "--json").json for n in ("tree", "oracle"))
    assert (tree["oracle"], tree["env"]) == (oracle["ref"], "MsPacman-v0")
    assert (tree["settings"]["preset"], tree["mode"], tree["leaves"]) == ("thesis", "soft", 16)
    assert graybox.load(tree["ref"]).view == graybox.load(oracle["ref"]).view
    assert oracle["score"]["mean"] >= 1500
    assert tree["score"]["mean"] >= 0.65 * oracle["score"]["mean"]
    assert graybox.evaluate(tree["ref"], episodes=6).mean > 1500


@pytest.mark.parametrize(("name", "least"), [("mnist-sdt", 0.92), ("mnist-ant", 0.965)])
@pytest.mark.slow
def test_a_digit_tree_reads_what_its_card_says(name, least):
    accuracy = graybox.evaluate(name, mnist_folder()).accuracy
    assert accuracy >= least
    assert gray("show", name, "--json").json["score"]["mean"] == pytest.approx(100 * accuracy)


def test_every_model_is_small_and_scored_and_its_recipe_gives_that_score():
    recipes = (ROOT / "models/README.md").read_text("utf-8").replace("\N{MINUS SIGN}", "-")
    for model in gray("list", "gallery", "--json").json:
        assert (ROOT / model["path"]).stat().st_size < 5_000_000
        assert model["score"]["episodes"] >= (10_000 if "image_size" in model else 100)
        [row] = [line for line in recipes.splitlines() if line.startswith(f"| `{model['name']}`")]
        assert f"{(mean := model['score']['mean']):,.{score_places(mean)}f}" in row
        if model["kind"] == "tree":
            assert f"| {model['leaves']} | {model['complexity']['numbers']:,} |" in row


def test_every_question_of_every_tree_has_a_caption_or_a_name_that_is_marked_as_a_models():
    for model in gray("list", "gallery", "--json").json:
        if model["kind"] != "tree" or model.get("objects"):
            continue  # A question on objects says what it asks.
        if model["name"] in ("blackjack-tree", "taxi-tree"):
            continue  # So does one on a category or a whole number.
        if "captions" not in gray("show", model["ref"], "--json").json:
            marks = json.loads(Path(model["path"] + ".marks.json").read_text("utf-8"))
            assert marks["id"] == model["id"]
            authors = {int(node): name["by"] for node, name in marks["names"].items()}
            assert authors == dict.fromkeys(range(model["leaves"] - 1), "model")
