import numpy as np
import pytest
from helpers import gray

import graybox
from graybox.analysis.relative_score import RelativeScore
from graybox.pipeline.explain.candidates import Candidate, winner
from graybox.trees.complexity import numbers_of

QUICK = ["--max-leaves", 3, "--effort", 0.01, "--episodes", 2]


@pytest.mark.slow
def test_without_a_view_objects_and_maps_share_one_curve_and_the_faithful_tree_is_saved():
    result = gray("explain", "breakout-oracle", *QUICK, "--keep", 10, "--name", "wall", "--json")
    tree, curve = result.json, result.json["search"]["curve"]
    assert {point["sees"] for point in curve} == {"objects", "planes"}
    assert all({"leaves", "type", "refined", "score", "kept"} <= set(point) for point in curve)
    assert [point["numbers"] for point in curve] == sorted(point["numbers"] for point in curve)
    assert tree["refined"]
    assert tree["complexity"]["numbers"] <= 12
    assert tree["search"]["verdict"]["score"] > 10
    assert tree["faithful"] == "default/wall-faithful"

    faithful = gray("show", "wall-faithful", "--json").json
    assert not faithful["refined"]
    assert faithful["id"] == tree["search"]["faithful"]["id"]
    assert faithful["score"]["mean"] == graybox.evaluate("wall-faithful", episodes=2).mean
    copies = [point["agreement"] for point in curve if point["agreement"] and not point["refined"]]
    assert tree["search"]["faithful"]["agreement"] == max(copies)
    assert "<- most faithful" in result.err
    assert "No short tree speaks well for this oracle" in result.err


@pytest.mark.slow
def test_without_refining_the_result_is_a_copy_within_the_limit_on_numbers():
    limits = {"max_leaves": 2, "max_numbers": 4, "effort": 0.01, "episodes": 2}
    tree = graybox.explain("breakout-oracle", view="objects", refine=False, **limits)
    assert not tree.lineage.refined
    assert numbers_of(tree) <= 4
    assert {point.sees for point in tree.lineage.search.curve} == {"objects"}


@pytest.mark.slow
def test_where_no_objects_are_found_explain_says_so_and_falls_back_on_maps():
    def shoot_by_the_sky(screen):
        return int(np.sum(screen, dtype=int) % 4)

    quick = {"max_leaves": 2, "effort": 0.01, "episodes": 2}
    with pytest.raises(graybox.GrayboxError, match="found no objects to ask about in Atlantis"):
        graybox.explain(shoot_by_the_sky, "ALE/Atlantis-v5", view="objects", **quick)
    tree = graybox.explain(shoot_by_the_sky, "ALE/Atlantis-v5", **quick)
    assert tree.view.planes
    shown = gray("show", graybox.save(tree)).out
    assert "Only maps were tried. Graybox found no objects to ask about in Atlantis" in shown


def test_objects_are_refused_for_what_is_no_atari_game():
    refusal = gray("explain", "cartpole-oracle", "--view", "objects").refusal
    assert "Objects are found on the screen of an Atari game, and CartPole-v1 is none" in refusal


def test_the_fewest_numbers_that_reach_the_goal_win_or_else_the_best_player():
    short, long = graybox.load("breakout-objects"), graybox.load("mspacman-ant")
    assert long.leaves <= short.leaves
    candidates = [
        Candidate(long, RelativeScore(110, 1, 110, 1)),
        Candidate(short, RelativeScore(100, 1, 100, 1)),
        Candidate(short, RelativeScore(150, np.inf, 150, np.inf)),
    ]
    assert winner(candidates, 98) is candidates[1]
    assert winner(candidates, 120) is candidates[0]
