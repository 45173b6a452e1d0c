"""A wrapper or a builder's change is honoured or refused by name, and never dropped."""

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib.common.wrappers import TimeFeatureWrapper

from graybox.envs.gym.wrappers import apply_wrappers
from graybox.envs.record import WrapperRecord
from graybox.envs.resolving import resolve_env
from graybox.errors import GrayboxError

PUSHES = np.linspace(-2, 2, 6, dtype=np.float32)[:, None]


def pendulum(name=None, **options):
    wrappers = (WrapperRecord(name, options),) if name else ()
    return apply_wrappers(gym.make("Pendulum-v1"), wrappers)


def played(env, actions=PUSHES):
    env.reset(seed=0)
    seen, rewards = zip(*(env.step(action)[:2] for action in actions), strict=True)
    return np.array(seen), np.array(rewards)


@pytest.mark.parametrize("option", ["FrameSkip skip", "ActionRepeat amount"])
def test_a_repeated_action_earns_all_its_rewards(option):
    name, key = option.split()
    seen, rewards = played(pendulum(f"rl_zoo3.wrappers.{name}", **{key: 3}))
    each_seen, each_reward = played(pendulum(), PUSHES.repeat(3, axis=0))
    assert np.array_equal(seen, each_seen[2::3])
    assert rewards == pytest.approx(each_reward.reshape(-1, 3).sum(axis=1))


def test_smoothing_forgets_the_game_before():
    env = pendulum("ActionSmoothingWrapper", smoothing_coef=0.5)
    expected = played(pendulum(), np.float32([[1], [1.5], [1.75]]))[0]
    for _ in range(2):
        assert played(env, np.full((3, 1), 2, np.float32))[0] == pytest.approx(expected)


def test_delayed_rewards_come_together():
    plain = played(pendulum())[1]
    expected = [0, 0, plain[:3].sum(), 0, 0, plain[3:].sum()]
    assert played(pendulum("DelayedRewardWrapper", delay=3))[1] == pytest.approx(expected)


def test_noise_follows_the_seed():
    env = pendulum("ActionNoiseWrapper", noise_std=0.5)
    assert np.array_equal(played(env)[0], played(env)[0])
    assert not np.allclose(played(env)[0], played(pendulum())[0])


def test_a_history_holds_observations_and_then_actions():
    plain = played(pendulum())[0]
    last = played(pendulum("utils.wrappers.HistoryWrapper", horizon=2))[0][-1]
    assert last == pytest.approx([*plain[-2], *plain[-1], *PUSHES[-2], *PUSHES[-1]])


def test_masked_velocities_are_zero():
    assert np.array_equal(
        played(pendulum("MaskVelocityWrapper"))[0], played(pendulum())[0] * [1, 1, 0]
    )


@pytest.mark.parametrize("options", [{}, {"test_mode": True}])
def test_the_clock_is_that_of_sb3_contrib(options):
    own = pendulum("sb3_contrib.common.wrappers.TimeFeatureWrapper", **options)
    theirs = TimeFeatureWrapper(pendulum(), **options)
    assert own.observation_space == theirs.observation_space
    assert np.array_equal(played(own)[0], played(theirs)[0])


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("TimeLimit", {"steps": 3}, "no option 'steps'. It takes max_episode_steps"),
        ("FlatenObservation", {}, "Did you mean FlattenObservation"),
        ("gymnasium.wrappers.RecordVideo", {"video_folder": "v"}, "does not apply the wrapper"),
        ("shop.Discount", {}, "pass --import shop"),
        ("FrameStackObservation", {"stack_size": 10**9}, "whole number up to 256"),
        ("GrayscaleObservation", {}, "does not fit this environment"),
    ],
)
def test_what_cannot_be_applied_is_refused_by_name(name, options, said):
    with pytest.raises(GrayboxError, match=said):
        pendulum(name, **options)


def weak_car():
    env = gym.make("MountainCar-v0")
    env.unwrapped.force = 0.0002
    return env


def patched_car():
    env = gym.make("MountainCar-v0")
    step = env.unwrapped.step
    env.unwrapped.step = lambda action: step(2 - action)
    return env


@pytest.mark.parametrize(
    "build", [weak_car, patched_car, lambda: gym.make("MountainCar-v0").unwrapped]
)
def test_a_builder_that_changes_anything_is_kept(build):
    env, own = resolve_env(build), build()
    engine = env.make_engine()
    engine.reset(0), own.reset(seed=0)
    assert env.builder
    assert engine.step(2).frame == pytest.approx(own.step(2)[0])


def test_a_builder_that_an_id_describes_becomes_that_id():
    env = resolve_env(lambda: gym.make("Pendulum-v1", g=5.0, max_episode_steps=50))
    assert (env.builder, env.kwargs) == (None, {"g": 5.0, "max_episode_steps": 50})
