"""The features of known situations."""

import numpy as np
import pytest
from drawn_game import GHOST, HERO, RED, YELLOW, screen, written_finder

from graybox.objects.floor import FAR
from graybox.objects.measuring import NEVER, Situation
from graybox.objects.tracking import Body
from graybox.views.object_view import ObjectView

MOVES = ((0, 0, 0), (1, 0, 1))
PADDLE = Body(80, 190, 16, 4)
SIDES = [(0, 20, 8, 180), (152, 20, 8, 180)]
COURT = ObjectView(written_finder(bounces=(10, 150), walls=SIDES), MOVES)
MAZE = ObjectView(written_finder(moves_down=True, walls=[(76, 20, 8, 140)], is_maze=True), MOVES)


def named(view, observation):
    return dict(zip((f.name for f in view.features(None)), observation.tolist(), strict=True))


def measured(view, player, *bodies):
    situation = view.measurer.situation([[player], bodies], (0, 0, 0))
    return named(view, view.observation_of(situation))


@pytest.mark.parametrize("x_speed", [0, 1, -3, 5, -12, 17])
def test_the_landing_and_the_arrival_are_those_of_a_ball_that_is_flown_step_by_step(x_speed):
    x, y, speed, steps = 60, 86, x_speed, 0
    while y < PADDLE.y:
        x, y, steps = x + speed, y + 4, steps + 1
        if not 10 <= x <= 150:
            x, speed = 2 * (10 if x < 10 else 150) - x, -speed
    values = measured(COURT, PADDLE, Body(60, 86, 2, 4, x_speed, 4))
    assert (values["ghost landing"], values["ghost arrival"]) == (x - PADDLE.x, steps)
    assert values["ghost landing gap"] == abs(x - PADDLE.x)


def test_what_flies_away_never_arrives_and_counts_after_what_is_coming():
    leaving, coming = Body(70, 170, 2, 4, 3, -4), Body(100, 60, 2, 4, 0, 4)
    alone = measured(COURT, PADDLE, leaving)
    assert (alone["ghost arrival"], alone["ghost landing"]) == (NEVER, -10)
    assert measured(COURT, PADDLE, leaving, coming)["ghost dx"] == 20


def test_what_is_absent_is_unseen_and_far():
    values = measured(COURT, PADDLE)
    assert [values[f"ghost {q}"] for q in ("seen", "dx", "distance", "arrival")] == [
        0,
        0,
        FAR,
        NEVER,
    ]


def test_room_is_from_the_players_edge_to_the_wall():
    values = measured(COURT, Body(30, 100, 16, 4))
    room = [values[f"room {side}"] for side in ("left", "right", "up", "down")]
    assert room == pytest.approx([22 - 8, 152 - 38, 98 - 20, 200 - 102], abs=1)


def test_in_a_maze_the_way_leads_around_the_wall():
    player, behind_wall, down_the_hall = (
        Body(x, y, 8, 10) for x, y in [(70, 40), (90, 40), (70, 120)]
    )
    values = measured(MAZE, player, behind_wall)
    assert values["ghost dx"] == 20
    assert values["ghost distance"] == pytest.approx(2 * (164 - 40) + 20, abs=12)
    assert values["ghost path y"] > abs(values["ghost path x"])
    assert measured(MAZE, player, behind_wall, down_the_hall)["ghost dy"] == 80


@pytest.mark.parametrize("view", [COURT, MAZE], ids=["court", "maze"])
@pytest.mark.parametrize("body", [Body(33.5, 71, 7, 10, -1.25, 2), None])
def test_an_observation_holds_its_whole_situation(view, body):
    situation = Situation(Body(100, 180.5, 8, 9, 3, 0), (1, 0, 1), (body,))
    observation = view.observation_of(situation)
    assert view.situation_of(observation) == situation
    assert np.array_equal(view.observation_of(view.situation_of(observation)), observation)


def test_screens_and_the_last_action_become_features():
    observe = COURT.start()
    observe(screen((HERO, YELLOW, 60, 180), (GHOST, RED, 40, 60)))
    values = named(COURT, observe(screen((HERO, YELLOW, 63, 180), (GHOST, RED, 42, 65)), 1))
    expected = {"hero x": 67, "hero x speed": 3, "last move x": 1, "last fire": 1}
    expected |= {"ghost dx": -21, "ghost dy": -115, "ghost y speed": 5, "ghost arrival": 23}
    assert {name: values[name] for name in expected} == expected
    assert values["ghost landing"] == -21 + 2 * 23
