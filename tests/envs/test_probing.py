import numpy as np
import pytest

from graybox.envs.atari.probing.player import find_player
from graybox.envs.atari.probing.score_bar import find_playfield
from graybox.envs.resolving import resolve_env
from graybox.views.follow_player import shift_planes
from graybox.views.named_views import named_view


@pytest.mark.parametrize(
    ("game", "colour", "axes"),
    [
        ("Pong", (92, 186, 92), (True, False)),
        ("Breakout", (200, 72, 72), (False, True)),
        ("MsPacman", (210, 164, 74), (True, True)),
    ],
)
@pytest.mark.slow
def test_the_player_is_found_and_stays_in_the_middle(game, colour, axes):
    env_id = f"ALE/{game}-v5"
    player, view = find_player(env_id), named_view("colour-motion-follow", env_id)
    assert (player.colour, (player.down, player.across)) == (colour, axes)

    engine, rng = resolve_env(env_id).make_engine(), np.random.default_rng(0)
    observe, slide_for = view.start(), view.slider()
    _, height, width = view.shape
    top = view.screen_rows(210)[0]
    row = height // 2 if player.down else (sum(player.rows) // 2 - top) // 4
    column = width // 2 if player.across else sum(player.columns) // 8
    engine.reset(0, scramble=70)
    slides, likeness = set(), []
    for action in rng.integers(resolve_env(env_id).action_space.size, size=20).repeat(4):
        frame = engine.step(action).frame
        around = observe(frame)[:3, row - 1 : row + 2, column - 1 : column + 2]
        likeness.append(abs(around.T - colour).max(axis=2).min())
        slides.add(slide_for(frame))
    assert len(slides) > 5
    assert np.median(likeness) < 60


def test_a_track_spans_the_screen_unless_something_at_its_end_has_the_same_colour():
    car, paddle = find_player("ALE/Enduro-v5"), find_player("ALE/Breakout-v5")
    assert (car.colour, car.columns, car.across) == ((192, 192, 192), (0, 160), True)
    assert paddle.columns == (8, 153)


@pytest.mark.slow
def test_a_view_stands_still_where_no_player_is_found():
    assert named_view("gray-motion-follow", "ALE/Boxing-v5").follow is None


def test_a_slide_repeats_the_edge():
    planes = np.arange(6).reshape(1, 2, 3)
    assert shift_planes(planes, (0, 1)).tolist() == [[[1, 2, 2], [4, 5, 5]]]
    assert shift_planes(planes, (-1, 0)).tolist() == [[[0, 1, 2], [0, 1, 2]]]


def test_the_score_bar_of_a_game_is_found_from_its_pixels():
    top, bottom = find_playfield("ALE/Breakout-v5")
    assert 15 <= top <= 32
    assert bottom == 210


@pytest.mark.parametrize(
    ("env_id", "expected"),
    [
        ("ALE/Qbert-v5", [0, 0, 2, 3, 4, 5]),
        ("ALE/Breakout-v5", [0, 0, 2, 3]),  # The button only serves, which Graybox does itself.
        ("ALE/Pong-v5", [0, 1, 2, 3, 4, 5]),  # The button changes the ball that the paddle hits.
        ("ALE/SpaceInvaders-v5", [0, 1, 2, 3, 4, 5]),
        ("CartPole-v1", [0, 1]),
    ],
)
@pytest.mark.slow
def test_actions_that_do_the_same_are_found(env_id, expected):
    assert resolve_env(env_id).action_space.canonical_actions() == expected
