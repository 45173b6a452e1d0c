"""Learning, locating and tracking, on screens whose objects are known."""

import numpy as np
import pytest
from drawn_game import (
    BLUE,
    GEM,
    GHOST,
    GRAY,
    GREEN,
    HERO,
    PINK,
    PLAYFIELD,
    RED,
    WHITE,
    YELLOW,
    anywhere,
    block,
    drifting,
    hero,
    screen,
    survey_of,
)

from graybox.objects.learning.learn_finder import NoObjectsError, learn_finder
from graybox.objects.learning.survey import OPPOSITES, Survey
from graybox.objects.locating import Locator
from graybox.objects.tracking import Tracker

ACROSS, DOWN = OPPOSITES[:1], OPPOSITES[1:]


def learn(draw, pairs=OPPOSITES):
    return learn_finder(survey_of(draw, pairs), "Drawn")


def locate(finder, *sprites):
    return Locator(finder).locate(screen(*sprites))


def track(finder, *screens):
    tracker = Tracker(finder)
    return [tracker.update(locate(finder, *sprites)) for sprites in screens]


def chase(rng, push, time):
    return [hero(rng, push), drifting(rng, time)]


@pytest.fixture(scope="module")
def plain():
    return learn(chase)


def test_the_sprite_that_follows_the_joystick_is_the_player(plain):
    assert plain.finder.names == ("player", "red sprite")
    assert plain.directions == {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)}
    assert plain.doubts == ()
    found = locate(plain.finder, (HERO, YELLOW, 30, 50), (GHOST, RED, 90, 120), (GHOST, RED, 9, 30))
    assert found == [[(30, 50, 8, 10)], [(9, 30, 8, 10), (90, 120, 8, 10)]]


def test_a_flickering_sprite_is_learned_and_followed_while_it_is_dark():
    def draw(rng, push, time):
        return chase(rng, push, time)[: 1 + (rng.random(3)[time] < 0.5)]

    shown = [[(HERO, YELLOW, 30, 50), (GHOST, RED, 60 + 3 * step, 100)] for step in range(8)]
    screens = [s if step in (0, 1, 3, 4) else s[:1] for step, s in enumerate(shown)]
    ghosts = [bodies[1] for bodies in track(learn(draw).finder, *screens)]
    assert [[ghost.x for ghost in own] for own in ghosts] == [[64 + 3 * n] for n in range(7)] + [[]]
    assert [own[0].unseen for own in ghosts[:7]] == [0, 0, 1, 0, 0, 1, 2]


def test_a_hidden_player_stands_where_it_was_last_seen(plain):
    *_, moving, hidden = track(plain.finder, [(HERO, YELLOW, 30, 50)], [(HERO, YELLOW, 34, 50)], [])
    assert moving[0] == [(38, 55, 8, 10, 4, 0, 0)]
    assert hidden[0] == [(38, 55, 8, 10, 0, 0, 1)]


def test_holes_in_a_wall_are_no_objects():
    wall = (block(160, 12), GREEN, 0, 24)

    def draw(rng, push, time):
        # A hole that seems to move is as like an object as a hole can be.
        holes = [(block(8, 6), (0, 0, 0), x + 4 * time, 24) for x in rng.integers(140, size=3)]
        return [wall, *holes, *chase(rng, push, time)]

    finder, hole = learn(draw).finder, (block(8, 6), (0, 0, 0), 40, 24)
    assert finder.names == ("player", "red sprite")
    assert locate(finder, wall, hole, (GHOST, RED, 90, 120)) == [[], [(90, 120, 8, 10)]]


def test_an_eaten_pill_is_gone_and_leaves_no_object_behind():
    pills = [(block(4, 2), WHITE, x, y) for x in range(20, 140, 20) for y in (60, 100, 140)]

    def draw(rng, push, _):
        return [*(pill for pill in pills if rng.random() < 0.8), hero(rng, push)]

    finder = learn(draw).finder
    assert [(kind.name, kind.is_still) for kind in finder.kinds[1:]] == [("white dot", True)]
    assert locate(finder, *pills[:2])[1] == [(20, 60, 4, 2), (20, 100, 4, 2)]


def test_pills_that_blink_in_turns_at_the_edges_are_a_kind_and_are_remembered():
    dots = [(block(4, 2), WHITE, x, y) for x in range(30, 130, 20) for y in (60, 100, 140)]
    left, right = ([(block(4, 7), WHITE, x, y) for y in (40, 170)] for x in (4, 152))

    def draw(rng, push, time):
        pills = (left, right)[(rng.integers(2) + time) % 2]
        return [*(dot for dot in dots if rng.random() < 0.8), *pills, hero(rng, push)]

    finder = learn(draw).finder
    assert [kind.size for kind in finder.kinds[1:]] == [(4, 2), (4, 7)]
    *_, bodies = track(finder, left, right, right)
    assert sorted(body[:2] for body in bodies[2]) == [
        (x, y) for x in (6, 154) for y in (43.5, 173.5)
    ]


