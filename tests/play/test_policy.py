"""What every Policy does. A new kind of policy joins `policy`."""

import numpy as np
import pytest
from helpers import generators, random_observations
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import graybox
from graybox.trees.tree import MODES

ORACLES = [
    *((ref, mode) for ref in ("pong-oracle", "boxer") for mode in ("greedy", "sampled")),
    *((ref, "greedy") for ref in ("acrobot-oracle", "pendulum-oracle", "cartpole-rules")),
]
TREES = [
    (ref, mode)
    for ref in ("pong-tree", "mspacman-ant", "acrobot-tree", "pendulum-tree")
    for mode in MODES
]


@pytest.fixture(params=ORACLES + TREES, ids=str)
def policy(request, made_once):
    ref, mode = request.param
    return graybox.load(ref, storage=made_once).in_mode(mode)


def test_a_row_is_decided_alike_alone_and_in_a_batch(policy):
    observations = random_observations(0, 12, policy.view)
    together = policy.decide(observations, generators(12))
    assert together.scores.shape == (12, policy.env.action_space.size)
    if policy.score_kind == "probabilities":
        assert together.scores.sum(axis=1) == pytest.approx(1, abs=1e-5)
    for row, rng in enumerate(generators(12)):
        [alone] = policy.decide(observations[row : row + 1], [rng]).actions
        assert alone == pytest.approx(together.actions[row], abs=1e-5)


def test_predict_takes_one_observation_or_a_batch(policy):
    observations = random_observations(0, 3, policy.view)
    action_shape = graybox.make_env(policy).action_space.shape
    assert policy.predict(observations)[0].shape == (3, *action_shape)
    assert policy.predict(observations[0])[0].shape == action_shape
    with pytest.raises(graybox.GrayboxError, match="another game or view"):
        policy.predict(np.zeros((210, 160, 3), np.uint8))


def test_a_policy_moves_only_to_ids_of_its_own_game(policy):
    with pytest.raises(graybox.GrayboxError, match="another game"):
        graybox.evaluate(policy, "ALE/Breakout-v5")


def test_stable_baselines3_can_evaluate_a_tree():
    tree = graybox.load("gallery/mspacman-tree")
    env = Monitor(graybox.make_env(tree))
    env.reset(seed=0)
    assert evaluate_policy(tree, env, n_eval_episodes=2)[0] > 600
