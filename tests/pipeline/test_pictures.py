"""Trees and oracles on the picture of any game, with each kind of action and with masks."""

import lane_game
import pytest
from helpers import gray

import graybox
from graybox.errors import GrayboxError
from graybox.fitters.improve.ppo import refine_by_ppo


def recorded(actions="discrete", steps=300, **kwargs):
    def oracle(picture):
        return lane_game.wanted(picture, actions)

    kwargs = {"actions": actions, **kwargs}
    return graybox.generate(oracle, "Lanes-v0", env_kwargs=kwargs, steps=steps)


def mean_score(model, **options):
    return graybox.evaluate(model, episodes=7, **options).mean


@pytest.mark.parametrize(
    ("actions", "tree_type"),
    [("box", "sdt"), ("box", "ant"), ("multi", "sdt"), ("switches", "ant"), ("start", "ant")],
)
def test_maps_over_a_picture_learn_each_kind_of_action(actions, tree_type):
    size = {"sdt": 8, "ant": 2}[tree_type]
    settings = {"rounds": 0, "epochs": 40, "batch_size": 64}
    tree = graybox.distill(recorded(actions), tree_type, max_leaves=size, **settings)
    assert tree.view.shape == (3, 21, 21)
    assert mean_score(tree) > 9


def test_a_view_that_needs_brightness_is_refused_on_other_channels():
    with pytest.raises(GrayboxError, match=r"has 4 channels\. On Lanes-v0, pass --view colour"):
        graybox.distill(recorded(steps=20, channels=4), "ant", view="gray-motion")


def test_explain_finds_maps_for_controls():
    tree = graybox.explain(
        lambda picture: lane_game.wanted(picture, "box"),
        "Lanes-v0",
        env_kwargs={"actions": "box"},
        effort=0.05,
        keep=90,
        episodes=4,
    )
    assert tree.view.planes == ("red", "green", "blue")
    assert tree.lineage.search.reached
    assert tree.lineage.search.verdict.score > 9
    assert "Highest map" not in graybox.export(tree, "svg")
    assert "A map for each of" in graybox.export(tree, "svg")


def trained(algo="PPO", steps=512, **kwargs):
    words = [f"--env-kwargs={key}={value}" for key, value in kwargs.items()]
    return gray("train", "Lanes-v0", algo, steps, *words, "--json")


def test_training_dagger_and_refining_keep_to_the_mask(monkeypatch):
    """The game raises on an illegal move. Random legal play scores 3.3, and the best 6.7."""
    monkeypatch.setattr("graybox.fitters.improve.ppo._EMULATORS", 4)
    oracle = graybox.load(trained(steps=2048, masked="true").json["ref"])
    assert mean_score(oracle) > 5
    dataset = graybox.generate(oracle, steps=200)
    tree = graybox.distill(dataset, "ant", max_leaves=2, epochs=20, round_steps=40, refine=1)
    assert tree.lineage.refined
    assert mean_score(tree) > 5


@pytest.mark.parametrize("actions", ["box", "multi"])
def test_refining_improves_controls_and_choices(actions, monkeypatch):
    monkeypatch.setattr("graybox.fitters.improve.ppo._EMULATORS", 4)
    monkeypatch.setattr("graybox.fitters.improve.ppo._TREE_RATE", 0.05)
    settings = {"max_leaves": 1, "rounds": 0, "epochs": 1, "growth_epochs": 1}
    tree = graybox.distill(recorded(actions, 40), "ant", learning_rate=1e-6, **settings)
    tuned = refine_by_ppo(tree, 3000, 0, lambda done, total: None)
    assert mean_score(tuned) > mean_score(tree) + 2


@pytest.mark.parametrize(
    ("algo", "kwargs"),
    [
        ("A2C", {"actions": "box", "channels": 4}),
        ("A2C", {"actions": "multi", "masked": "true"}),
        ("DQN", {"actions": "start"}),
    ],
    ids=str,
)
def test_an_oracle_trains_on_each_kind_of_action_and_then_plays(algo, kwargs):
    """The game raises on an action that is outside its space, or illegal."""
    made = trained(algo, 64, **kwargs).json
    assert made["steps"] == 64
    played = graybox.evaluate(made["ref"], episodes=7)
    assert len(played.returns) == 7
    assert played.mean <= lane_game.STEPS


def test_training_names_what_it_cannot_do():
    assert "2 switches, which DQN cannot take" in trained("DQN", actions="switches").refusal
    assert "needs 36 a side" in gray("train", "Lanes-v0", "PPO", 9, "--preset", "sb3").refusal
    assert "DQN ignores that" in trained("DQN", 64, masked="true").err


@pytest.mark.parametrize("tree_type", ["sdt", "ant"])
def test_neural_trees_learn_from_whole_numbers_and_categories(tree_type):
    dataset = graybox.generate(lambda hand: hand[0] < 17 + 2 * hand[2], "Blackjack-v1", steps=600)
    tree = graybox.distill(dataset, tree_type, max_leaves=2, rounds=0)
    hands = [(total, 10, ace) for total, ace in [(15, 0), (18, 0), (17, 1), (20, 1)]]
    assert [tree.player()(hand) for hand in hands] == [1, 0, 1, 0]
