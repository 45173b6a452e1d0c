from dataclasses import replace

import numpy as np
import pytest
from any_space import any_space, tree_on
from helpers import ROOT, TAXI, gray, needs_gallery_taxi, zoo_agent
from scipy import stats

from graybox import distill, evaluate, load
from graybox.envs.record import WrapperRecord
from graybox.envs.resolving import resolve_env
from graybox.errors import GrayboxError
from graybox.oracles.user_policy import UserPolicy
from graybox.pipeline.compare import compare
from graybox.pipeline.comparing.report import describe_comparison
from graybox.progress import no_progress
from graybox.settings.comparing import CompareSettings
from graybox.trees.wording import wording_of
from graybox.views.feature_steps import Recent
from graybox.views.named_views import chosen_view, plain_view


def compared(a, b, episodes=20, **settings):
    return compare([a, b], ["a", "b"], CompareSettings(episodes, **settings), no_progress)


def policies(env, *functions):
    env = resolve_env(env) if isinstance(env, str) else env
    return [UserPolicy(function, env) for function in functions]


def rules_of(result):
    return sorted(question.rule for question in result.tree.questions)


def hot_leaf(result):
    [leaf] = [leaf for leaf in result.tree.leaves if leaf.disagreement]
    return leaf


def pump(seen):
    return 2 * int(seen[1] > 0)


def test_a_planted_difference_is_recovered_with_its_thresholds_moves_and_share():
    met = []

    def coasting(seen):
        met.append(seen[0] > -0.2 and seen[1] > 0.02)
        return 1 if met[-1] else pump(seen)

    result = compared(*policies("MountainCar-v0", pump, coasting))

    assert rules_of(result) == ["position > -0.2", "velocity > 0.02"]
    leaf = hot_leaf(result)
    assert leaf.disagreement == 100
    assert leaf.share == pytest.approx(result.disagreement.mean)
    assert [(own.a, own.b, round(own.share)) for own in leaf.contrasts] == [
        ("Push right", "Coast", 100)
    ]
    assert result.tree.held_out.explained > 99
    # B is asked on each step of both plays, and once more on each step of its own.
    steps = result.a.steps, result.b.steps
    rates = result.a.disagreement.mean, result.b.disagreement.mean
    assert sum(met) == pytest.approx((steps[0] * rates[0] + 2 * steps[1] * rates[1]) / 100)


@pytest.mark.slow
def test_scores_are_those_of_evaluate_and_the_interval_is_that_of_a_paired_t_test():
    a, b = load("mountaincar-tree"), load("mountaincar-rules")
    result = compared(a, b, seed=7)

    first, second = (evaluate(model, episodes=20, seed=7).returns for model in (a, b))
    assert (result.a.returns, result.b.returns) == (first, second)
    interval = stats.ttest_rel(first, second).confidence_interval()
    assert (result.difference.low, result.difference.high) == pytest.approx(interval)
    assert compared(b, a, seed=7).difference.mean == -result.difference.mean != 0


def test_a_moved_threshold_is_found_as_a_band_of_the_trees_own_sum():
    tree = load("cartpole-tree")
    a, b = (replace(tree, bias=np.array([-threshold])) for threshold in (0.0, 0.15))
    result = compared(a, b, 4)

    sums, thresholds = zip(*(rule.split(" > ") for rule in rules_of(result)), strict=True)
    assert thresholds == ("0", "0.15")
    assert sorted(sums[0].split()) == sorted(wording_of(a).question(0).split(" > ")[0].split())
    assert result.tree.held_out.explained > 99


def test_a_slanted_band_between_two_black_boxes_is_found_as_a_sum():
    def balancing(offset):
        return lambda seen: int(seen[3] + 10 * seen[2] > offset)

    result = compared(*policies("CartPole-v1", balancing(0), balancing(0.1)), episodes=8)

    assert {"angle", "spin"} <= set(result.tree.questions[0].features)
    assert result.tree.held_out.explained > 80


def test_one_control_that_differs_in_one_category_is_found_and_the_tolerance_hides_it():
    def steady(seen):
        return [0.1, 0.2]

    def planted(seen):
        return [0.1, 0.5 if seen["weather"] == 1 else 0.2]

    models = policies(any_space("dict", "box"), steady, planted)
    result = compared(*models)

    assert rules_of(result) == ["weather is 1"]
    [contrast] = hot_leaf(result).contrasts
    assert (contrast.a, contrast.b) == ("control 1 = 0.2", "control 1 = 0.5")
    tolerant = compared(*models, tolerance=20)
    assert tolerant.disagreement.mean == 0
    assert [gap.largest for gap in tolerant.gaps] == pytest.approx([0, 0.3])
    assert "at most 0.3" in describe_comparison(tolerant)


def test_of_several_choices_only_the_one_that_differs_is_named():
    def planted(seen):
        return [2, int(seen[1] > 1)]

    result = compared(*policies(any_space("box", "multi"), lambda seen: [2, 0], planted), 100)

    assert rules_of(result) == ["x1 > 1"]
    assert [(own.a, own.b) for own in result.contrasts] == [("choice 1 = 0", "choice 1 = 1")]


