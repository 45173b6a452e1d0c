import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from any_space import any_space, tree_on
from helpers import GRAY, PONG, gray, random_rule_tree
from planted_rules import rule_list

import graybox
from graybox import GrayboxError
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.resolve_settings import resolve_settings
from graybox.fitters.shaping.limits import TreeLimits
from graybox.fitters.shaping.shortening import Shortener
from graybox.fitters.shared_settings import FitterSettings
from graybox.pipeline.study.experiment_file import read_experiment
from graybox.trees.complexity import numbers_of
from graybox.trees.formulas import category_test
from graybox.trees.proof.check import check_rule
from graybox.trees.tree_shape import TreeShape
from graybox.views.named_views import plain_view

STATES = np.random.default_rng(0).normal(size=(2000, 8))


def used(tree):
    is_used = tree.weights.any(axis=0)
    is_used |= False if tree.slopes is None else tree.slopes.any(axis=(0, 1))
    return {tree.features[place].name for place in np.flatnonzero(is_used)}


def most_terms(tree):
    sums = [own for node, own in enumerate(tree.weights) if not category_test(tree, node)]
    sums += [] if tree.slopes is None else [*tree.slopes.reshape(-1, len(tree.features))]
    return max(map(np.count_nonzero, sums), default=0)


def most_digits(tree):
    """Count in the printed rules, less their comments and notes."""
    text = re.sub(r"#.*|^\(.*", "", graybox.export(tree, "text"), flags=re.M)
    numbers = re.findall(r"(?<![\w.\[])\d[\d.]*(?![\w\]])", text)
    return max((len(number.replace(".", "").strip("0")) for number in numbers), default=0)


@pytest.fixture(scope="module")
def pole():
    return graybox.generate("cartpole-tree", steps=1500)


@pytest.mark.parametrize("tree_type", ["cart", "oblique", "sdt", "ant"])
@pytest.mark.slow
def test_every_fitter_keeps_to_all_limits_through_daggers_rounds(pole, tree_type):
    rule = "always Push right when angle > 0.1234"
    limits = {"ignore": ["position"], "max_terms": 2, "digits": 1, "require": [rule]}
    tree = graybox.distill(pole, tree_type, max_leaves=2, rounds=1, round_steps=300, **limits)
    assert "position" not in used(tree)
    assert most_terms(tree) <= 2
    assert (check_rule(tree, rule).holds, tree.lineage.requirements) == (True, (rule,))
    # A rule's own question keeps its digits, as does one that it needs above a linear leaf.
    numbers = [*tree.values.ravel(), *tree.slopes.ravel()] if tree_type == "ant" else []
    numbers = numbers or [*tree.weights.ravel(), *tree.bias]
    assert {own for own in numbers if own != float(f"{own:.1g}")} <= {-0.1234}
    assert graybox.evaluate(tree, episodes=2).mean > 50
    # The viewer still shows what the tree may not ask about.
    assert tree.spread[0] > 0 < tree.examples.observations[:, 0].std()


@pytest.mark.slow
def test_a_users_own_fitter_is_held_to_the_limits_too(pole):
    graybox.save(pole, "pole")
    own = ["--import", Path(__file__).with_name("stump_fitter.py"), "--rounds", 0, "--json"]
    script = ["distill", "pole", "stump", "--column", 3, "--ignore", "spin", *own]
    done = subprocess.run([*GRAY, *map(str, script)], check=True, capture_output=True, text=True)
    assert '"leaves": 1,' in done.stdout


@pytest.mark.slow
def test_refining_leaves_a_rules_question_as_it_is():
    rule = "always Push left when position > 0.3217"
    play = graybox.generate("mountaincar-tree", steps=1000)
    limits = {"max_terms": 1, "digits": 2, "require": rule, "max_leaves": 2, "rounds": 0}
    copy, tuned = (graybox.distill(play, "cart", refine=n, **limits) for n in (0, 200_000))
    assert (tuned.lineage.refined, check_rule(tuned, rule).holds) == (True, True)
    assert (tuned.bias == -0.3217).sum() == 1 == most_terms(tuned)
    assert tuned.leaves <= copy.leaves


def test_the_command_says_what_is_proved_and_which_limits_gave_way(pole):
    graybox.save(pole, "pole")
    rule = "always Push right when angle + spin > 0.125"
    limits = ["--max-leaves", 1, "--max-terms", 2, "--digits", 2, "--rounds", 0]
    rules = ["--require", rule, "--require", "never Push right when angle + spin < -1"]
    said = gray("distill", "pole", "cart", *limits, *rules).out
    assert f"Proved for the hard path: {rule}\n" in said
    assert "take the tree past --max-leaves 1" in said
    assert "--max-terms" not in said


def test_the_formulas_of_leaves_are_held_to_terms_and_digits():
    play = graybox.generate("pendulum-tree", steps=1000)
    free, short = (
        graybox.distill(play, "cart", rounds=0, max_leaves=4, **limits)
        for limits in ({}, {"max_terms": 1, "digits": 2})
    )
    assert (most_terms(free), most_digits(free) > 2) == (3, True)
    assert (most_terms(short), most_digits(short)) == (1, 2)


