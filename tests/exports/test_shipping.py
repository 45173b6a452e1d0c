"""The C file and the ONNX model make the tree's own moves, and say what they take."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import onnx
import pytest
from any_space import ACTIONS, any_space, tree_on
from helpers import ROOT, gray, random_rule_tree
from msgspec import structs
from shipped import (
    ODD_FEATURES,
    STRICT,
    c_moves,
    chain,
    hard_states,
    oddly_named,
    onnx_moves,
    own_moves,
    tool,
    tree_of_shape,
)

import graybox
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.features import Feature
from graybox.trees.tree_shape import TreeShape
from graybox.views.feature_steps import Normalise, PreviousAction, Recent
from graybox.views.named_views import plain_view

GALLERY = [
    file.stem
    for file in sorted((ROOT / "models").glob("*.safetensors"))
    if graybox.load(f"gallery/{file.stem}").features
]


def check_both(tree, folder, count=100_000):
    """Return the different moves that were made."""
    states, legal = hard_states(tree, count)
    expected = own_moves(tree, states, legal)
    for moves in (c_moves(tree, states, legal, folder), onnx_moves(tree, states, legal)):
        np.testing.assert_allclose(moves, expected, rtol=0, atol=1e-11, strict=False)
        assert moves.shape == expected.shape
    return np.unique(expected)


def notes_of(tree):
    return graybox.export(tree, "c"), onnx.load_from_string(graybox.export(tree, "onnx")).doc_string


@pytest.mark.parametrize("name", GALLERY)
def test_gallery_trees_make_their_moves(name, tmp_path):
    assert len(check_both(graybox.load(name), tmp_path)) > 1


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize(
    ("does", "masked"), [*((does, False) for does in ACTIONS), ("start", True), ("multi", True)]
)
def test_every_kind_of_action_is_the_environments_own(does, masked, linear, tmp_path):
    env = any_space("dict", does, masked)
    tree = tree_on(env, plain_view(env).readable(env), linear=linear)
    if does == "box" and not linear:
        tree = replace(tree, slopes=None)
    assert len(check_both(tree, tmp_path)) > 1


def test_linear_leaves_agree_on_equal_scores_and_on_those_far_apart(tmp_path):
    env = any_space("dict", "multi", masked=True)
    tree = tree_on(env, plain_view(env).readable(env), linear=True)
    states, legal = hard_states(tree, 100_000)
    states = states.round()
    states[::50] *= 1000
    expected = own_moves(tree, states, legal)
    assert np.array_equal(c_moves(tree, states, legal, tmp_path), expected)
    assert np.array_equal(onnx_moves(tree, states, legal), expected)


def test_a_tree_with_memory_or_in_another_mode_says_so(tmp_path):
    env = any_space("tuple", "start")
    view = plain_view(env).then(PreviousAction(4)).then(Recent(2)).readable(env)
    tree = tree_on(env, view, mode="soft")
    assert len(check_both(tree, tmp_path)) > 1
    for notes in notes_of(tree):
        assert "hard path" in notes
        assert "stored in mode soft" in notes
        assert "The caller remembers earlier steps" in notes
        assert all(f'[{at}] "{own.name}"' in notes for at, own in enumerate(tree.features))
        assert '-1 = "Action -1"' in notes


def test_a_tree_from_a_log_gives_the_logs_numbers(tmp_path):
    seen = np.random.default_rng(0).normal(size=(300, 2))
    np.savez(tmp_path / "log.npz", observations=seen, actions=np.digitize(seen[:, 0], [0, 1]))
    tree = graybox.distill(tmp_path / "log.npz", "cart", max_leaves=3)
    space = DiscreteActions.of_values([-5, 10, 70_000])
    tree = replace(tree, env=replace(tree.env, action_space=space))
    assert check_both(tree, tmp_path).tolist() == [-5, 10, 70_000]


@pytest.mark.parametrize(
    ("shape", "count"),
    [
        (TreeShape.full(0), 100),
        (chain(64), 10_000),
        pytest.param(TreeShape.full(10), 100_000, marks=pytest.mark.slow),
    ],
)
def test_trees_of_any_size_make_their_moves(shape, count, tmp_path):
    tree = tree_of_shape(shape)
    assert len(check_both(tree, tmp_path, count)) >= min(3, tree.leaves)


def test_huge_and_tiny_numbers_stay_exact(tmp_path):
    tree = random_rule_tree(0)
    scales = 10.0 ** np.array([25, -25, 12, 19, -7, 0, 3])
    tree = replace(tree, weights=tree.weights * scales[:, None], bias=tree.bias * scales)
    assert len(check_both(tree, tmp_path, 10_000)) > 1


def test_an_optimiser_that_fuses_products_changes_no_move(tmp_path):
    tree = random_rule_tree(0)
    states, legal = hard_states(tree, 100_000)
    moves = c_moves(tree, states, legal, tmp_path, ["-O3", "-march=native"])
    assert np.array_equal(moves, own_moves(tree, states, legal))


@pytest.mark.parametrize("linear", [False, True])
def test_a_mask_that_allows_nothing_gives_a_number_that_is_no_action(linear, tmp_path):
    env = any_space("box", "start", masked=True)
    tree = tree_on(env, plain_view(env), linear=linear)
    states, legal = np.zeros((1, 3)), np.zeros((1, 4), bool)
    assert c_moves(tree, states, legal, tmp_path) == onnx_moves(tree, states, legal) == [-2]
    assert all("gives -2 if none is" in notes for notes in notes_of(tree))


def test_names_stay_text(tmp_path):
    tree = oddly_named(random_rule_tree(0, linear=True))
    space = tree.env.observation_space
    features = (Feature("line\n*/\nbreak \N{RIGHT-TO-LEFT OVERRIDE}\0"), *space.features[1:])
    unchecked = replace(tree.env, observation_space=structs.replace(space, features=features))
    for each in (tree, replace(tree, slopes=None), replace(tree, env=unchecked)):
        check_both(each, tmp_path, 2_000)
    assert '"电池荷电状态" in "%"' in graybox.export(tree, "c")
    facts = {
        own.key: json.loads(own.value)
        for own in onnx.load_from_string(graybox.export(tree, "onnx")).metadata_props
    }
    assert facts["features"][:2] == [{"name": name, "unit": ""} for name in ODD_FEATURES[:2]]


def test_the_c_file_needs_nothing_and_prints_the_trees_own_numbers(tmp_path):
    assert gray("export", "pendulum-tree", "-o", tmp_path / "tree.c").err == ""
    subprocess.run([tool("cc"), *STRICT, "-c", "tree.c"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["nm", "--undefined-only", "tree.o"], cwd=tmp_path) == b""
    code = (tmp_path / "tree.c").read_text()
    assert "if (1.39 * x0_cos_angle + 3.26 * x1_sin_angle + x2_spin > -0.675)" in code
    assert 'action[0] is "torque", clipped to -2 to 2.' in code


def test_only_rules_that_hold_are_called_proved():
    tree = tree_of_shape(TreeShape.full(1), "MountainCar-v0")
    left, _, right = tree.env.action_space.names
    rules = (f"always {right} when velocity > 0", f"never {left} when position > 0", "nonsense")
    tree = replace(
        tree,
        weights=np.array([[0.0, 1.0]]),
        bias=np.zeros(1),
        values=np.eye(3)[[0, 2]],
        lineage=structs.replace(tree.lineage, requirements=rules),
    )
    with pytest.warns(UserWarning, match="breaks its rule|could not be checked"):
        both = notes_of(tree)
    for notes in both:
        proved, others = notes.split("These rules were asked of it")
        assert [rule in proved for rule in rules] == [True, False, False]
        assert [rule in others for rule in rules] == [False, True, True]


def test_an_exported_model_comes_back_as_an_oracle(tmp_path):
    assert gray("export", "mountaincar-tree", "-o", tmp_path / "tree.onnx").err == ""
    gray("import", tmp_path / "tree.onnx", "--env", "MountainCar-v0", "--name", "back")
    scores = [graybox.evaluate(name, episodes=3).mean for name in ("back", "mountaincar-tree")]
    assert scores[0] == scores[1]


@pytest.mark.parametrize("suffix", ["c", "onnx", "tex"])
def test_a_tree_on_pixels_is_refused(suffix, tmp_path):
    assert "pixels" in gray("export", "mnist-sdt", "-o", tmp_path / f"tree.{suffix}").refusal
    assert not list(tmp_path.glob("tree.*"))


def test_features_that_are_not_in_their_own_units_are_refused():
    tree = random_rule_tree(0)
    view = tree.view.then(Normalise((1.0,) * 8, (2.0,) * 8, 10.0))
    with pytest.raises(graybox.GrayboxError, match="cannot be written as C"):
        graybox.export(replace(tree, view=view), "c")


def test_an_unknown_suffix_gets_text_and_a_notice(tmp_path):
    text = gray("export", "cartpole-tree").out
    result = gray("export", "cartpole-tree", "-o", tmp_path / "tree.rs", "--json")
    assert result.json["format"] == "text"
    assert ".rs names no format" in result.err
    with pytest.warns(UserWarning, match=r"\.cpp names no format"):
        graybox.export("cartpole-tree", output=tmp_path / "tree.cpp")
    for quiet in (["tree.txt"], ["tree"], ["tree.md", "--format", "text"]):
        assert gray("export", "cartpole-tree", "-o", tmp_path / quiet[0], *quiet[1:]).err == ""
    assert {file.read_text() for file in tmp_path.glob("tree*")} == {text}
    assert "--output" in gray("export", "cartpole-tree", "--format", "onnx").refusal
