import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from planted_rules import ball_catcher, rule_list

import graybox
from graybox.trees.rule_sentence import rule_sentence

CASE = re.compile(
    r"(?P<move>\w+) if the ball (?P<verb>will land|is|moves) "
    r"(?:(?P<relation>more than|at least|less than|at most) (?P<px>\d+) px(?: a step)? )?"
    r"(?P<negated>anything but )?to the (?P<side>left|right)"
)
RELATIONS = {
    "more than": np.greater,
    "at least": np.greater_equal,
    "less than": np.less,
    "at most": np.less_equal,
}
FEATURES = {"will land": "ball landing", "is": "ball dx", "moves": "ball x speed"}


def move_by_the_words(rule, state):
    """Follow the sentence and its small print as a reader would."""
    ahead = re.search(r"paddle to be (\d+) px further that way", rule.small_print)
    shift = int(ahead[1]) * state["last move x"] if ahead else 0
    holding = []
    for case in CASE.finditer(rule.sentence):
        value = (state[FEATURES[case["verb"]]] - shift) * (1 if case["side"] == "right" else -1)
        holds = RELATIONS[case["relation"] or "more than"](value, int(case["px"] or 0))
        holding += [case["move"]] * (bool(holds) != bool(case["negated"]))
    assert len(holding) < 2 or "else" in rule.sentence
    return [*holding, re.search(r"and otherwise (\w+)\.$", rule.sentence)[1]][0]


def check_true_of(tree):
    rule, names = rule_sentence(tree), [feature.name for feature in tree.features]
    for values in product(range(-20, 21), (-4, 0, 4, 5), (-3, 0, 3), (-1, 0, 1)):
        state = dict(zip([*FEATURES.values(), "last move x"], values, strict=True))
        seen = np.array([state.get(name, 0) for name in names], float)
        node = tree.shape.descend((tree.weights @ seen + tree.bias > 0).astype(int)[None])[0]
        move = tree.env.action_space.spell(tree.values[node - tree.shape.inner].argmax())
        assert move_by_the_words(rule, state) == move, (rule.sentence, state)


def test_the_breakout_trees_sentence_is_true_of_it_even_on_its_limits():
    tree = graybox.load("breakout-objects")
    check_true_of(tree)
    assert rule_sentence(tree).sentence == (
        "It chooses Right if the ball will land more than 8 px to the right of the paddle, "
        "Left if the ball will land at least 8 px to the left of the paddle, and otherwise Wait."
    )
    assert rule_sentence(tree).questions[1] == "Will the ball land within 8 px of the paddle?"


@pytest.mark.parametrize(
    "rules",
    [
        [({"ball dx": 1}, 0, "RIGHT")],
        [({"ball dx": -1}, 0, "RIGHT")],
        [({"ball dx": -1}, -4, "RIGHT"), ({"ball landing": 1}, 3, "FIRE")],
        [({"ball dx": 1}, -4, "RIGHT"), ({"ball x speed": -1}, 0, "NOOP")],
        [({"ball landing": 1}, 9, "RIGHT"), ({"ball landing": 1}, 2, "NOOP")],
        [({"ball landing": -1}, 9, "RIGHT"), ({"ball landing": 1}, -2, "NOOP")],
    ],
)
def test_the_sentence_is_true_whichever_way_the_questions_point(rules):
    tree = rule_list("Breakout", rules, "LEFT")
    check_true_of(tree)
    assert not any("within" in question for question in rule_sentence(tree).questions)


def test_the_small_print_names_all_else_that_a_tree_weighs():
    small_print = rule_sentence(graybox.load("pong-objects")).small_print
    assert all(part in small_print for part in ("opponent", "speed", "last move"))


def test_a_tree_that_one_sentence_cannot_describe_has_none():
    by_height = rule_list("Breakout", [({"ball dx": 1, "paddle x": 1}, 80, "RIGHT")], "LEFT")
    others = map(graybox.load, ("enduro-objects", "breakout-ant", "cartpole-tree"))
    for tree in (by_height, replace(ball_catcher(), mode="soft"), *others):
        assert rule_sentence(tree) is None
