import subprocess
import sys
from math import cos, sin

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from graybox.envs.gym.array_dynamics import DYNAMICS
from graybox.envs.gym.known_names import KNOWN
from graybox.envs.gym_ids import SWING_UP
from graybox.envs.resolving import resolve_env
from graybox.errors import GrayboxError


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize("env_id", [*KNOWN, "CartPole-v0"])
def test_a_known_environment_has_names_and_a_picture_that_moves(env_id):
    env = resolve_env(env_id)
    assert env.observation_space.names[0] != "x0"
    assert not env.action_space.names[0].endswith(" 0")
    engine = env.make_engine(draws=True)
    before = engine.picture(engine.reset(0))
    highest = np.array(env.action_space.bounds)[:, 1] if env.action_space.bounds else 0
    steps = [engine.step(highest) for _ in range(8)]
    assert (engine.picture(steps[-1]) != before).any()


@pytest.mark.parametrize("env_id", DYNAMICS)
def test_array_physics_follow_the_real_environment_to_the_end(env_id):
    env, rng = resolve_env(env_id), np.random.default_rng(0)
    fast, real = env.make_batch(exact=False), env.make_batch(exact=True)
    frames, playing = real.reset(range(6)), np.ones(6, bool)
    assert fast.speed > 1
    assert fast.reset(range(6)) == pytest.approx(frames, abs=1e-6)
    while playing.any():
        # Pushing along the last speed pumps energy in, which ends these games early.
        pushes = np.sign(frames[:, -1]) * (rng.random(6) < 0.9)
        actions = 2.0 * pushes[:, None] if env.action_space.bounds else (1 + pushes).astype(int)
        found, wanted = fast.step(actions, playing), real.step(actions, playing)
        for ours, theirs in zip(found, wanted, strict=True):
            assert ours == pytest.approx(theirs, abs=2e-3)
        frames, playing = wanted[0], playing & ~wanted[2]


def test_changed_physics_get_the_real_environment():
    assert resolve_env("Pendulum-v1", {"g": 3.0}).make_batch(exact=False).speed == 1


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_swing_up_is_a_gymnasium_environment():
    check_env(gym.make(SWING_UP).unwrapped)


def test_swing_up_follows_its_equations():
    env = gym.make(SWING_UP)
    env.reset(seed=0)
    x, v, a, w = env.unwrapped.state = np.array([0.3, -0.7, 2.0, 1.5])
    s, c, force = sin(a), cos(a), 10
    dv = (-0.6 * w**2 * s + 14.73 * s * c + 4 * force - 0.4 * v) / (4 - 1.5 * c**2)
    dw = (-0.9 * w**2 * s * c + 58.92 * s + 6 * (force - 0.1 * v) * c) / (2.4 - 0.9 * c**2)
    seen, reward, *_ = env.step(2)
    a += w / 100
    assert seen == pytest.approx([x + v / 100, v + dv / 100, cos(a), sin(a), w + dw / 100])
    assert reward == pytest.approx((1 + cos(a)) / 2)


@pytest.mark.parametrize(
    ("env_id", "kwargs", "message"),
    [
        ("LunarLander-v2", {}, "retired. Use LunarLander-v3"),
        ("Pendulum-v0", {}, "retired. Use Pendulum-v1"),
        ("Pendulum-v1", {"gravity": 3}, "Check --env-kwargs"),
    ],
)
def test_an_environment_that_cannot_be_played_says_why(env_id, kwargs, message):
    with pytest.raises(GrayboxError, match=message):
        resolve_env(env_id, kwargs)


def test_threads_of_a_new_process_build_environments_of_one_package_at_once():
    script = """
import sys
from concurrent.futures import ThreadPoolExecutor
from graybox.envs.resolving import resolve_env
sys.setswitchinterval(1e-6)
ids = ["Acrobot-v1", "CartPole-v1", "MountainCar-v0", "Pendulum-v1"]
print(*(env.observation_space.shape[0] for env in ThreadPoolExecutor(4).map(resolve_env, ids)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "6 4 2 3\n"
