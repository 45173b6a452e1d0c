from itertools import islice

import numpy as np
import pytest

import graybox
from graybox.envs.atari.colour_codes import can_paint
from graybox.envs.atari.spec import AtariSpec
from graybox.envs.episode_starts import Start
from graybox.play.random_policy import RandomPolicy
from graybox.play.rollout import play, play_unwatched
from graybox.views.changed_cells import ChangedCells, fastest_source
from graybox.views.named_views import named_view
from graybox.views.pixel_steps import Crop, Gray, Resize
from graybox.views.plane_views import PixelView


def told(moves, count):
    return [
        (move.episode.start, move.observations[0].tobytes(), move.action, move.episode.score)
        for move in islice(moves, count)
    ]


def test_a_tree_sees_and_plays_the_same_unwatched():
    tree, starts = graybox.load("gallery/mspacman-tree"), [Start(0), Start(1, scramble=80)]
    assert isinstance(fastest_source(tree.env, tree.view, 2), ChangedCells)
    assert told(play_unwatched(tree, starts), 300) == told(play(tree, starts), 300)


@pytest.mark.slow
@pytest.mark.parametrize("view", ["gray-changes", "colour-history"])
def test_the_cells_are_exact_through_lost_lives_and_new_games(view, monkeypatch):
    monkeypatch.setattr("graybox.play.rollout.PARALLEL_GAMES", 2)
    policy = RandomPolicy(AtariSpec.with_default_rules("ALE/Breakout-v5", {}))
    policy.view, starts = named_view(view, policy.env.id), [Start(seed) for seed in range(3)]
    assert isinstance(fastest_source(policy.env, policy.view, 2), ChangedCells)
    fast = told(play_unwatched(policy, starts), None)
    assert fast == told(play(policy, starts, emulators=2), None)
    assert {start for start, *_ in fast} == set(starts)


@pytest.mark.parametrize(
    "steps",
    [
        (),
        (Gray(), Resize(52, 40)),
        (Crop(0, 170), Resize(42, 40)),
        (Crop(0, 172), Resize(86, 80)),
        (Crop(0, 212), Resize(53, 40)),
        (Crop(0, 172), Resize(43, 40), Crop(0, 100)),
    ],
)
def test_a_view_that_does_not_shrink_by_whole_cells_sees_whole_frames(steps):
    view, env = PixelView(steps), graybox.load("gallery/mspacman-tree").env
    assert fastest_source(env, view, 1).views == [view]


def test_codes_are_painted_as_the_emulator_paints_them():
    env = AtariSpec.with_default_rules("ALE/Qbert-v5", {})
    plain, coded = env.make_engine(), env.make_coded_engine(np.zeros((2, 210, 160), np.uint8))
    assert np.array_equal(plain.reset(0).frame, coded.picture(coded.reset(0)))
    for action in np.random.default_rng(0).integers(6, size=100).tolist():
        assert np.array_equal(plain.step(action).frame, coded.picture(coded.step(action)))


def test_a_pal_game_is_left_to_the_emulator_to_paint():
    assert not can_paint("ALE/KingKong-v5", {})
