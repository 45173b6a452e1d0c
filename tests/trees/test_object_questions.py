"""Questions on objects as sentences and as drawings, which must be true for any sum."""

import re
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest
from planted_rules import ball_catcher, dot_eater, rule_list

import graybox
from graybox.objects.measuring import Situation
from graybox.objects.tracking import Body
from graybox.play.edits import Edit
from graybox.play.moment import Moment, Observation, rng_state_of
from graybox.replay.live_game import LiveGame
from graybox.replay.sketch.sketcher import sketch_of
from graybox.trees.explanations import why, why_not
from graybox.trees.interventions import EditedPolicy
from graybox.trees.object_sentences import ObjectSentences
from graybox.trees.wording import wording_of

pytestmark = pytest.mark.slow

PADDLE = Body(80, 191, 16, 4)
STAGE_SCALE = np.array([480 / 160, 360 / 210])


def decided(tree, ball, last_move=0, edits=()):
    seen = tree.view.observation_of(Situation(PADDLE, (last_move, 0, 0), (ball,)))
    moment = Moment(0, Observation(seen), rng_state_of(np.random.default_rng(0)))
    return moment, EditedPolicy(tree, edits).decide(moment)


def falling(x, x_speed=0):
    """This ball's middle is on the paddle's row in 20 steps."""
    return Body(x, 111, 2, 4, x_speed, 4)


def numbers_in(path):
    return np.array(re.findall(r"-?[\d.]+", path), float)


def strokes(sketch, *roles):
    return [each.path for each in sketch.strokes if set(roles) <= set(each.role.split())]


@pytest.mark.parametrize(
    ("ball", "last_move", "sentence"),
    [
        (
            falling(103),
            0,
            "Right, because the ball will land 23 px to the right of the paddle, "
            "which is more than 8.",
        ),
        (
            falling(77),
            0,
            "Wait, because the ball will land 3 px to the left of the paddle, which is within 8.",
        ),
        (
            falling(72),
            0,
            "Left, because the ball will land 8 px to the left of the paddle, which is at least 8.",
        ),
        (
            falling(92),
            1,
            "Wait, because the ball will land 12 px to the right of the paddle, which is between "
            "2 to the left and 14 to the right (allowing for the last move).",
        ),
        (
            Body(50, 107, 2, 4, 3, -4),
            0,
            "Left, because the ball is not coming, and is now 30 px to the left of the paddle, "
            "which is more than 8.",
        ),
        (None, 0, "Wait, because no ball is in sight."),
        (
            None,
            -1,
            "Wait, because no ball is in sight, so “ball landing” counts as 0 px, which is between "
            "14 to the left and 2 to the right (allowing for the last move).",
        ),
    ],
)
def test_the_sentence_gives_the_measurement_and_the_limit_that_results(ball, last_move, sentence):
    assert why(decided(ball_catcher(), ball, last_move)[1], {}) == sentence


def test_a_limit_is_never_rounded_across_the_value():
    rule = ({"ball landing": 1, "last move x": 0.04}, 8, "RIGHT")
    _, decision = decided(rule_list("Breakout", [rule], "LEFT"), falling(88), 1)
    assert "8 px to the right of the paddle, which is more than 7.96 (" in why(decision, {})


def test_why_not_says_how_far_the_measurement_must_move():
    tree = rule_list("Breakout", [({"ball landing": -0.5}, 4, "LEFT")], "RIGHT")
    assert wording_of(tree).plain_question(0)[0] == (
        "Will the ball land more than 8 px to the left of the paddle?"
    )
    assert why_not(decided(tree, falling(83))[1], 3, {}).sentence == (
        "For Left, question 1 would have to say yes "
        "(the ball's landing point must shift over 11 px to the left)."
    )


def test_a_forced_question_has_no_limit_to_draw():
    moment, decision = decided(ball_catcher(), falling(60), edits=(Edit(0, forced=((0, True),)),))
    assert why(decision, {}) == "Right, because question 1 is forced to say yes."
    assert not strokes(sketch_of(moment, decision), "limit")


def test_the_flight_bounces_off_the_wall_and_ends_at_the_marker():
    tree = ball_catcher()
    wall = tree.view.finder.kinds[1].bounces[1]
    sketch = sketch_of(*decided(tree, falling(wall - 20, 2)))
    flight = numbers_in(*strokes(sketch, "trail")).reshape(-1, 2) / STAGE_SCALE
    assert flight == pytest.approx(
        np.array([[wall - 20, 111], [wall, 151], [wall - 20, 191]]), abs=0.1
    )
    assert middle_of(*strokes(sketch, "marker")) / STAGE_SCALE == pytest.approx(flight[-1], abs=0.1)


