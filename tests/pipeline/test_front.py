import numpy as np
import pandas as pd
import pytest
from helpers import files_in, gray

import graybox
from graybox.analysis.relative_score import RelativeScore
from graybox.pipeline.explain.candidates import Candidate, winner
from graybox.store.storage import Storage
from graybox.store.tree_file import tree_id
from graybox.trees.complexity import has_plain_questions, numbers_of
from graybox.trees.proof.check import check_rule

A, B, C, D = np.random.default_rng(0).normal(size=(4, 3000))
LOG = pd.DataFrame({"a": A, "b": B, "c": C, "d": D, "action": 1 * (A + 0.507 * B + D / 9 > 0.296)})


@pytest.fixture(scope="module")
def searched():
    return graybox.explain(LOG, keep=85, max_leaves=4)


@pytest.fixture
def stored(searched):
    graybox.save(searched, "sum")
    return searched


def test_terms_that_the_goal_does_not_need_are_dropped_and_the_rest_are_rounded(searched):
    assert graybox.export(searched, "text").startswith("if a + 0.5 · b > 0.3:")
    assert numbers_of(searched) == 5 < numbers_of(searched.front["faithful"])


def test_the_curve_is_a_front_of_score_against_numbers(stored):
    curve = gray("show", "sum", "--json").json["search"]["curve"]
    assert all({"leaves", "type", "refined", "score", "kept"} <= set(point) for point in curve)
    front = [point for point in curve if str(point["numbers"]) in point["names"]]
    assert len(front) > 2
    assert (np.diff([[point["numbers"], point["score"]] for point in front], axis=0) > 0).all()


def test_the_plain_and_the_most_faithful_tree_are_shown_beside_the_saved_one(stored):
    shown = gray("show", "sum").out
    assert has_plain_questions(stored.front["plain"])
    assert "The best plain-threshold tree is default/sum@plain (" in shown
    assert "The most faithful tree is default/sum@faithful (" in shown
    assert graybox.export("sum@plain", "text").splitlines()[0] in shown


def test_every_tree_on_the_curve_opens_by_name_and_none_is_listed(stored):
    assert [item["name"] for item in gray("list", "--json").json] == ["sum"]
    for point in stored.lineage.search.curve:
        for name in point.names:
            summary = gray("show", f"sum@{name}", "--json").json
            assert (summary["id"], summary["complexity"]["numbers"]) == (point.id, point.numbers)
            assert tree_id(graybox.load(f"default/sum@{name}")) == point.id
            assert tree_id(graybox.load("sum").front[name]) == point.id
            assert Storage().find_by_id(point.id).ref == summary["ref"]
    assert "Did you mean plain?" in gray("show", "sum@plane").refusal
    assert "holds no other trees" in gray("show", "pong-tree@7").refusal


def test_the_front_and_its_notes_go_where_the_tree_goes(storage):
    quick = ["--max-leaves", 2, "--effort", 0.05, "--episodes", 2, "--keep", 50]
    assert gray("explain", "mountaincar-rules", *quick, "--name", "car").code == 0
    mean = gray("evaluate", "car@1", "--episodes", 3, "--json").json["mean"]
    assert mean == -200 < gray("show", "car", "--json").json["score"]["mean"]
    assert "lies within default/car" in gray("remove", "car@1").refusal
    assert graybox.save(graybox.load("car@1"), "still") == "default/still"
    Storage().rename(Storage().resolve("car"), "van")
    assert gray("show", "van@1", "--json").json["score"]["mean"] == mean
    Storage().remove(Storage().resolve("van"))
    assert not [name for name in map(str, files_in(storage)) if "van" in name or "car." in name]


def test_of_a_stored_log_features_say_what_the_tree_may_ask_about():
    graybox.save(graybox.read_log(LOG), "log")
    tree = graybox.load(
        gray("explain", "log", "--ignore", "b", "--max-leaves", 2, "--json").json["ref"]
    )
    assert [feature.name for feature in tree.features] == ["a", "b", "c", "d"]
    assert not any(own.weights[:, 1].any() for own in tree.front.values())
    assert tree.weights[:, 0].any()


def test_max_numbers_binds_the_whole_front():
    tree = graybox.explain(LOG, keep=100, max_leaves=2, max_numbers=5)
    assert max(map(numbers_of, tree.front.values())) == numbers_of(tree) == 5


@pytest.mark.slow
def test_every_tree_of_a_search_keeps_the_required_rules_and_is_scored_with_them():
    rules = ["never Charge when soc > 90", "never Discharge when soc < 10"]
    tree = graybox.explain("battery-oracle", require=rules, keep=90, effort=0.05, max_leaves=3)
    for own in tree.front.values():
        assert own.lineage.requirements == tuple(rules)
        assert all(check_rule(own, rule).holds for rule in rules)
    verdict = tree.lineage.search.verdict
    assert verdict.kept >= 90
    assert verdict.score == pytest.approx(graybox.evaluate(tree, episodes=verdict.episodes).mean)


def test_short_of_the_goal_a_shorter_tree_wins_only_if_it_plays_as_well():
    short, long = graybox.load("cartpole-tree"), graybox.load("lunarlander-tree")

    def chosen(kept, keep=98):
        trees = [(long, 95), (short, kept)]
        return winner([Candidate(t, RelativeScore(k, 1, k, 1)) for t, k in trees], keep).tree

    assert (chosen(94.7), chosen(94), chosen(94.7, keep=95)) == (short, long, long)
