"""`gray objects`, `graybox.find_objects`, renaming, and finders that are stored damaged."""

import json
from base64 import b64encode
from zlib import compress

import numpy as np
import pytest
from drawn_game import written_finder
from helpers import files_in, gray
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import graybox
from graybox.envs.resolving import resolve_env
from graybox.replay.pictures import decode_png
from graybox.store.card_reading import CARD_MEMBER, tree_metadata
from graybox.store.entries import Score
from graybox.store.node_names_and_bookmarks import MarksFile
from graybox.store.storage import Storage
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.object_view import ObjectView

SCORE = Score(12.0, 1.0, 30, 0, "hard")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tree():
    """A stored tree whose finder is not the one that its game would get."""
    env, view = resolve_env("ALE/Breakout-v5"), ObjectView(written_finder(), ((0, 0, 0),) * 4)
    asked = np.array([[feature.name == "ghost dx" for feature in view.features(env)]], float)
    shape, zeros = TreeShape.full(1), np.zeros(asked.size)
    made = Tree(env, view, shape, asked, np.zeros(1), np.ones(1), np.eye(4)[2:], zeros, zeros + 1)
    entry = Storage().resolve(graybox.save(made, "chaser"))
    entry.record_result(SCORE)
    MarksFile(Storage(), entry).name(0, "Which side?")
    return entry


def names_in(ref):
    return graybox.load(ref).view.finder.names


@pytest.mark.slow
def test_a_game_shows_its_kinds_and_a_picture_and_overwrites_nothing(tmp_path):
    result = gray("objects", "ALE/Pong-v5", "--json")
    kinds = [(kind["name"], kind["is_player"], kind["count"]) for kind in result.json["kinds"]]
    assert kinds == [("paddle", True, 1), ("opponent", False, 1), ("ball", False, 1)]
    assert (result.json["doubts"], result.json["output"]) == ([], "Pong-objects.png")
    assert result.err.startswith("Next: gray explain gallery/pong-")
    png = (tmp_path / "Pong-objects.png").read_bytes()
    assert (decode_png(png) == (144, 72, 17)).all(axis=-1).mean() > 0.3, "The court is not shown."
    assert graybox.find_objects(graybox.load("pong-oracle")).png == png

    again = gray("objects", "pong-oracle", "--seed", 1)
    assert again.out.splitlines()[1].split()[:3] == ["paddle", "4\N{MULTIPLICATION SIGN}16", "px"]
    assert again.out.endswith("Wrote Pong-objects-2.png\n")
    assert again.err == "Next: gray explain gallery/pong-oracle --view objects\n"
    assert "--force" in gray("objects", "ALE/Pong-v5", "-o", "Pong-objects-2.png").refusal
    assert gray("objects", "ALE/Pong-v5", "-o", "Pong-objects-2.png", "--force").code == 0
    assert (tmp_path / "Pong-objects-2.png").read_bytes() == png


def test_a_tree_shows_its_own_finder_and_what_is_wrong_with_it(tree):
    result = gray("objects", "chaser", "--json").json
    assert [kind["name"] for kind in result["kinds"]] == ["hero", "ghost"]
    assert "The player is found on only 0 % of screens." in result["doubts"]


def test_renaming_keeps_the_trees_id_and_notes_and_changes_its_words(tree, tmp_path):
    result = gray("objects", "chaser", "--rename", "ghost = <the\n ball>", "--rename", "hero=ghost")
    assert result.code == 0, result.err
    renamed = Storage().resolve("chaser")
    assert names_in("chaser") == ("ghost", "<the ball>")
    assert (renamed.card.id, renamed.card.made) == (tree.card.id, tree.card.made)
    assert renamed.notes().score == SCORE
    assert "<the ball>" in graybox.export("chaser", "text")
    assert not list(tmp_path.glob("*.png"))


