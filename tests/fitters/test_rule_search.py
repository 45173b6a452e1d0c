from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import graybox
from graybox.envs.episode_starts import Start
from graybox.fitters.rules.arena import Arena, Game, open_arena
from graybox.fitters.rules.changes import RuleChanges
from graybox.fitters.rules.forms import starting_forms
from graybox.fitters.rules.rule import (
    Ask,
    act,
    act_on_all,
    asks,
    numbers_in,
    rule_of,
    simplified,
    tree_of,
)
from graybox.fitters.rules.search import RuleLimits, RuleSearch
from graybox.fitters.rules.tuning import Dials
from graybox.fitters.rules.vocabulary import Vocabulary
from graybox.objects.measuring import Situation
from graybox.objects.tracking import Body
from graybox.play.rollout import play
from graybox.play.worker_process import Worker
from graybox.trees.complexity import numbers_of


def vocabulary_of(tree):
    """The gallery's tree lends its finder and its examples, so no survey is needed."""
    states = tree.examples.observations
    actions = tuple(range(tree.env.action_space.size))
    return Vocabulary(tree.view, states, np.full(states.shape[1], 1 / states.shape[1]), actions)


def wander(words, seed, steps=4):
    """Yield rules that are more and more changes away from a start."""
    rng = np.random.default_rng(seed)
    forms = list(starting_forms(words))
    rule = forms[rng.integers(len(forms))]
    for _ in range(steps):
        changes = RuleChanges(rule, words, rng)
        others = [*changes.added_terms(), *changes.added_habits(), *changes.added_questions()]
        dials = Dials(others[rng.integers(len(others))], words)
        yield (rule := dials.turned(rng.normal(size=dials.count)))


@pytest.fixture(scope="module")
def breakout():
    return graybox.load("breakout-objects")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("game", ["breakout", "pong"])
def test_a_rule_and_its_tree_have_the_same_size_and_make_the_same_moves(game, seed):
    like = graybox.load(f"{game}-objects")
    words = vocabulary_of(like)
    states = words.states[::10]
    for rule in wander(words, seed):
        tree, moves = tree_of(rule, like, states), act_on_all(rule, states).tolist()
        assert numbers_of(tree) == numbers_in(rule)
        assert tree.predict(states)[0].tolist() == moves
        assert [act(rule, state) for state in states.tolist()] == moves
        assert act_on_all(rule_of(tree), states).tolist() == moves
        assert act_on_all(simplified(rule, states), states).tolist() == moves


def test_a_question_that_changes_nothing_is_dropped():
    states = np.array([[-1.0], [1.0], [3.0]])
    never = Ask(((0, 1),), 5, Ask(((0, 1),), 0, 1, 2), 3)
    assert simplified(never, states) == Ask(((0, 1),), 0, 1, 2)
    assert simplified(Ask(((0, 1),), 0, 2, Ask(((0, 1),), 2, 2, 2)), states) == 2


def test_questions_that_share_a_sum_go_on_sharing_it(breakout):
    words = vocabulary_of(breakout)
    dead_zone = next(rule for rule in starting_forms(words) if len(asks(rule)) == 2)
    longer = list(RuleChanges(dead_zone, words, np.random.default_rng(0)).added_terms())
    assert longer
    for rule in longer:
        dials = Dials(rule, words)
        first, second = asks(dials.turned(np.full(dials.count, 0.3)))
        assert first.terms == second.terms
        assert len(first.terms) == 2


def test_a_start_steps_aside_from_what_is_near_and_else_returns_to_the_middle(breakout):
    words = vocabulary_of(breakout)
    *_, sidestep = (rule for rule in starting_forms(words) if len(asks(rule)) == 6)
    middle = words.means[words.feature(0, "x")]

    def push(x, ball_dx, ball_y):
        ball = Body(x + ball_dx, ball_y, 2, 4, 0, 4)
        seen = words.view.observation_of(Situation(Body(x, 191, 16, 4), (0, 0, 0), (ball,)))
        return words.view.moves[act(sidestep, seen.tolist())][0]

    assert [push(middle, dx, 180) for dx in (-30, -5, 5, 30)] == [0, 1, -1, 0]
    assert [push(x, 0, 0) for x in (16, middle, 144)] == [1, 0, -1]
    assert push(144, -2, 180) == -1, "It must not flee into the corner."


@pytest.mark.slow
def test_the_arena_scores_a_rule_as_its_tree_plays_on_any_number_of_workers(breakout):
    games = [Game(Start(seed, scramble), 300) for seed, scramble in ((1, 0), (2, 30))]
    expected = []
    for game in games:
        *_, last = islice(play(breakout, [game.start]), game.horizon)
        expected.append(last.episode.score)
    with open_arena(breakout.env, breakout.view) as arena:
        together = arena.play([rule_of(breakout), 0], games)
    worker = Worker()
    alone = Arena(breakout.env, breakout.view, [worker]).play([rule_of(breakout), 0], games)
    worker.close()
    assert together.scores[0].tolist() == expected
    assert np.array_equal(together, alone)


@pytest.mark.slow
def test_a_search_with_nothing_left_to_try_ends_before_its_budget(breakout):
    words = replace(vocabulary_of(breakout), actions=(0,))
    with open_arena(breakout.env, breakout.view) as arena:
        assert RuleSearch(arena, words, RuleLimits(1, 1), 10**9, 0, lambda *_: None).run([]) == [0]


@pytest.mark.slow
def test_the_search_finds_by_play_alone_that_the_paddle_must_go_to_the_ball(breakout):
    words = vocabulary_of(breakout)
    with open_arena(breakout.env, breakout.view) as arena:
        *_, rule = RuleSearch(arena, words, RuleLimits(3, 9), 40_000, 0, lambda *_: None).run([])
        assert arena.play([rule], [Game(Start(seed), 1_000) for seed in (0, 1)]).scores.mean() > 15
    assert numbers_in(rule) <= 9
    assert {words.meanings[ask.terms[0][0]][0] for ask in asks(rule)} == {1}
