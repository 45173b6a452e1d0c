import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import random_observations, random_rule_tree, random_tree

from graybox.play.edits import Edit
from graybox.play.moment import Moment, Observation, rng_state_of
from graybox.trees.explanations import why, why_not
from graybox.trees.interventions import EditedPolicy
from graybox.trees.tree import MODES

NAMES = {node: f"n{node}" for node in range(15)}
SAID = re.compile(r"“n(\d+)” (?:says|is forced to say|is taken as) (yes|no)")
MUST = re.compile(r"“n(\d+)” would have to say (yes|no) \(([^)]*)\)")


def linear_pixel_tree(seed, mode):
    slopes = np.random.default_rng(seed).normal(0, 0.01, (8, 6, 30)).astype(np.float32)
    return replace(random_tree(seed, mode=mode), slopes=slopes)


KINDS = {
    "pixels": lambda seed, mode: random_tree(seed, mode=mode),
    "linear pixels": linear_pixel_tree,
    "features": lambda seed, mode: random_rule_tree(seed, mode=mode),
    "linear features": lambda seed, mode: random_rule_tree(seed, mode=mode, linear=True),
    "continuous": lambda seed, mode: random_rule_tree(seed, "Pendulum-v1", mode),
}


def cases(kind, mode):
    for seed in range(4):
        tree = KINDS[kind](seed, mode)
        for seen in random_observations(seed, 8, tree.view):
            yield tree, Moment(0, Observation(seen), rng_state_of(np.random.default_rng(seed)))


def walk(tree, seen, answers):
    """The leaf and the action under these answers, without the product's code."""
    centred, node = seen.ravel() - tree.centre, 0
    while node < tree.shape.inner:
        own = tree.weights[node] @ centred + tree.bias[node] > 0
        node = tree.shape.children[node][int(answers.get(node, own))]
    leaf = node - tree.shape.inner
    logits = tree.values[leaf] + (0 if tree.slopes is None else tree.slopes[leaf] @ centred)
    return leaf, leaf if not tree.has_discrete_actions else logits.argmax()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_sentence_names_the_move_and_every_answer_on_its_path(kind, mode):
    for tree, moment in cases(kind, mode):
        turn, seen = EditedPolicy(tree).decide(moment), moment.observation.array
        sentence = why(turn, NAMES)
        answers = {int(node): word == "yes" for node, word in SAID.findall(sentence)}
        assert list(answers) == turn.path[:-1]
        assert walk(tree, seen, answers)[0] + tree.shape.inner == turn.path[-1]
        for node, word in re.findall(r"“n(\d+)” says (yes|no)", sentence):
            assert (tree.margins(seen[None])[0, int(node)] > 0) == (word == "yes")
        if not tree.has_discrete_actions:
            assert f"torque = {turn.action[0]:.2f}" in sentence
        else:
            move = re.escape(tree.env.action_space.labels()[turn.action].name)
            assert re.match(rf"It chooses {move}(,| at| from)", sentence)


@pytest.mark.parametrize("mode", ["hard", "soft", "hard-stochastic"])
@pytest.mark.parametrize("kind", KINDS)
def test_flipping_the_named_tests_gives_that_action_and_no_fewer_would(kind, mode):
    flipped = 0
    for tree, moment in cases(kind, mode):
        turn, seen = EditedPolicy(tree).decide(moment), moment.observation.array
        own = tree.margins(seen[None])[0] > 0
        # The answers of a full tree of depth 3 that lead to each leaf.
        ways = [tree.shape.path_to(leaf) for leaf in range(7, 15)]
        ways = [{n: to == 2 * n + 2 for n, to in pairwise(way)} for way in ways]
        for rival in range(8 if not tree.has_discrete_actions else tree.env.action_space.size):
            answer = why_not(turn, rival, NAMES)
            named = {int(node): word == "yes" for node, word, _ in MUST.findall(answer.sentence)}
            assert list(named.items()) == answer.turns
            giving = [way for way in ways if walk(tree, seen, way)[1] == rival]
            if not giving:
                assert not named
                assert "no leaf" in answer.sentence.lower()
                continue
            assert walk(tree, seen, named)[1] == rival
            assert len(named) == min(sum(own[n] != way[n] for n in way) for way in giving)
            tried = EditedPolicy(tree, (Edit(0, forced=tuple(answer.turns), mode="hard"),)).decide(
                moment
            )
            assert (tried.path[-1] - 7 if not tree.has_discrete_actions else tried.action) == rival
            flipped += len(named)
    assert flipped > 50


@pytest.mark.parametrize("kind", ["pixels", "features"])
def test_how_much_is_how_far_the_sum_lies_from_its_threshold(kind):
    gaps = 0
    for tree, moment in cases(kind, "hard"):
        centred = moment.observation.array.ravel() - tree.centre
        sentence = why_not(EditedPolicy(tree).decide(moment), 1, NAMES).sentence
        for node, word, gap in MUST.findall(sentence):
            distance = tree.weights[int(node)] @ centred + tree.bias[int(node)]
            assert float(re.search(r"[\d.]+", gap)[0]) == pytest.approx(abs(distance), rel=0.05)
            assert ("rise" in gap) == (word == "yes" and kind == "features")
            gaps += 1
    assert gaps > 10


def test_a_short_rule_without_a_name_is_spelt_as_it_holds():
    tree = random_rule_tree(0, "MountainCar-v0")
    for seen in random_observations(0, 20, tree.view):
        turn = EditedPolicy(tree).decide(
            Moment(0, Observation(seen), rng_state_of(np.random.default_rng(0)))
        )
        because = why(turn, {}).partition("because ")[2].removesuffix(".")
        for sign, plain in {"·": "*", "≤": "<=", ",": " and", " (narrowly)": ""}.items():
            because = because.replace(sign, plain)
        assert because.count(" and ") == 2
        assert eval(because, {"position": seen[0], "velocity": seen[1]})
