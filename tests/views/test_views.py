from typing import get_args

import msgspec
import numpy as np
import pytest

from graybox.settings.view_names import PixelViewName
from graybox.views.named_views import StoredView, named_view
from graybox.views.pixel_steps import Motion


def screen(gray=0):
    return np.full((210, 160, 3), gray, np.uint8)


@pytest.mark.parametrize("name", get_args(PixelViewName))
def test_a_view_names_each_plane_and_survives_storage(name):
    view = named_view(name, "ALE/Enduro-v5")
    assert len(view.planes) == view.shape[0]
    assert msgspec.json.decode(msgspec.json.encode(view), type=StoredView) == view


def test_the_thesis_views_are_binary_at_the_games_threshold():
    tree, oracle = (named_view(name, "MsPacman-v0") for name in ("thesis", "thesis-oracle"))
    assert (tree.shape, oracle.shape) == ((1, 52, 40), (1, 105, 80))
    assert (tree.start()(screen(58)) == 0).all()
    assert (tree.start()(screen(59)) == 255).all()


@pytest.mark.parametrize(
    ("env_id", "score_bar"), [("ALE/MsPacman-v5", slice(172, 210)), ("ALE/Pong-v5", slice(0, 24))]
)
def test_the_score_bar_cannot_be_seen(env_id, score_bar):
    view, marked = named_view("colour-motion", env_id), screen()
    marked[score_bar] = 255
    assert np.array_equal(view.start()(marked), view.start()(screen()))


def test_a_cell_covers_the_screen_pixels_that_the_overlay_paints():
    view, marked = named_view("gray", "ALE/Pong-v5"), screen()
    top, _ = view.screen_rows(210)
    marked[top + 4 * 7 : top + 4 * 8, 4 * 30 : 4 * 31] = 255
    assert np.argwhere(view.start()(marked)).tolist() == [[0, 7, 30]]


def test_motion_is_half_the_change_and_forgets_the_last_game():
    view = named_view("gray-motion", "ALE/Pong-v5")
    observe = view.start()
    assert [observe(screen(gray))[1, 0, 0] for gray in (100, 200, 0, 0)] == [128, 178, 28, 128]
    assert view.start()(screen(255))[1, 0, 0] == 128


@pytest.mark.parametrize(("ground", "paint"), [(0, 200), (230, 40), (90, 91)])
def test_a_shape_looks_the_same_on_any_ground(ground, paint):
    view, marked = named_view("shapes-motion", "ALE/Enduro-v5"), screen(ground)
    top, _ = view.screen_rows(210)
    marked[top + 4 * 7 : top + 4 * 8, 4 * 30 : 4 * 32] = paint
    marked[top : top + 4] = 17
    shapes = view.start()(marked)[0]
    assert np.argwhere(shapes).tolist() == [[7, 30], [7, 31]]
    assert shapes[7, 30] == 255


def test_changes_show_where_a_ball_is_and_was_and_no_scenery():
    view, first, second = named_view("gray-changes", "ALE/Pong-v5"), screen(30), screen(30)
    top, _ = view.screen_rows(210)
    first[top : top + 4, 8:12] = second[top + 4 : top + 8, 12:16] = 230
    observe = view.start()
    assert not observe(first)[1:].any()
    changes = observe(second)[1:]
    assert np.argwhere(changes).tolist() == [[0, 1, 3], [1, 0, 2]]
    assert changes[changes > 0].tolist() == [200, 200]


def test_history_lists_the_newest_frame_first():
    observe = named_view("gray-history", "ALE/Pong-v5").start()
    last = [observe(screen(gray)) for gray in (10, 20, 30)][-1]
    assert last[:, 0, 0].tolist() == [30, 20, 10, 10]


def test_motion_rounds_half_of_every_change_down():
    before, now = np.indices((256, 256), np.uint8)[..., None]
    with_motion = Motion().start()
    with_motion(before)
    assert np.array_equal(with_motion(now), np.dstack([now, (now.astype(int) - before) // 2 + 128]))
