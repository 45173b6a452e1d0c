import numpy as np
import pytest
from helpers import gray

import graybox
from graybox.store.dataset_file import read_dataset
from graybox.store.storage import Storage
from graybox.views.pixel_steps import Threshold


def test_each_verb_gives_the_keys_that_scripts_rely_on(made):
    items = {item["name"]: item for item in gray("list", "--json").json}
    assert {name: item["kind"] for name, item in items.items()} == {
        "boxer": "oracle",
        "bouts": "dataset",
        "fighter": "tree",
    }
    assert {item["env"] for item in items.values()} == {"ALE/Boxing-v5"}
    tree = items["fighter"]
    assert (tree["ref"], tree["type"], tree["leaves"]) == ("default/fighter", "sdt", 4)
    assert tree["oracle"] == "default/boxer"


@pytest.mark.slow
def test_a_dataset_has_exactly_its_steps_and_the_oracles_scores():
    entry = Storage().resolve(gray("generate", "pong-oracle", 2100, "--json").json["ref"])
    recordings = list(read_dataset(entry.path, entry.card, range(entry.card.episodes)))
    assert sum(len(recording.actions) for recording in recordings) == 2100
    assert len(recordings) == 3
    assert entry.path.stat().st_size < 2100 * 1000
    oracle = graybox.load("pong-oracle")
    seen = np.stack(list(map(oracle.view.start(), recordings[1].frames())))
    assert oracle.decide(seen, []).scores == pytest.approx(recordings[1].scores, abs=1e-4)


@pytest.mark.slow
def test_a_short_distillation_with_dagger_plays_far_better_than_chance(monkeypatch):
    monkeypatch.setattr("graybox.fitters.improve.pixel_rounds.PARALLEL_GAMES", 2)
    gray("generate", "mspacman-oracle", 6000, "--name", "few")
    tree = gray("distill", "few", "sdt", "--rounds", 1, "--round-steps", "1k", "--json").json
    assert (tree["name"], len(tree["round_scores"])) == ("MsPacman-v5_sdt_4", 2)
    # Random play scores about 240.
    assert gray("evaluate", tree["ref"], "--episodes", 4, "--json").json["mean"] > 500


def test_dagger_without_the_oracle_says_what_to_do(made):
    gray("remove", "boxer")
    assert "--rounds 0" in gray("distill", "bouts", "sdt").refusal


def test_a_tree_can_be_the_oracle_of_another():
    dataset = gray("generate", "cartpole-tree", 200, "--json").json
    tree = gray("distill", dataset["ref"], "cart", "--rounds", 1, "--json").json
    assert tree["oracle"] == "gallery/cartpole-tree"


def test_one_recording_serves_another_view(made):
    tree = gray("distill", "bouts", "sdt", "--rounds", 0, "--view", "thesis", "--json").json
    assert graybox.load(tree["ref"]).view.shape == (1, 52, 40)


@pytest.mark.slow
def test_game_i_is_reset_with_the_seed_plus_i():
    three = gray("evaluate", "mspacman-tree", "--episodes", 3, "--seed", 7, "--json").json
    last = gray("evaluate", "mspacman-tree", "--episodes", 1, "--seed", 9, "--json").json
    assert last["returns"] == three["returns"][2:]
    assert three["mean"] == pytest.approx(np.mean(three["returns"]))
    assert three["std"] == pytest.approx(np.std(three["returns"]))


@pytest.mark.slow
def test_a_score_is_noted_only_for_the_models_own_mode(made):
    assert (
        gray("evaluate", "fighter", "--episodes", 1, "--mode", "SOFT", "--json").json["mode"]
        == "soft"
    )
    assert gray("show", "fighter", "--json").json["score"] is None
    mean = gray("evaluate", "fighter", "--episodes", 1, "--json").json["mean"]
    assert gray("show", "fighter", "--json").json["score"]["mean"] == mean


def test_a_tree_plays_another_id_of_its_game():
    result = gray("evaluate", "mspacman-tree", "--episodes", 1, "--env", "MsPacman-v0", "--json")
    assert result.json["env"] == "MsPacman-v0"


@pytest.mark.parametrize("tree_type", ["sdt", "ant"])
def test_play_with_one_action_leaves_a_neural_tree_nothing_to_learn(tree_type):
    recording = graybox.generate(lambda observation: 1, "CartPole-v1", steps=50)
    with pytest.raises(graybox.GrayboxError, match="takes the action Push right"):
        graybox.distill(recording, tree_type)


def test_the_thesis_preset_gives_its_recipe_and_takes_another_threshold(made):
    flags = ["--preset", "thesis", "--epochs", 1, "--threshold", "to-zero", "--threshold-level", 9]
    shown = gray("distill", "bouts", "sdt", *flags, "--json").json
    assert (shown["mode"], shown["leaves"], shown["round_scores"]) == ("soft", 16, [])
    assert (shown["settings"]["batch_size"], shown["settings"]["balance"]) == (64, 0.1)
    view = graybox.load(shown["ref"]).view
    assert (view.shape, view.steps[-1]) == ((1, 52, 40), Threshold(9, "to-zero"))
