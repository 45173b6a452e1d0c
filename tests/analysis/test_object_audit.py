from itertools import islice

import pytest
from helpers import gray
from planted_rules import ball_chaser, dot_eater, rule_list

import graybox
from graybox.envs.episode_starts import Start
from graybox.play.rollout import play
from graybox.views.hidden_kind_view import HiddenKindView

pytestmark = pytest.mark.slow


def test_a_hidden_kind_is_absent_and_the_others_are_as_before():
    tree = dot_eater()
    view, ghost = tree.view, tree.view.finder.names.index("ghost")
    others = [HiddenKindView(view.finder, view.moves, kind) for kind in (ghost, 0)]
    moves = list(islice(play(tree, [Start(0)], others), 100, 130))
    situations = [list(map(view.situation_of, move.observations)) for move in moves]
    for usual, ghostless, _ in situations:
        assert usual.nearest[ghost - 1]
        nearest = (*usual.nearest[: ghost - 1], None, *usual.nearest[ghost:])
        assert ghostless == usual._replace(nearest=nearest)
    assert len({usual.player for usual, _, _ in situations}) > 1
    assert len({playerless.player for _, _, playerless in situations}) == 1


def test_the_audit_hides_each_kind_that_a_tree_asks_about():
    graybox.save(ball_chaser(), "chaser")
    printed = gray("audit", "chaser", "--episodes", 4).out
    audit = gray("show", "chaser", "--json").json["audit"]
    losses = {part["hidden"]: part["loss"]["mean"] for part in audit["masked"]}
    assert list(losses) == ["paddle", "ball"]
    assert losses["ball"] > audit["score"]["tree"]["mean"] / 2
    assert losses["paddle"] > 0
    relied, bar = audit["summary"][2:4]
    assert relied.startswith("Of the objects, it relies most on ")
    assert f"ball ({losses['ball']:.1f})" in relied
    assert bar.startswith("It cannot see the score bar")
    assert "\n".join(audit["summary"]) in printed


def test_a_tree_that_asks_only_about_its_last_move_is_caught():
    tree = rule_list("Breakout", [({"last move x": 1}, 0, "LEFT")], "RIGHT")
    audit = graybox.audit(tree, episodes=2)
    assert audit.masked == ()
    assert "It never asks about paddle or ball, so those kinds were not hidden." in audit.summary
    assert audit.badge == "No better than blind"
