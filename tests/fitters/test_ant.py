import numpy as np
import pytest
from helpers import fit, gray

import graybox
from graybox.envs.resolving import resolve_env
from graybox.fitters.samples import scratch_samples
from graybox.views.feature_view import FeatureView

ENV = resolve_env("CartPole-v1")
WAYS = ("level", "loss")
STATES = np.random.default_rng(0).normal(size=(6000, 4))


def grown(rule, **settings):
    with scratch_samples(ENV, FeatureView(4), "choice") as samples:
        samples.add(STATES, np.eye(2, dtype=np.float32)[rule(*STATES.T).astype(int)])
        tree = fit(samples, "ant", growth_epochs=15, **settings)
    return tree, (tree.predict(STATES)[0] == rule(*STATES.T)).mean()


def crossed(a, b, c, d):
    return np.where(a > 0, b > 0, b + c < 0)


def test_a_rule_that_no_single_leaf_can_hold_makes_it_split():
    lone, lone_accuracy = grown(crossed, max_leaves=1)
    split, split_accuracy = grown(crossed, max_leaves=2)
    assert (lone.leaves, split.leaves) == (1, 2)
    assert lone_accuracy < 0.75 < 0.95 < split_accuracy
    assert abs(split.weights[0]).argmax() == 0


@pytest.mark.slow
def test_growth_stops_where_no_split_fits_held_out_rows_better():
    def coin(a, b, c, d):
        return np.random.default_rng(1).random(len(a)) < 0.5

    assert grown(coin, max_leaves=64)[0].leaves < 8


@pytest.mark.parametrize(
    ("limits", "depths"), [({"max_leaves": 3}, [1, 2, 2]), ({"depth": 1}, [1, 1])]
)
@pytest.mark.slow
def test_it_grows_breadth_first_up_to_its_limit(limits, depths):
    shape = grown(lambda a, b, c, d: a * a + b * b < 1.4, **limits)[0].shape
    assert sorted(shape.depths[shape.inner :]) == depths


@pytest.mark.slow
def test_growing_at_the_loss_leaves_a_side_that_fits_alone():
    def stripes_on_the_right(a, b, c, d):
        return (a > 0) & (np.sin(3 * b) > 0)

    shapes = [grown(stripes_on_the_right, max_leaves=4, grow=way)[0].shape for way in WAYS]
    assert [shape.depths.max() for shape in shapes] == [2, 3]


@pytest.mark.slow
def test_with_dagger_it_plays_and_shows_its_formulas():
    gray("generate", "acrobot-oracle", 3000, "--name", "play")
    words = ["distill", "play", "ANT", "--max-leaves", 2, "--rounds", 1, "--json"]
    tree = gray(*words).json
    assert (tree["type"], len(tree["round_scores"])) == ("ant", 2)
    assert graybox.evaluate(tree["ref"], episodes=10).mean > -110
    assert "the highest of" in gray("show", tree["ref"]).out