def test_a_gauge_is_as_wide_as_what_is_left_although_random_play_never_empties_it():
    def gauge(level):
        return [(block(60, 5), BLUE, 50, 192), (block(level, 5), WHITE, 50, 192)]

    def draw(rng, push, time):
        return [*chase(rng, push, time), *gauge(rng.integers(35, 61))]

    finder = learn(draw).finder
    assert finder.names == ("player", "red sprite", "white gauge")
    for level in (1, 12, 47, 60):
        assert locate(finder, *gauge(level))[2] == [(50, 192, level, 5)]
    assert locate(finder, *gauge(0)) == [[], [], []]


def test_a_shot_that_is_drawn_in_place_of_a_sprite_is_a_kind_of_its_own():
    def draw(rng, push, time):
        mask = block(4, 3) if rng.random() < 0.2 else GHOST
        return [hero(rng, push), drifting(rng, time, mask)]

    found = locate(learn(draw).finder, (GHOST, RED, 90, 120), (block(4, 3), RED, 40, 60))
    assert found == [[], [(90, 120, 8, 10)], [(40, 60, 4, 3)]]


def test_a_figure_that_has_shown_two_colours_is_found_in_a_third():
    def draw(rng, push, time):
        return [hero(rng, push), drifting(rng, time, colour=(RED, GREEN)[rng.integers(2)])]

    assert locate(learn(draw).finder, (GHOST, PINK, 90, 120)) == [[], [(90, 120, 8, 10)]]


