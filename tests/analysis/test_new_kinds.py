"""The audit and the reports under masks, on categories and pictures, and on a useless oracle."""

import json
import re
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from any_space import any_space, tree_on
from helpers import gray

import graybox
from graybox.analysis.fidelity import fidelity
from graybox.analysis.relative_score import NO_GAIN, has_gain
from graybox.errors import GrayboxError
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import ExplainSettings
from graybox.trees.interventions import with_answers
from graybox.views.named_views import chosen_view

FEW = {"episodes": 6, "part_episodes": 3}


def readable_tree(env, view=None, **options):
    return tree_on(env, chosen_view(env, view).readable(env), **options)


@pytest.mark.parametrize(
    ("sees", "view", "does", "masked"),
    [
        ("dict", None, "start", True),
        ("tuple", None, "multi", True),
        ("matrix", None, "binary", False),
        ("colour", "gray-motion", "box", False),
        ("channels-first", "colour", "multi", True),
    ],
)
def test_an_audit_plays_only_legal_moves_on_every_kind(sees, view, does, masked):
    """The environment raises at any other move."""
    tree = readable_tree(any_space(sees, does, masked), view, linear=True)
    audit = graybox.audit(tree, tree, **FEW)
    assert audit.fidelity.overall.mean == pytest.approx(100)
    assert audit.score.tree == audit.score.oracle
    assert audit.deletion.excess.mean > 0
    assert ("random legal move" in " ".join(audit.summary)) == masked


def test_fidelity_compares_the_best_legal_moves():
    """The oracle prefers the last action, and so agrees only where the mask steps in."""
    env = any_space("box", "discrete", masked=True)
    first, last = (
        replace(readable_tree(env), values=np.tile(order, (16, 1)))
        for order in ([3.0, 2, 1, 0], [3.0, 2, 1, 9])
    )
    assert 45 < fidelity(first, last, range(40)) < 65
    audit = graybox.audit(first, last, episodes=40, part_episodes=2)
    assert audit.fidelity.overall.mean == pytest.approx(fidelity(first, last, range(40)))


def test_the_flags_of_a_category_are_hidden_together():
    tree = readable_tree(any_space("dict", "discrete"))
    asked = {tree.features[n].group or tree.features[n].name for n in tree.weights.nonzero()[1]}
    hidden = [part.hidden for part in graybox.audit(tree, **FEW).masked]
    assert "weather" in hidden
    assert sorted(hidden) == sorted(asked)


def test_a_questions_worth_is_what_playing_all_games_again_gives():
    tree = readable_tree(any_space("tuple", "discrete"))
    audit = graybox.audit(tree, episodes=5, part_episodes=5)
    asked = [found for found in audit.nodes if found.worth]
    assert len({found.worth.mean for found in asked}) > 2
    for found in asked:
        fixed = with_answers(tree, [(found.node, found.usual == "right")])
        lost = audit.score.tree.mean - graybox.evaluate(fixed, episodes=5).mean
        assert found.worth.mean == pytest.approx(lost)


@pytest.mark.slow
def test_an_audit_plays_enough_hands_of_blackjack_to_tell():
    def rule(hand):
        return int(hand[0] < 14)

    tree = graybox.distill(graybox.generate(rule, "Blackjack-v1", steps=500), "cart", rounds=0)
    audit = graybox.audit(tree, rule)
    assert audit.episodes > 2000
    assert [part.hidden for part in audit.masked if part.loss.low > 0] == ["player's sum"]
    assert audit.badge == "Beats blind play"
    assert re.match(r"It scores -0\.\d{3} ", audit.summary[0])


def test_a_gain_must_stand_out_from_the_noise():
    chance = np.random.default_rng(0).normal(size=100)
    assert has_gain(chance + 0.01, chance)
    assert not has_gain(chance, chance)
    assert not has_gain(chance[::-1] + 0.01, chance)


def test_an_oracle_below_random_play_gets_no_percentage_but_the_cause():
    def topple(state):
        return int(state[2] < 0)

    tree = graybox.explain(topple, "CartPole-v1", max_leaves=2, effort=0.1, episodes=20)
    search = msgspec.to_builtins(tree.lineage.search)
    assert search["why_no_share"] == NO_GAIN
    assert set(re.findall(r'"kept": (\w+)', json.dumps(search))) == {"null"}
    shown = gray("show", graybox.save(tree)).out
    assert NO_GAIN in shown
    assert not re.search("% kept|Kept|No tree", shown)
    audit = graybox.audit(tree, topple, **FEW)
    assert audit.score.kept is None
    assert NO_GAIN in audit.summary[0]


def test_numpy_numbers_are_settings():
    given = {"max_leaves": np.int64(4), "keep": np.float32(90), "seed": np.uint8(3)}
    settings = parse_settings(ExplainSettings, given)
    assert settings == ExplainSettings(max_leaves=4, keep=90, seed=3)
    assert type(settings.max_leaves) is int
    with pytest.raises(GrayboxError, match=r"max_leaves must be a whole number .* not 2\.5"):
        parse_settings(ExplainSettings, {"max_leaves": np.float64(2.5)})
