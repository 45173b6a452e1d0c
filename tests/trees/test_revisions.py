"""A person's changes to a tree, and the split that is proposed for a leaf."""

from dataclasses import replace

import numpy as np
import pytest
from any_space import any_space, tree_on
from helpers import random_rule_tree

import graybox
from graybox.errors import GrayboxError
from graybox.fitters.leaf_split import LabelledStates, best_split
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.trees.kept_nodes import changed_nodes, kept_nodes
from graybox.trees.nested import nested, with_root
from graybox.trees.node_forms import LeafForm, OutputForm, QuestionForm, forms_of
from graybox.trees.proof.check import check_rule
from graybox.trees.revisions import (
    AddRule,
    CollapseBranch,
    CutBranch,
    DropRule,
    KeepRule,
    SetLeaf,
    SetQuestion,
    SplitLeaf,
)
from graybox.trees.wording import wording_of
from graybox.views.feature_view import FeatureView

STATES = np.random.default_rng(0).normal(size=(2_000, 8))
ABOVE = QuestionForm(((2, 1.0),), 0.25)


def moves(tree, states=STATES, legal=None):
    return tree.decide(states, [], legal).actions


def lone_leaf(sees, does, masked=False):
    env = any_space(sees, does, masked)
    view = FeatureView(env.observation_space.shape[0]).readable(env)
    tree = tree_on(env, view)
    return with_root(tree, nested(tree, tree.shape.inner))


@pytest.mark.parametrize("does", ["discrete", "multi", "box"])
@pytest.mark.parametrize("linear", [False, True])
def test_setting_each_node_to_its_own_form_changes_no_move(does, linear):
    env = any_space("dict", does, masked=does != "box")
    view = FeatureView(env.observation_space.shape[0]).readable(env)
    tree = again = tree_on(env, view, linear=linear)
    forms, rng = forms_of(tree), np.random.default_rng(1)
    assert any(form.below for form in forms.questions)
    for node, form in enumerate(forms.questions):
        again = SetQuestion(node, form).applied(again)
    for node, form in enumerate(forms.leaves, tree.shape.inner):
        again = SetLeaf(node, form).applied(again)
    states = rng.normal(size=(500, len(tree.features)))
    legal = rng.random((500, env.action_space.size)) < 0.7 if env.masked else None
    assert (moves(again, states, legal) == moves(tree, states, legal)).all()


def test_a_question_that_asks_if_below_reads_and_acts_that_way():
    tree = SetQuestion(0, QuestionForm(((2, 1.0),), 0.25, True)).applied(random_rule_tree(0))
    assert wording_of(tree).question(0).startswith(f"{tree.features[2].name} < 0.25")
    assert ((tree.margins(STATES)[:, 0] > 0) == (STATES[:, 2] < 0.25)).all()


def test_a_split_changes_the_move_only_where_its_leaf_and_its_question_meet():
    tree = random_rule_tree(1)
    leaf = int(np.bincount(tree.hard_leaves(STATES)).argmax())
    other = int(tree.values[leaf].argmin())
    split = SplitLeaf(7 + leaf, ABOVE, yes=LeafForm(((other,),))).applied(tree)
    meets = (tree.hard_leaves(STATES) == leaf) & (STATES[:, 2] > 0.25)
    assert meets.any()
    assert (moves(split) == np.where(meets, other, moves(tree))).all()


def test_a_cut_sends_a_branchs_states_down_the_other():
    tree = random_rule_tree(2)
    cut = CutBranch(3).applied(tree)
    forced = replace(tree, bias=tree.bias + 1e6 * np.eye(7)[1])
    assert cut.leaves == 6
    assert (moves(cut) == moves(forced)).all()
    assert (moves(cut) != moves(tree)).any()


def test_a_collapsed_question_becomes_its_busiest_leaf():
    tree = graybox.load("gallery/mountaincar-tree")
    busiest = np.bincount(tree.hard_leaves(tree.examples.observations)).argmax()
    assert (CollapseBranch(0).applied(tree).values == tree.values[[busiest]]).all()


def test_a_constant_control_can_take_a_term():
    tree = replace(random_rule_tree(0, "Pendulum-v1"), slopes=None)
    tree = CollapseBranch(0).applied(tree)
    tree = SetLeaf(0, LeafForm(outputs=(OutputForm(((2, 0.5),), -0.25),))).applied(tree)
    assert moves(tree, np.array([[0, 0, 2.0]])).item() == 0.75


