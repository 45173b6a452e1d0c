from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from helpers import random_tree

from graybox.exports.node_text import node_text_of
from graybox.replay.messages import Overlay
from graybox.settings.view_names import PixelViewName
from graybox.trees.plane_wording import PlaneWords, words_for
from graybox.trees.weight_maps import shown_plane, weight_map
from graybox.views.named_views import named_view, wrapper_view
from graybox.views.pixel_steps import Gray, Motion, Resize
from graybox.views.plane_views import PixelView


@pytest.fixture
def tree():
    """Brightness has the larger weights, but it hardly varies, so motion moves the sum more."""
    return replace(
        random_tree(0, depth=1),
        view=PixelView((Gray(), Resize(3, 5), Motion())),
        weights=np.repeat(np.float32([[8, -1]]), 15, axis=1),
        spread=np.repeat(np.float32([1, 32]), 15),
    )


def test_a_node_opens_on_the_plane_that_moves_its_sum_unless_one_is_chosen(tree):
    assert (shown_plane(tree, 0), shown_plane(tree, 0, chosen=0)) == (1, 0)
    assert weight_map(tree, tree.weights[0], 1) == pytest.approx(np.full((3, 5), -1))
    assert weight_map(tree, tree.weights[0], 0) == pytest.approx(np.full((3, 5), 0.25))


def test_each_linear_leaf_has_its_own_plane(tree):
    slopes = np.zeros((2, 6, 30), np.float32)
    slopes[0, 4, 20] = slopes[1, 2, 3] = 1
    assert [shown_plane(replace(tree, slopes=slopes), node) for node in (1, 2)] == [1, 0]


@pytest.mark.parametrize(("chosen", "title", "ink"), [(None, "motion", 255), (0, "brightness", 63)])
def test_a_figure_draws_and_names_that_plane(tree, chosen, title, ink):
    lines, picture = node_text_of(tree).box(0, "", chosen)
    assert (lines[-1], picture[..., 3].max()) == (f"({title})", ink)
    note = node_text_of(tree).note(0, np.zeros(tree.view.shape), Overlay(plane=chosen))
    assert note[0] == f"Where it looks for {title}."


def test_every_plane_of_every_view_has_words_of_its_own():
    names = [name for name in get_args(PixelViewName) if not name.endswith("-follow")]
    for view in [wrapper_view(84, 4), *(named_view(name, "ALE/Pong-v5") for name in names)]:
        words = list(map(words_for, view.planes))
        assert len({plane.title for plane in words}) == len(words)
        assert not any("“" in plane.cause or "back" in plane.cause for plane in words)


def test_the_ages_of_a_plane_add_up_and_an_unknown_plane_is_quoted():
    assert words_for("darker 1 back").cause == "A spot growing darker a step ago"
    assert words_for("brightness 1 back 2 back").title == "brightness 3 steps ago"
    assert words_for("depth") == PlaneWords("depth", "A high value of “depth”")
