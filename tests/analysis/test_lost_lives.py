"""The "Lost life" marks, against what the screen of each game shows."""

from itertools import pairwise

import numpy as np
import pytest
from helpers import ROOT

from graybox.analysis.highlights import StepSeries, highlights_of
from graybox.play.edits import Edit
from graybox.replay.live_game import LiveGame
from graybox.replay.messages import LoadRequest, OutlineRequest, SaveRequest
from graybox.replay.saving_marks import save_session_clip
from graybox.replay.session import Session
from graybox.replay.timeline import Timeline
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.interventions import EditedPolicy

CANNON = (50, 132, 50)


def played(name, seed, edits=(), lives=1):
    """Play until so many lives are counted. Return the marks, those steps and every screen."""
    policy = load_model(Storage().resolve(name))
    game, timeline, screens, counted = LiveGame(policy), Timeline(), [], []
    before = 0
    for decision in game.play(seed, EditedPolicy(policy, edits)):
        timeline.add([(game.now, decision)])
        screens.append(game._episode.step.frame)
        if game.now.lives < before:
            counted.append(game.now.step)
        before = game.now.lives
        if len(counted) == lives:
            break
    return lost_in(timeline.outline(0).highlights), counted, screens


def lost_in(highlights):
    return [mark.step for mark in highlights if mark.kind == "life"]


def place_of(colour, screen):
    return np.argwhere((screen == colour).all(axis=2))


def check_breakout(mark, counted, screens):
    """The ball has left, a few steps ago, and the next screen has a new one."""
    has_ball = [screen[94:188, 8:152].any() for screen in screens[mark - 12 : mark + 1]]
    assert (any(has_ball), has_ball[-1], counted) == (True, False, mark + 1)


def check_space_invaders(mark, counted, screens):
    """The cannon is whole until the mark, and in pieces from then on."""

    def is_whole(screen):
        rows = place_of(CANNON, screen[185:195])[:, 0]
        return np.bincount(rows, minlength=10)[-2:].min() >= 7

    assert all(map(is_whole, screens[mark - 10 : mark]))
    assert not any(map(is_whole, screens[mark + 1 : counted]))
    assert counted > mark + 20


def check_ms_pacman(mark, counted, screens):
    """The game runs until the mark. Then she stays where she was caught until she spins away."""
    before, after = screens[mark - 4 : mark], screens[mark + 1 : mark + 8]

    def moves(some):
        # The ghosts take turns to be drawn, so a screen is compared with those around it.
        ever = np.max(some, axis=0)[:172]
        return (ever != np.max(screens[mark + 4 : mark + 8], axis=0)[:172]).any(axis=2).sum()

    assert moves(before) > 3 * moves(after[:4]) + 20
    # That takes some 80 frames, and a step of `MsPacman-v0` has only three on average.
    assert 15 < counted - mark < 32


CHECKS = {
    "breakout": check_breakout,
    "spaceinvaders": check_space_invaders,
    "mspacman": check_ms_pacman,
}
TREES = sorted(p.stem for game in CHECKS for p in (ROOT / "models").glob(f"{game}-*.safetensors"))


@pytest.mark.slow
@pytest.mark.parametrize("name", TREES)
def test_each_gallery_tree_has_its_mark_where_the_screen_shows_the_loss(name):
    """Each tree lets go of the joystick after a while, so that it soon loses."""
    [mark], [counted], screens = played(name, 0, (Edit(100, action=0),))
    CHECKS[name.split("-")[0]](mark, counted, screens)


@pytest.mark.slow
def test_a_ball_in_play_is_no_lost_life():
    [mark], [counted], screens = played("breakout-ant", 4)
    assert counted == 170
    check_breakout(mark, counted, screens)


@pytest.mark.slow
def test_invaders_who_land_take_every_life_at_once():
    marks, counted, screens = played("spaceinvaders-ant", 2, lives=2)
    check_space_invaders(marks[0], counted[0], screens)
    assert marks[1] == counted[1] - 1 == len(screens) - 2


@pytest.mark.slow
def test_a_clip_has_the_marks_of_its_game():
    edits = (Edit(0, action=0),)
    live = Session(Storage(), LoadRequest(ref="gallery/spaceinvaders-ant", edits=edits))
    ref = save_session_clip(live, SaveRequest(episode=True))
    clip = Session(Storage(), LoadRequest(ref=ref, clip=True))
    assert lost_in(clip.outline(OutlineRequest()).highlights) == [143, 435, 661]


def test_lives_lost_in_quick_succession_never_share_a_step():
    lives, dying = np.array([3, 3, 3, 2, 1, 1, 0]), np.array([0, 1, 1, 1, 1, 1, 1])
    marks = lost_in(highlights_of(StepSeries(0 * lives, lives, dying, 1 + 0 * lives, 0 * lives)))
    assert len(marks) == 3
    assert all(first < second for first, second in pairwise(marks))