def test_a_quantitys_name_covers_its_flags_and_names_parse_in_every_form():
    env = any_space("dict", "discrete")
    view = plain_view(env).readable(env)
    names = [own.group or own.name for own in view.features(env)]

    def allowed(**typed):
        settings = resolve_settings(FitRequest.parse("cart", typed), env)
        hidden = TreeLimits.of(settings, env, view).hidden
        return [name for place, name in enumerate(names) if place not in hidden]

    weather = [name for name in names if name == "weather"]
    assert allowed(features="weather") == weather != ["weather"]
    heat = next(name for name in names if "heat" in name)
    wanted = allowed(features=[heat, "weather"])
    assert sorted(wanted) == sorted([heat, *weather])
    assert allowed(features=f"Weather, {heat}") == wanted
    assert allowed(features=np.array([heat, "weather"]), ignore=("weather",)) == [heat]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--features", "angle,spinn"], "There is no feature 'spinn'. Did you mean spin?"),
        (["--features", "spin", "--ignore", "spin"], "no feature to ask about"),
        (["--max-terms", 0], "max_terms must be a whole number from 1"),
        (["--require", "never Push lefft"], "Push left"),
        (["--require", "never Push left when spin > 1", "--ignore", "spin"], "asks about spin"),
        (["--require", "never Push left", "--require", "never Push right"], "contradict"),
    ],
)
@pytest.mark.parametrize("command", ["explain cartpole-tree", "distill pole cart"])
def test_limits_that_no_tree_can_meet_are_refused_before_any_work(pole, command, flags, message):
    graybox.save(pole, "pole")
    result = gray(*command.split(), *flags)
    assert message in result.refusal
    assert "Scoring" not in result.err


def test_limits_are_refused_for_pixels_and_rules_for_soft_modes(pole):
    with pytest.raises(GrayboxError, match=r"takes --max-terms, .* Use --view objects"):
        resolve_settings(FitRequest.parse("sdt", {"max_terms": 1}), PONG)
    assert "takes --digits" in gray("explain", "pong-ant", "--view", "gray", "--digits", 1).refusal
    with pytest.raises(GrayboxError, match="proved for the hard path"):
        graybox.distill(pole, "cart", mode="soft", require="never Push left when spin > 1")


def test_in_an_experiment_only_a_list_of_lists_of_names_is_an_axis(tmp_path):
    (file := tmp_path / "names.toml").write_text(
        '[[trees]]\ntype = "cart"\nignore = ["a", "b"]\nfeatures = [["c"], ["c", "d"]]'
    )
    assert [cell.request.typed for cell in read_experiment(file).trees] == [
        {"features": features, "ignore": ("a", "b")} for features in [("c",), ("c", "d")]
    ]


@pytest.mark.parametrize("does", ["discrete", "multi", "box"])
@pytest.mark.parametrize("sees", ["box", "dict"])
def test_any_tree_can_be_trimmed_and_shortened(sees, does):
    env = any_space(sees, does, masked=(sees, does) == ("dict", "discrete"))
    view = plain_view(env).readable(env)
    tree = tree_on(env, view, linear=does == "box")
    states = graybox.distill(graybox.generate(tree, steps=200), "cart", rounds=0).examples
    limits = TreeLimits.of(FitterSettings(max_terms=1, digits=1), env, view)
    trimmed = limits.applied(tree, states.observations)
    assert most_terms(tree) > 1 >= most_terms(trimmed)
    assert most_digits(trimmed) <= 1
    shortener = Shortener(trimmed, states.observations, None, limits)
    sizes = [numbers_of(shortener.finished(rung)) for rung in shortener.ladder(fewest=12)]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[-1] <= 12


def test_the_term_that_goes_is_the_one_that_the_others_make_up_for():
    states = STATES.copy()
    states[:, 1] = states[:, 0] + 3 + STATES[:, 1] / 20
    weights = np.array([[-1, -1, 0.5, 0, 0, 0, 0, 0]])
    tree = replace(
        random_rule_tree(0),
        shape=TreeShape.full(1),
        weights=weights,
        bias=np.array([3.4]),
        sharpness=np.ones(1),
        values=np.eye(4)[:2],
    )
    short = TreeLimits(max_terms=2).applied(tree, states)
    assert (most_terms(short), bool(short.weights[0, 2]), short.weights.max()) == (2, True, 1)
    assert np.mean(short.predict(states)[0] == tree.predict(states)[0]) > 0.98


@pytest.mark.slow
def test_a_tree_on_objects_keeps_to_the_limits():
    teacher = rule_list("Breakout", [({"ball dy": 1, "ball dx": 0.5}, -35, "RIGHT")], "LEFT")
    rule = "never LEFT when ball dx > 20"
    limits = {"ignore": "ball dy", "max_terms": 1, "digits": 1, "require": rule}
    tree = graybox.explain(teacher, max_leaves=2, effort=0.01, episodes=2, **limits)
    for own in (tree, *tree.front.values()):
        assert "ball dy" not in used(own)
        assert (most_terms(own) <= 1, most_digits(own) <= 1) == (True, True)
        assert check_rule(own, rule).holds