@needs_gallery_taxi
def test_wishes_that_a_mask_forbids_are_no_disagreement():
    tree = load("taxi-tree")
    order = tree.values.copy()
    order[:, 4] = order.max() + 1
    eager = replace(tree, values=order)
    result = compared(tree, eager)

    assert result.env == TAXI
    assert result.disagreement.mean < 20
    assert {own.b for own in result.contrasts} <= {"Collect"}


def test_the_tree_may_ask_about_what_only_one_of_the_two_remembers():
    env = any_space("box", "discrete")
    plain = tree_on(env, plain_view(env))
    plain = replace(plain, values=np.tile([1.0, 0, 0, 0], (plain.leaves, 1)))
    remembering = tree_on(env, plain_view(env).then(Recent(2)))
    weights = np.tile(np.eye(6)[0], (remembering.shape.inner, 1))
    values = np.eye(4)[[0] * (remembering.leaves - 1) + [3]]
    remembering = replace(remembering, weights=weights, bias=-weights[:, 0], values=values)

    assert rules_of(compared(plain, remembering, 100)) == ["x0 1 back > 1"]


def test_disagreements_at_random_get_no_tree():
    rng = np.random.default_rng(0)
    models = policies(any_space("box", "discrete"), lambda _: 0, lambda _: int(rng.random() < 0.3))
    result = compared(*models, 100)

    assert result.disagreement.low < 30 < result.disagreement.high
    assert result.tree is None
    assert "No question tells" in describe_comparison(result)


def test_a_model_that_draws_its_moves_agrees_with_itself():
    tree = load("cartpole-tree").in_mode("soft-stochastic")
    result = compared(tree, tree, 3)

    assert (result.disagreement.mean, result.difference.mean, result.tree) == (0, 0, None)
    assert "in mode soft" in result.notes[0]


def test_pictures_get_the_figures_and_the_reason_why_there_is_no_tree():
    env = any_space("colour", "discrete")
    a, b = (tree_on(env, chosen_view(env, name), len(name)) for name in ("gray", "colour-motion"))
    result = compared(a, b, 4)

    assert 0 < result.disagreement.mean < 100
    assert "no named features" in result.why_no_tree


@pytest.mark.slow
def test_on_atari_the_tree_asks_about_objects():
    tree = load("breakout-objects")
    # Neither ever moves left, so their games are short.
    eager = replace(tree, values=np.where(tree.values[:, [3]] > 0, np.eye(4)[0], tree.values))
    result = compared(eager, replace(tree, values=np.eye(4)[[0] * tree.leaves]), 4)

    assert [(own.a, own.b) for own in result.contrasts] == [("Right", "Wait")]
    assert "ball landing" in result.tree.questions[0].features
    assert result.tree.held_out.explained > 95


def test_a_tree_from_a_log_plays_the_other_models_game():
    rows = np.random.default_rng(0).uniform(-0.07, 0.07, (400, 2))
    log = {
        "position": rows[:, 0],
        "velocity": rows[:, 1],
        "action": np.digitize(rows[:, 1], [0, 0.01]),
    }
    logged = distill(log, "cart")

    assert compared(logged, load("mountaincar-tree"), 3).env == "MountainCar-v0"
    with pytest.raises(GrayboxError, match="came from logs"):
        compared(logged, logged)


def test_other_arguments_are_noted_and_other_wrappers_refused():
    tree = load("pendulum-tree")
    light = tree.with_env(resolve_env("Pendulum-v1", {"g": 2.0}))
    assert "B was made for Pendulum-v1 with g=2.0" in compared(tree, light, 3).notes[0]

    skip = WrapperRecord("rl_zoo3.FrameSkip", {"skip": 2})
    with pytest.raises(GrayboxError, match=r"A has none, and B has rl_zoo3\.FrameSkip"):
        compared(tree, tree.with_env(resolve_env("Pendulum-v1", {}, (skip,))))


@needs_gallery_taxi
def test_the_command_answers_plainly_for_one_model_and_for_two_environments():
    same = gray("compare", "taxi-tree", ROOT / "models/taxi-tree.safetensors", "--episodes", 5)
    assert "They score the same in every game." in same.out
    assert "They agree on all" in same.out

    refusal = gray("compare", "cartpole-tree", "taxi-tree").refusal
    assert f"A plays CartPole-v1, and B plays {TAXI}." in refusal
    assert "reads images" in gray("compare", "mnist-ant", "mnist-sdt").refusal
    assert "from 3 to" in gray("compare", "taxi-tree", "taxi-tree", "--episodes", 1).refusal


@pytest.mark.slow
def test_the_command_takes_an_agents_file_with_its_statistics_and_stores_nothing(storage):
    agent = zoo_agent("ppo/MountainCar-v0")
    result = gray("compare", agent, "mountaincar-tree", "--episodes", 12, "--json").json

    assert result["a"]["ref"] == str(agent)
    assert result["a"]["score"]["mean"] > -130
    assert sum(leaf["share"] for leaf in result["tree"]["leaves"]) == pytest.approx(100)
    assert not list(storage.glob("default/*.zip"))