def test_a_player_that_keeps_to_a_few_places_is_found_whole():
    car = block(16, 10)

    def draw(rng, push, time):
        return [(car, YELLOW, rng.integers(70, 78) + push[0] // 3, 185), drifting(rng, time)]

    finder = learn(draw, ACROSS).finder
    for left in (60, 70, 74, 80):
        assert locate(finder, (car, YELLOW, left, 185))[0] == [(left, 185, 16, 10)]


def test_sprites_that_often_overlap_stay_two_kinds_and_are_followed_through_each_other():
    def draw(rng, push, time):
        player, ghost = chase(rng, push, time)
        covering = (GHOST, RED, player[2] + 4, player[3] + 4)
        return [player, covering if rng.random() < 0.3 else ghost]

    finder = learn(draw).finder
    assert finder.names == ("player", "red sprite")
    screens = [[(HERO, YELLOW, 70, 100), (GHOST, RED, x, 105)] for x in range(54, 90, 4)]
    for x, (players, ghosts) in zip(range(54, 90, 4), track(finder, *screens), strict=True):
        assert [(ghost.x, ghost.y) for ghost in ghosts] == [(x + 4, 110)]
        assert np.abs(np.subtract(players[0][:2], (74, 105))).max() <= 1


def test_a_sprite_that_changes_colour_is_one_kind_and_keeps_its_speed():
    colours = (RED, GREEN, BLUE, PINK)

    def draw(rng, push, time):
        return [hero(rng, push), drifting(rng, time, colour=colours[rng.integers(4)])]

    finder = learn(draw).finder
    assert finder.names == ("player", "coloured sprite")
    bodies = track(finder, *([(GHOST, c, 40 + 5 * n, 90)] for n, c in enumerate(colours)))
    assert [[(b.x, b.x_speed) for b in own[1]] for own in bodies[1:]] == [
        [(x, 5)] for x in (49, 54, 59)
    ]


def test_a_sprite_of_two_colours_is_one_object():
    def two_tone(left, top):
        return [(GHOST, RED, left, top), (block(8, 3), BLUE, left, top + 4)]

    def draw(rng, push, time):
        return [hero(rng, push), *two_tone(*drifting(rng, time)[2:])]

    assert locate(learn(draw).finder, *two_tone(50, 60)) == [[], [(50, 60, 8, 10)]]


def test_the_player_is_the_one_who_holds_the_ball_and_pins_are_a_cluster():
    pins = [(block(2, 4), BLUE, 130 + 4 * (n % 2), 90 + 6 * n) for n in range(6)]

    def draw(rng, push, time):
        y, is_held, x = rng.integers(60, 150), rng.random() < 0.4, rng.integers(40, 145)
        ball = (24, y + push[1] + 5) if is_held else (x + 4 * time, y)
        standing = pins if rng.random() < 0.7 else pins[2:]
        return [(HERO, YELLOW, 16, y + push[1] * is_held), (block(3, 4), WHITE, *ball), *standing]

    finder = learn(draw, DOWN).finder
    assert finder.names == ("player", "white dot", "blue cluster")
    found = locate(finder, (HERO, YELLOW, 16, 80), (block(3, 4), WHITE, 24, 85), pins[0])
    assert found == [[(16, 80, 8, 10)], [(24, 85, 3, 4)], [(130, 90, 2, 4)]]


def test_a_lookalike_that_nobody_steers_is_not_the_player():
    def draw(rng, push, time):
        return [*chase(rng, push, time), (HERO, YELLOW, rng.integers(20, 130) + time, 20)]

    learned = learn(draw, ACROSS)
    found = locate(learned.finder, (HERO, YELLOW, 50, 20), (HERO, YELLOW, 90, 120))
    assert found[0] == [(90, 120, 8, 10)]
    assert "lookalike" in " ".join(learned.doubts)


def test_a_score_in_the_colour_of_a_kind_is_not_taken_for_it():
    def draw(rng, push, time):
        return [*chase(rng, push, time), *[(block(4, 6), RED, 70, 22)] * (rng.random() < 0.2)]

    found = locate(learn(draw).finder, (block(4, 6), RED, 70, 22), (GHOST, RED, 90, 30))
    assert found == [[], [(90, 30, 8, 10)]]


def test_traffic_is_sought_only_in_its_lanes():
    def draw(rng, push, time):
        cars = [(GHOST, RED, rng.integers(140) + 4 * time, top) for top in (60, 100, 140)]
        return [hero(rng, push), *cars]

    found = locate(learn(draw).finder, (block(4, 6), RED, 70, 22), (GHOST, RED, 90, 60))
    assert found == [[], [(90, 60, 8, 10)]]


def test_a_radar_is_no_object():
    def draw(rng, push, time):
        blip = (block(3, 2), GREEN, rng.integers(50, 96) + 2 * time, 194)
        return [*chase(rng, push, time), blip]

    assert learn(draw).finder.names == ("player", "red sprite")


def test_prizes_that_random_play_never_wins_are_objects_and_icons_of_lives_are_not():
    prizes = [(GEM, PINK, 30 + 30 * n, 60 + 40 * n) for n in range(3)]
    lives = [(GEM, GREEN, 90 + 12 * n, 30) for n in range(3)]
    finder = learn(lambda rng, push, _: [*prizes, *lives, hero(rng, push)]).finder
    assert locate(finder, *lives, prizes[1]) == [[], [(60, 100, 7, 10)]]


def test_a_sprite_in_the_colour_of_the_walls_is_found():
    wall = (block(160, 26), GRAY, 0, 174)

    def draw(rng, push, time):
        return [wall, hero(rng, push), drifting(rng, time, colour=GRAY)]

    assert locate(learn(draw).finder, wall, (GHOST, GRAY, 50, 60))[1] == [(50, 60, 8, 10)]


def test_a_ball_and_its_shadow_are_two_kinds():
    def draw(rng, push, time):
        ball = _, _, x, y = drifting(rng, time, block(2, 2), WHITE)
        return [hero(rng, push), ball, (block(2, 2), GRAY, x, y + 14)]

    assert set(learn(draw).finder.names) == {"player", "white dot", "gray dot"}


def test_right_is_right_although_the_camera_swings_the_player_left():
    learned = learn(lambda rng, push, time: chase(rng, push * (-1, 1), time))
    assert (learned.directions["RIGHT"], learned.doubts) == ((1, 0), ())


def scrolling(rng, push, time):
    return chase(rng, -push, time)


def upside_down(rng, push, time):
    return chase(rng, push * (1, -1), time)


def two_steered(rng, push, time):
    return [*chase(rng, push, time), (GEM, GREEN, *(anywhere(rng) + push))]


def seldom_steered(rng, push, time):
    return chase(rng, push * (rng.random() < 0.07), time)


def seldom_there(rng, push, time):
    return chase(rng, push, time)[rng.random() < 0.6 :]


def with_a_giant(rng, push, time):
    return [(block(60, 50), GREEN, rng.integers(80) + 8 * time, 90), *chase(rng, push, time)]


@pytest.mark.parametrize(
    ("draw", "doubt"),
    [
        (scrolling, "scenery that scrolls"),
        (upside_down, "upside down"),
        (two_steered, "another follows the joystick"),
        (seldom_steered, "seldom follows the joystick"),
        (seldom_there, "found on only"),
        (with_a_giant, "Objects may be missing"),
    ],
)
def test_what_may_be_wrong_is_said(draw, doubt):
    assert doubt in " ".join(learn(draw).doubts)


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda *_: [], "no sprite follows the joystick"),
        (lambda rng, _, time: [drifting(rng, time)], "no sprite follows the joystick"),
        (lambda rng, push, _: [hero(rng, push)], "nothing but the player"),
    ],
)
def test_a_game_without_a_player_or_without_objects_is_refused(draw, cause):
    with pytest.raises(NoObjectsError, match=f"in Drawn: .*{cause}"):
        learn(draw)


def test_a_game_without_a_joystick_is_refused():
    with pytest.raises(NoObjectsError, match="no two opposite directions"):
        learn_finder(Survey(PLAYFIELD, []), "Drawn")