@pytest.mark.parametrize(
    ("revision", "words"),
    [
        (SetQuestion(7, ABOVE), "no question"),
        (SetQuestion(0, QuestionForm(((2, 0.0),), 1)), "needs a term"),
        (SetQuestion(0, QuestionForm(((8, 1.0),), 1)), "features from 0 to 7"),
        (SetQuestion(0, QuestionForm(((1, 1.0), (1, 2.0)), 1)), "at most once"),
        (SetLeaf(0, LeafForm(((1,),))), "no leaf"),
        (SetLeaf(7, LeafForm(((4,),))), "moves from 0 to 3"),
        (SetLeaf(7, LeafForm()), "has 4 actions"),
        (CutBranch(0), "no branch"),
        (SplitLeaf(15, ABOVE), "no leaf"),
        (AddRule("never Jump"), "column 7"),
    ],
)
def test_a_revision_that_does_not_fit_the_tree_is_refused(revision, words):
    with pytest.raises(GrayboxError, match=words):
        revision.applied(random_rule_tree(0))


def test_keeping_one_rule_breaks_none_that_held_and_leaves_broken_ones_listed():
    tree = graybox.load("gallery/mountaincar-tree")
    held, wanted = "never Push right when position < -1.1", "never Push left when position < -1"
    broken = "never Push right when position > 0.4"
    for revision in (KeepRule(held), AddRule(broken), KeepRule(wanted)):
        tree = revision.applied(tree)
    assert tree.lineage.requirements == (held, broken, wanted)
    assert [check_rule(tree, rule).holds for rule in (held, broken, wanted)] == [True, False, True]
    assert DropRule(broken).applied(tree).lineage.requirements == (held, wanted)


def test_a_node_is_kept_only_while_it_means_the_same():
    tree = random_rule_tree(3)
    asked = SetQuestion(1, ABOVE).applied(tree)
    assert changed_nodes(tree, asked) == [1]
    assert sorted(kept_nodes(tree, asked)) == [0, 2, 3, 4, 5, 6, 11, 12, 13, 14]
    assert kept_nodes(tree, CutBranch(1).applied(tree)) == {0: 2, 1: 5, 2: 6}


def test_the_proposal_finds_a_planted_threshold():
    tree = CollapseBranch(0).applied(random_rule_tree(0))
    wanted = np.where(STATES[:, 5] > 0.4, 3, 1)
    split = best_split(tree, 0, LabelledStates(STATES, wanted), list(range(8)))
    assert split.question.terms == ((5, 1.0),)
    assert (moves(split.applied(tree)) == wanted).all()
    unasked = best_split(tree, 0, LabelledStates(STATES, wanted), [0, 1])
    assert unasked.question.terms[0][0] in (0, 1)
    assert best_split(tree, 0, LabelledStates(STATES, 0 * wanted), list(range(8))) is None


def test_the_proposal_names_categories_and_falls_back_under_a_mask():
    tree, rng = lone_leaf("discrete", "discrete", masked=True), np.random.default_rng(0)
    flags = [place for place, feature in enumerate(tree.features) if feature.group]
    labels, legal = rng.integers(len(flags), size=600), np.ones((600, 4), bool)
    states = np.zeros((600, len(tree.features)))
    states[np.arange(600), np.take(flags, labels)] = 1
    legal[:, 3] = rng.random(600) < 0.5
    wanted = np.where(np.isin(labels, (1, 4)), np.where(legal[:, 3], 3, 2), 1)
    split = best_split(tree, 0, LabelledStates(states, wanted, legal), flags).applied(tree)
    assert " is one of " in wording_of(split).question(0)
    assert (moves(split, states, legal) == wanted).all()


def test_the_proposal_shifts_the_controls_of_each_side():
    tree, states = lone_leaf("box", "box"), 0.1 * STATES[:, :3]
    tree = replace(tree, values=0 * tree.values, slopes=0.1 * tree.slopes)
    wanted = moves(tree, states) + np.where(states[:, [1]] > 0.05, 0.5, -0.25)
    split = best_split(tree, 0, LabelledStates(states, wanted), [0, 1, 2])
    assert moves(split.applied(tree), states) == pytest.approx(wanted)


def test_a_small_shift_of_a_large_offset_is_not_rounded_away():
    tree, states = lone_leaf("box", "box"), 0.1 * STATES[:, :3]
    controls = ContinuousActions(tree.env.action_space.names, ((0, 1000), (0, 1000)))
    tree = replace(tree, env=replace(tree.env, action_space=controls), slopes=None)
    tree = replace(tree, values=np.full((1, 2), 481.5))
    wanted = moves(tree, states) + np.where(states[:, [1]] > 0.05, 0.2, -0.1)
    split = best_split(tree, 0, LabelledStates(states, wanted), [0, 1, 2])
    assert moves(split.applied(tree), states) == pytest.approx(wanted)