def test_a_tree_outside_the_profiles_is_renamed_in_a_copy(tree, tmp_path):
    for path in (tree.path, *tree.companions):
        path.rename(tmp_path / path.name)
    assert "--name" in gray("objects", tree.path.name, "--rename", "ghost=ball").refusal
    found = graybox.find_objects(tree.path.name, rename={"ghost": "ball"}, name="mine")
    assert [kind.name for kind in found.kinds] == ["hero", "ball"]
    assert (names_in("mine"), names_in(tree.path.name)) == (("hero", "ball"), ("hero", "ghost"))
    copy = Storage().resolve("mine")
    assert copy.notes().score == SCORE
    assert MarksFile(Storage(), copy).read().texts == {0: "Which side?"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["chaser", "--rename", "gost=ball"], "no kind 'gost'. Did you mean"),
        (["chaser", "--rename", "ghost"], "Write OLD=NEW"),
        (["chaser", "--rename", "ghost= "], "cannot name a kind"),
        (["chaser", "--rename", "ghost=a=b"], "cannot name a kind"),
        (["chaser", "--rename", f"ghost={'a' * 41}"], "1 to 40 characters"),
        (["chaser", "--rename", "ghost=Hero"], "Two kinds would be named"),
        (["chaser", "--rename", "hero=last move"], "Two features would be named 'last move x'"),
        (["chaser", "--rename", "ghost=a", "--rename", "ghost=b"], "twice"),
        (["chaser", "--rename", "ghost=a", "--name", "chaser"], "exists already"),
        (["chaser", "--name", "copy"], "Add --rename"),
        (["chaser", "-o", "picture.jpg"], "is a PNG"),
        (["chaser", "--seed", "-1"], "seed"),
        (["ALE/Pong-v5", "--rename", "ball=puck"], "stored with a tree on objects"),
        (["pong-tree", "--rename", "ball=puck"], "stored with a tree on objects"),
        (["CartPole-v1"], "CartPole-v1 is none"),
        (["cartpole-tree"], "CartPole-v1 is none"),
        (["mnist-sdt"], "this dataset is none"),
        (["ALE/Pnog-v5"], "Unknown environment"),
        (["Pong"], "The game is ALE/Pong-v5"),
        (["chasr"], "no model or dataset 'chasr'"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(tree, tmp_path, words, cause):
    before = files_in(tmp_path)
    assert cause in gray("objects", *words).refusal
    assert files_in(tmp_path) == before


def test_distill_refuses_objects_on_what_is_no_game():
    data = graybox.save(graybox.generate("cartpole-tree", steps=50))
    assert "CartPole-v1 is none" in gray("distill", data, "cart", "--view", "objects").refusal


@pytest.mark.slow
def test_a_game_where_nothing_is_found_gets_one_message(tmp_path):
    data = graybox.save(graybox.generate(lambda _: 1, "ALE/Atlantis-v5", steps=50))
    message = gray("objects", data).refusal
    assert "no objects to ask about in Atlantis" in message
    assert gray("distill", data, "cart", "--view", "objects").refusal == message
    assert not list(tmp_path.glob("*.png"))


@pytest.mark.parametrize(
    ("of_finder", "of_kind"),
    [
        ({"scene": b64encode(b"no zlib").decode()}, {}),
        ({"scene": b64encode(compress(bytes(100))).decode()}, {}),
        ({"playfield": [200, 20]}, {}),
        ({"playfield": [60, 240]}, {}),
        ({"kinds": []}, {}),
        ({"moves_across": False}, {}),
        ({"walls": [2**16]}, {}),
        ({}, {"name": "hero"}),
        ({}, {"name": ""}),
        ({}, {"colours": []}),
        ({}, {"rows": [0, 200]}),
        ({}, {"columns": [90, 10]}),
        ({}, {"bounces": [50, 50]}),
    ],
    ids=str,
)
def test_a_damaged_finder_is_refused(tree, of_finder, of_kind):
    def store(card):
        save_file(load_file(tree.path), tree.path, tree_metadata(json.dumps(card).encode()))

    with safe_open(tree.path, "numpy") as file:
        card = json.loads(file.metadata()[CARD_MEMBER])
    store(card)
    assert names_in("chaser") == ("hero", "ghost")
    card["view"]["finder"]["kinds"][1] |= of_kind
    card["view"]["finder"] |= of_finder
    store(card)
    for command in ("objects", "evaluate"):
        assert "chaser.safetensors" in gray(command, "chaser").refusal
