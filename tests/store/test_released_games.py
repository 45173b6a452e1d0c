"""The gallery's models play as they did when they were released.

The frozen file holds the first moves that each made on seed 7, by the code of that release.
"""

import json
from zlib import crc32

import gymnasium as gym
import numpy as np
import pytest
from helpers import SAMPLES

import graybox

OPENINGS = json.loads((SAMPLES / "gallery-openings.json").read_text("utf-8"))


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize("name", OPENINGS)
def test_a_gallery_model_opens_with_the_moves_that_it_did(name):
    """Choices are stored as a string of digits, and continuous controls as a list."""
    model = graybox.load(f"gallery/{name}")
    env, moves = graybox.make_env(model), []
    observation, _ = env.reset(seed=7)
    for _ in OPENINGS[name]:
        moves.append(model.predict(observation)[0])
        observation = env.step(moves[-1])[0]
    assert np.ravel(moves) == pytest.approx([float(move) for move in OPENINGS[name]], abs=1e-3)


def checksum_of_play(name, steps=500):
    model, checksum = graybox.load(f"gallery/{name}"), 0
    env = graybox.make_env(model)
    observation, _ = env.reset(seed=7)
    for _ in range(steps):
        checksum = crc32((observation + 0.0).tobytes(), checksum)
        observation = env.step(model.predict(observation)[0])[0]
    return checksum


@pytest.mark.parametrize(
    ("name", "checksum"),
    [
        ("breakout-objects", 742619915),
        ("pong-objects", 4271783685),
        ("spaceinvaders-objects", 3302200579),
        ("enduro-objects", 851281395),
        ("mspacman-objects", 803169930),
    ],
)
def test_a_tree_on_objects_measures_the_screen_as_it_did_when_it_was_made(name, checksum):
    assert checksum_of_play(name) == checksum


def test_a_tree_that_was_stored_on_one_hot_vectors_takes_both_forms():
    tree, code = graybox.load(SAMPLES / "one-hot-blackjack.safetensors"), {}
    exec(graybox.export(tree, "python"), code)
    space = gym.make("Blackjack-v1").observation_space
    assert graybox.make_env(tree).observation_space.shape == (45,)
    for total in range(4, 22):
        for hand in ((total, 5, 0), gym.spaces.flatten(space, (total, 5, 0))):
            assert tree.predict(hand)[0] == code["act"](hand) == int(total < 17)
    assert graybox.evaluate(tree, episodes=200).mean == pytest.approx(-0.065)
