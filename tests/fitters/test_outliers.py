"""Wild readings, such as -999999 from a failed sensor, hide nothing from any fitter."""

import numpy as np
import pytest

import graybox
from graybox.fitters.registry import fitters
from graybox.spaces.outliers import UsualValues

RNG = np.random.default_rng(0)
USUAL = RNG.normal(size=(2_000, 3)) * 0.1
WILD = {
    "sentinel": (slice(None, None, 20), -999_999),
    "largest float": (slice(None, None, 20), 3.4e38),
    "most rows": (slice(1_200), -9_999),
    "spikes": (slice(100), RNG.choice([-1, 1], 100) * 10 ** RNG.uniform(3, 7, 100)),
}


def states_with(kind):
    states, (rows, values) = USUAL.copy(), WILD[kind]
    states[rows, 0] = values
    return states


@pytest.mark.parametrize(
    "fitter", [name for name, own in fitters().items() if "features" in own.accepts]
)
@pytest.mark.parametrize(("kind", "deciding"), [*((kind, 0) for kind in WILD), ("sentinel", 1)])
def test_the_split_is_found_on_the_wild_feature_or_beside_it(fitter, kind, deciding):
    states = states_with(kind)
    actions = 1 * (states[:, deciding] > 0)
    tree = graybox.distill((states, actions), fitter, depth=1)
    assert (tree.predict(states, deterministic=True)[0] == actions).mean() > 0.985


@pytest.mark.parametrize("fitter", ["cart", "oblique"])
@pytest.mark.parametrize("fallback", [-1, 0])
def test_a_formula_keeps_its_slope(fitter, fallback):
    states = states_with("sentinel")
    actions = np.where(states[:, 0] < -9, fallback, (3 * states[:, 0] + states[:, 1]).clip(-1, 1))
    tree = graybox.distill((states, actions), fitter, max_leaves=2)
    assert abs(tree.predict(states)[0][:, 0] - actions).mean() < 0.01


def test_a_long_tail_hides_nothing_from_cart():
    states = np.exp(100 * USUAL)
    actions = 1 * (states[:, 0] > 1)
    assert (graybox.distill((states, actions), "cart").predict(states)[0] == actions).all()


@pytest.mark.parametrize("name", ["pendulum-tree", "swingup-tree", "lunarlander-tree"])
def test_the_way_to_a_balance_is_not_wild(name):
    assert not len(UsualValues.of(graybox.load(name).examples.observations).wild_features)


def test_two_sentinels_stay_apart():
    states = states_with("sentinel")
    states[1::20, 0] = -9_999
    actions = np.select([states[:, 0] < -1e5, states[:, 0] < -9], [1, 2])
    assert (graybox.distill((states, actions), "cart").predict(states)[0] == actions).all()


def test_ordinary_features_have_no_wild_values():
    rare = RNG.random(5_000) < 0.01
    fading = RNG.choice([-1, 1], 5_000) * 0.9 ** RNG.integers(100, size=5_000)
    columns = [
        RNG.normal(size=5_000),
        RNG.exponential(size=5_000),
        rare,
        rare * RNG.random(5_000),
        fading,
    ]
    usual = UsualValues.of(features := np.column_stack(columns))
    assert not len(usual.wild_features)
    assert usual.spread.tolist() == features.std(axis=0).tolist()
