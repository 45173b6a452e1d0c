from itertools import islice

import numpy as np
import pytest
from helpers import record

import graybox
from graybox.envs.episode_starts import Purpose, Start, training_starts
from graybox.play.rollout import play
from graybox.settings.verbs import MAX_SEED


@pytest.mark.slow
def test_a_game_does_not_depend_on_how_many_are_played_at_once():
    tree = graybox.load("gallery/mspacman-tree").in_mode("soft-stochastic")

    def games(emulators):
        recordings = record(tree.env, play(tree, map(Start, range(3)), emulators=emulators))
        return {game.start.seed: game.actions.tolist() for game in recordings}

    alone = games(1)
    assert alone == games(2)
    assert alone[0] != alone[1]


def test_a_recording_gives_back_every_frame():
    tree = graybox.load("gallery/pong-tree")
    moves = list(islice(play(tree, [Start(0)]), 50))
    [recording] = record(tree.env, iter(moves))
    assert np.array_equal(list(recording.frames()), [move.frame for move in moves])
    assert not recording.finished


def test_training_never_uses_a_seed_that_evaluation_can():
    for purpose in Purpose:
        starts = list(islice(training_starts(0, purpose, scrambled=True), 500))
        assert min(start.seed for start in starts) > 2 * MAX_SEED
        assert 200 < sum(start.scramble > 0 for start in starts) < 300
