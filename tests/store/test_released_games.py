"""The gallery's models play as they did when they were released.

The frozen file holds the first moves that each made on seed 7, by the code of that release.
"""

import json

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
