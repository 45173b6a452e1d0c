import json
from pathlib import Path

import pytest
from helpers import ROOT, gray, mnist_folder

import graybox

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
def test_the_ant_has_five_nodes_and_beats_the_thesis():
    assert graybox.load("mspacman-ant").shape.nodes <= 5
    assert graybox.evaluate("mspacman-ant", episodes=4).mean > 1114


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
        assert model["score"]["episodes"] == (10_000 if "image_size" in model else 100)
        [row] = [line for line in recipes.splitlines() if line.startswith(f"| `{model['name']}`")]
        assert f"{model['score']['mean']:,.1f}" in row
        if model["kind"] == "tree":
            assert f"| {model['leaves']} | {model['complexity']['numbers']:,} |" in row


def test_every_question_of_every_tree_has_a_caption_or_a_name_that_is_marked_as_a_models():
    for model in gray("list", "gallery", "--json").json:
        if model["kind"] != "tree" or model.get("objects"):
            continue  # A question on objects says what it asks.
        if "captions" not in gray("show", model["ref"], "--json").json:
            marks = json.loads(Path(model["path"] + ".marks.json").read_text("utf-8"))
            assert marks["id"] == model["id"]
            authors = {int(node): name["by"] for node, name in marks["names"].items()}
            assert authors == dict.fromkeys(range(model["leaves"] - 1), "model")
