import json
import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, gray
from planted_maps import COURT, MIDDLE_ROW, ball_tree, tree_on

import graybox
from graybox.analysis.captions.read_maps import read_maps
from graybox.analysis.captions.short_rules import Condition, best_short_rule
from graybox.envs.resolving import resolve_env
from graybox.progress import no_progress
from graybox.store.readings import keep_reading, kept_reading
from graybox.store.storage import Storage
from graybox.store.tree_file import tree_id
from graybox.views.pixel_steps import Gray, Resize
from graybox.views.plane_views import PixelView

ON_ATARI_PIXELS = [
    item["name"]
    for item in gray("list", "gallery", "--json").json
    if item["kind"] == "tree" and item.get("planes") and item["env"]
]


@pytest.mark.parametrize("joins", [np.logical_and, np.logical_or])
def test_the_search_finds_two_planted_conditions(joins):
    values = np.random.default_rng(0).integers(0, 20, (2000, 6)).astype(float)
    answers = joins(values[:, 4] > 11, values[:, 1] < 7)
    rule = best_short_rule(values, answers)
    assert set(rule.conditions) == {Condition(4, True, 11), Condition(1, False, 7)}
    assert (rule.answers(values) == answers).all()


def test_noise_earns_no_second_condition_and_nothing_holds_of_an_absent_object():
    rng = np.random.default_rng(0)
    values = rng.integers(0, 20, (2000, 6)).astype(float)
    values[::3, 2] = np.nan
    answers = (values[:, 2] < 9) ^ (rng.random(2000) < 0.1)
    assert best_short_rule(values, answers).conditions == (Condition(2, False, 9),)


@pytest.mark.slow
def test_the_caption_of_a_planted_question_names_the_ball_and_the_planted_row():
    [caption] = read_maps(ball_tree(), no_progress, games=2, most_steps=700).captions
    row = re.match(r"Is the ball .*more than (\d+) px from the top", caption.title)[1]
    assert abs(int(row) - MIDDLE_ROW) <= 4


@pytest.mark.slow
def test_each_kind_of_question_gets_the_caption_that_it_deserves():
    ball = ball_tree().weights[0]
    noise = np.random.default_rng(0).normal(size=COURT.shape) * [[[0]], [[1]], [[1]]]
    tree = tree_on(COURT, [ball, noise.ravel(), *[0 * ball] * 5], [-1, 0, 1, 1, 1, 1, 1])
    captions = read_maps(tree, no_progress, games=2, most_steps=700).captions
    planted, random, constant, unreached = (captions[node] for node in (0, 1, 2, 5))

    assert planted.verdict == "agrees"
    assert planted.text.startswith("Is the ball ")
    assert planted.agreement > 90 > 80 > planted.commoner
    assert planted.steps == 1400 == random.steps + constant.steps
    assert (random.verdict, random.title, random.figures) == ("no rule", "No short rule fits", "")
    assert (constant.title, constant.commoner) == ("Nearly always yes", 100)
    assert (unreached.verdict, unreached.steps) == ("too rare", 0)


@pytest.mark.slow
def test_a_game_without_objects_says_why_it_has_no_captions():
    env, view = resolve_env("ALE/Atlantis-v5", {}), PixelView((Gray(), Resize(2, 2)))
    tree = tree_on(view, np.ones(4), [0])
    ref = graybox.save(replace(tree, env=env, values=np.eye(4, dtype=np.float32)[:2]))
    said = gray("show", ref, "--captions").out
    assert "It has no captions. Graybox found no objects to ask about in Atlantis" in said
    assert "Fit a tree" not in said
    assert "--view" not in said
    facts = gray("show", ref, "--json").json
    assert facts["captions"] == []
    assert facts["captions_refused"] in said


@pytest.mark.parametrize("ref", ["cartpole-tree", "mnist-sdt", "pong-oracle"])
def test_only_a_tree_on_atari_pixels_is_captioned(ref):
    assert "tree on the pixels of an Atari game" in gray("show", ref, "--captions").refusal


def test_a_reading_of_another_view_or_a_damaged_one_counts_as_none(storage):
    store, shipped = Storage(), graybox.load("breakout-ant")
    reading = kept_reading(store, shipped)
    tree = replace(shipped, bias=shipped.bias + 1)
    assert kept_reading(store, tree) is None
    keep_reading(store, tree, reading)
    assert kept_reading(store, tree) == reading
    assert kept_reading(store, replace(tree, view=PixelView(tree.view.steps[:-1]))) is None

    path = storage / ".captions" / f"{tree_id(tree)}.json"
    fields = json.loads(path.read_text("utf-8"))
    del fields["checksum"], fields["reading"]["basis"]["usual"][0][0][0]
    path.write_text(json.dumps(fields))
    assert kept_reading(store, tree) is None


@pytest.mark.parametrize("name", ON_ATARI_PIXELS)
def test_a_gallery_tree_ships_captions_that_the_manual_reports_and_no_guessed_names(name):
    assert not (ROOT / f"models/{name}.safetensors.marks.json").exists()
    facts = gray("show", name, "--json").json
    assert len(facts["captions"]) == facts["leaves"] - 1
    good = [caption for caption in facts["captions"] if caption["verdict"] == "agrees"]
    section = (ROOT / "docs/results.md").read_text("utf-8").partition("## Captions")[2]
    row = next(line for line in section.splitlines() if line.startswith(f"| `{name}`"))
    assert f"| {len(facts['captions'])} | {len(good)} |" in row
    for caption in good:
        assert f"{caption['agreement']:.1f} ({caption['commoner']:.1f})" in row
        assert caption["text"] in gray("show", name).out
