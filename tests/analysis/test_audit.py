from dataclasses import replace

import numpy as np
import pytest
from helpers import generators, gray, random_observations, random_rule_tree, random_tree

import graybox
from graybox.analysis.audit.confidence_intervals import (
    audit_scores,
    estimate,
    lead_in_standard_errors,
)
from graybox.analysis.audit.input_masking import without_inputs
from graybox.envs.resolving import resolve_env
from graybox.trees.interventions import with_answers
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.named_views import named_view

MS_PACMAN = "ALE/MsPacman-v5"


def verdicts(audit):
    return {check.name: check.passed for check in audit.checks}


def planted(weights_of, bias):
    """One question on the whole screen of Ms Pac-Man: wait, or else steer up and right."""
    env, view = resolve_env(MS_PACMAN), named_view("thesis", MS_PACMAN, "none")
    engine = env.make_engine()
    engine.reset(0)
    opening = view.start()([engine.step(0) for _ in range(10)][-1].frame).astype(np.float32)
    moves = [env.action_space.names.index("NOOP"), env.action_space.names.index("UPRIGHT")]
    return Tree(
        env,
        view,
        TreeShape.full(1),
        weights=weights_of(opening).reshape(1, -1),
        bias=np.array([bias]),
        sharpness=np.ones(1),
        values=np.eye(env.action_space.size)[moves],
        centre=opening.ravel(),
        spread=np.ones(opening.size),
    )


@pytest.mark.slow
def test_a_tree_that_reads_only_the_score_digits_is_caught():
    def on_the_tens_and_hundreds(opening):
        weights = np.zeros_like(opening)
        weights[0, 46:49, 17:24] = 1
        return weights

    audit = graybox.audit(planted(on_the_tens_and_hundreds, -10), episodes=2)
    [bar] = audit.masked
    assert bar.is_seen
    assert bar.score.mean == 60 < audit.score.tree.mean
    assert not verdicts(audit)["masked"]
    assert not verdicts(audit)["blind"]
    assert audit.badge == "Reads the score"


@pytest.mark.slow
def test_a_tree_that_ignores_its_input_is_caught():
    audit = graybox.audit(planted(np.zeros_like, 1), episodes=2)
    assert audit.blind.replay == audit.score.tree
    assert verdicts(audit) == {"blind": False, "masked": True, "deletion": False}
    assert audit.badge == "No better than blind"
    assert [node.reached.mean for node in audit.nodes] == [100, 0, 100]
    assert (audit.nodes[0].usual, audit.nodes[0].worth.mean) == ("right", 0)
    assert "It never reached 1 of its 2 leaves." in audit.summary
    assert audit.score.oracle is audit.fidelity is None


def test_a_good_tree_on_features_passes_and_its_features_are_ranked():
    audit = graybox.audit("mountaincar-tree", episodes=30)
    assert verdicts(audit) == {"blind": True, "deletion": True}
    assert audit.score.tree.mean == graybox.evaluate("mountaincar-tree", episodes=30).mean
    assert audit.score.oracle.mean == graybox.evaluate("mountaincar-oracle", episodes=30).mean
    assert audit.blind.constant.mean == audit.score.random.mean == -200
    assert {part.hidden: part.score.mean for part in audit.masked}["velocity"] < -190
    assert any(line.startswith("It relies most on velocity") for line in audit.summary)
    assert 90 < audit.fidelity.overall.mean < audit.fidelity.critical.mean
    leaves = audit.nodes[len(audit.nodes) // 2 :]
    assert sum(leaf.reached.mean for leaf in leaves) == pytest.approx(100)


def test_fidelity_is_to_the_oracle_that_is_named():
    contrary = graybox.audit("cartpole-tree", lambda seen: int(seen[3] < 0), episodes=4)
    assert contrary.fidelity.overall.mean < 40
    assert contrary.summary[-1].startswith("It plays its own way")
    itself = graybox.audit("pendulum-tree", "pendulum-tree", episodes=3, part_episodes=2)
    assert itself.fidelity.overall.mean == pytest.approx(100)
    assert itself.score.kept.mean == 100


@pytest.mark.slow
def test_the_command_prints_and_keeps_the_audit_of_most_games():
    graybox.save(graybox.load("cartpole-tree"), "mine")
    printed = gray("audit", "mine", "--episodes", 6, "--seed", 3).out
    assert printed.startswith("default/mine, mode hard, seeds 3 to 8, with 95 % intervals")
    assert "500.0 (500.0 to 500.0)" in printed
    assert "Beats blind play.\nIt scores 500.0 against its oracle's 500.0" in printed
    assert gray("audit", "mine", "--episodes", 2, "--json").json["episodes"] == 2
    assert gray("audit", "mine", "--episodes", 7, "--oracle", "cartpole-rules").code == 0
    shown = gray("show", "mine", "--json").json
    assert (shown["audit"]["episodes"], shown["score"]["episodes"]) == (6, 100)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("cartpole-oracle", "`gray explain` makes one"),
        ("mnist-sdt", "Use `gray evaluate`"),
        ("cartpole-tree --oracle pong-oracle", "Name an oracle of the tree's game"),
        ("cartpole-tree --episodes 1", "2"),
    ],
)
def test_what_cannot_be_audited_is_refused(words, remedy):
    assert remedy in gray("audit", *words.split()).refusal


@pytest.mark.parametrize("tree", [random_tree(0), random_rule_tree(0, linear=True)])
def test_a_hidden_input_acts_as_if_it_had_its_usual_value(tree):
    rng, seen = np.random.default_rng(0), random_observations(1, 200, tree.view)
    mask, usual = rng.random(len(tree.centre)) < 0.5, seen[0].ravel()
    edited = np.where(mask, usual, seen.reshape(len(seen), -1))
    hidden = without_inputs(tree, mask, usual).decide(seen, generators(200))
    assert np.allclose(hidden.scores, tree.decide(edited, generators(200)).scores, atol=1e-5)


def test_a_fixed_question_sends_everything_one_way():
    tree = replace(random_tree(0), bias=np.zeros(7))
    seen = random_observations(0, 200)
    assert set(with_answers(tree, [(0, True)]).hard_leaves(seen)) <= {4, 5, 6, 7}
    assert set(with_answers(tree, [(0, False)]).hard_leaves(seen)) <= {0, 1, 2, 3}


def test_intervals_hold_the_truth_about_as_often_as_they_claim():
    rng, held = np.random.default_rng(0), []
    for _ in range(400):
        tree, oracle, chance = rng.normal([[70], [110], [10]], [[20], [30], [5]], (3, 30))
        score, kept = estimate(tree), audit_scores(tree, oracle, chance).kept
        held.append((score.low < 70 < score.high, kept.low < 60 < kept.high))
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)
    assert lead_in_standard_errors(np.array([3.0, 5.0]), np.array([2.0, 2.0])) == 2