@cache
def moments_of(make):
    tree = make()
    game = LiveGame(tree)
    return [game.now for _ in islice(game.play(0, EditedPolicy(tree)), 0, 400, 10)]


def middle_of(ellipse):
    left, y, across = numbers_in(ellipse)[:3]
    return np.array([left + across, y])


def covers(path, point):
    """Tell whether a zone holds a point. A zone is rectangles, ellipses or a stretch of a path."""
    hits = 0
    for part in filter(None, path.split("M")):
        numbers = numbers_in(part)
        if "A" in part:
            hits += np.square((point - middle_of(part)) / numbers[2:4]).sum() < 1
        else:
            corners = numbers.reshape(-1, 2)
            is_inside = ((corners.min(0) < point) & (point < corners.max(0))).all()
            hits += is_inside if "Z" in part else np.allclose(corners[-1], point, atol=0.2)
    return hits % 2 == 1


def claim_holds(sentence):
    """Check the comparison at the end of a sentence against the number that it follows."""
    number = r"(\N{MINUS SIGN}?[\d.]*\d)"
    pattern = rf"{number} (?:px|step)[^,]*, which is (more|less) than {number}"
    if not (found := re.search(pattern, sentence)):
        return True
    value, limit = (float(found[n].replace("\N{MINUS SIGN}", "-")) for n in (1, 3))
    return value > limit if found[2] == "more" else value < limit


@pytest.mark.parametrize("make", [ball_catcher, dot_eater])
def test_the_marker_lies_in_the_zone_of_the_answer_whatever_the_sum(make):
    like, moments, rng = make(), moments_of(make), np.random.default_rng(0)
    states, marked = np.array([moment.observation.array for moment in moments]), set()
    for lead in np.repeat(np.arange(states.shape[1]), 4):
        weights = np.zeros_like(like.weights)
        weights[0, rng.choice(states.shape[1], 2)] = rng.normal(0, 0.05, 2)
        weights[0, lead] = rng.choice([-2, -1, 1, 0.5])
        bias = np.full_like(like.bias, rng.normal(0, 2) - np.median(states @ weights[0]))
        tree = replace(like, weights=weights, bias=bias)
        assert wording_of(tree).plain_question(0)[0].endswith("?")
        for moment in moments[lead % 4 :: 4]:
            decision = EditedPolicy(tree).decide(moment)
            assert claim_holds(why(decision, {}).split(";")[0])
            sketch, margin = sketch_of(moment, decision, 0), decision.output.margins[0, 0]
            assert strokes(sketch, "outline", "player")
            for marker in map(middle_of, strokes(sketch, "marker") * int(abs(margin) > 0.3)):
                inside = [a for a in ("no", "yes") if covers("".join(strokes(sketch, a)), marker)]
                # A marker on the very edge of a ruler lies in neither zone.
                assert inside in ([], [("no", "yes")[int(margin > 0)]]), tree.features[lead]
                marked |= {tree.view.meanings[lead][1]} if inside else set()
    own = {"landing", "landing gap", "arrival"} if make is ball_catcher else {"path x", "path y"}
    assert marked >= own | {"x", "dx", "dy", "distance", "x speed", "room left"}


def test_what_never_reaches_the_players_track_has_no_landing_point():
    allowance = ObjectSentences(graybox.load("gallery/pong-objects")).allowance(0)
    assert allowance.startswith("allowing for where the opponent is now")


@pytest.mark.parametrize(
    ("y_speed", "allowance"), [(0, "where the invader is now"), (4, "the invader's landing point")]
)
def test_an_allowance_speaks_of_a_landing_only_while_its_object_is_coming(y_speed, allowance):
    tree = graybox.load("gallery/spaceinvaders-objects")
    nearest = Body(100, 110, 8, 10, 0, y_speed), Body(90, 160, 1, 8, 0, 4)
    seen = tree.view.observation_of(Situation(Body(80, 190, 7, 10), (0, 0, 0), nearest))
    assert ObjectSentences(tree).facts([(0, True)], seen)[0].endswith(f"(allowing for {allowance})")
