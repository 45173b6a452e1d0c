import subprocess
import sys
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from helpers import PONG

from graybox.envs.record import PlayRules
from graybox.envs.resolving import resolve_env
from graybox.errors import GrayboxError

THESIS_IDS = [
    "PongNoFrameskip-v4",
    "BreakoutNoFrameskip-v4",
    "SpaceInvaders-v0",
    "MsPacman-v0",
    "Enduro-v0",
]
V5_IDS = [f"ALE/{game}-v5" for game in ("Pong", "Breakout", "SpaceInvaders", "MsPacman", "Enduro")]


def frames_of(engine, seed, steps=60):
    moves = np.random.default_rng(0).integers(4, size=steps)
    return np.stack([engine.reset(seed).frame, *(engine.step(move).frame for move in moves)])


@pytest.mark.parametrize("env_id", THESIS_IDS + V5_IDS)
def test_a_seed_and_its_actions_replay_exactly(env_id):
    engine = resolve_env(env_id).make_engine()
    first = frames_of(engine, seed=3)
    assert (first[0] != first[-1]).any()
    assert np.array_equal(first, frames_of(engine, seed=3))


@pytest.mark.parametrize("env_id", ["ALE/Breakout-v5", "MsPacman-v0", "ALE/Berzerk-v5"])
def test_an_engine_keeps_nothing_of_the_game_that_its_emulator_played_before(env_id):
    env = resolve_env(env_id)
    engines = [env.make_engine(), env.make_engine()]
    first = frames_of(engines[0], seed=3)
    frames_of(engines[1], seed=4, steps=200)
    engines.clear()
    assert np.array_equal(first, frames_of(env.make_engine(), seed=3))


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize("env_id", ["ALE/MsPacman-v5", "MsPacman-v0"])
def test_a_whole_game_has_the_rewards_and_length_of_gymnasiums_own(env_id):
    engine, reference = resolve_env(env_id).make_engine(), gym.make(env_id)
    step, rng, score = engine.reset(5), np.random.default_rng(1), 0
    reference.reset(seed=5)
    while not step.over:
        action = int(rng.integers(9))
        step = engine.step(action)
        screen, reward, terminated, _, info = reference.step(action)
        assert (step.reward, step.terminated, step.lives) == (reward, terminated, info["lives"])
        assert (step.frame >= screen).all()
        score += reward
    assert score > 0


@pytest.mark.parametrize("env_id", [*V5_IDS, "ALE/Berzerk-v5", "ALE/DoubleDunk-v5"])
@pytest.mark.slow
def test_a_used_engine_sticks_on_the_same_frames_as_gymnasiums_own(env_id):
    engine = replace(resolve_env(env_id), rules=PlayRules()).make_engine()
    reference, rng = gym.make(env_id), np.random.default_rng(0)
    for seed in (1, 2):
        assert np.array_equal(engine.reset(seed).frame, reference.reset(seed=seed)[0])
        for action in rng.integers(reference.action_space.n, size=300):
            assert (engine.step(action).frame >= reference.step(action)[0]).all()


def test_breakout_is_served_for_a_policy_that_never_fires():
    engine = resolve_env("ALE/Breakout-v5").make_engine()
    engine.reset(0)
    assert any(engine.step(0).terminated for _ in range(600))


def test_a_scrambled_start_is_further_into_the_game():
    engine = PONG.make_engine()
    assert (engine.reset(1, scramble=50).frame != engine.reset(1).frame).any()


def test_ids_ignore_case_and_the_namespace():
    assert resolve_env("pong-V5") == PONG


@pytest.mark.parametrize(
    ("env_id", "message"),
    [("ALE/Pnog-v5", "Did you mean ALE/Pong-v5"), ("this:Pong-v5", "Unknown environment")],
)
def test_an_unknown_id_is_refused(env_id, message):
    with pytest.raises(GrayboxError, match=message):
        resolve_env(env_id)


def test_a_model_with_another_games_actions_is_refused():
    with pytest.raises(GrayboxError, match="another game"):
        replace(PONG, id="ALE/MsPacman-v5").make_engine()


def test_pongs_actions_are_named_by_where_the_paddle_goes():
    def paddle_row(action):
        engine = PONG.make_engine()
        engine.reset(0)
        frame = [engine.step(action).frame for _ in range(30)][-1]
        return np.flatnonzero(frame[34:194, 141, 1] == 186).mean()

    names = [label.name for label in PONG.action_space.labels()]
    assert paddle_row(names.index("Up")) < paddle_row(names.index("Down"))


@pytest.mark.slow
def test_a_script_ends_in_silence_though_emulators_are_in_use_and_in_the_pool():
    script = (
        "import graybox; oracle = graybox.load('pong-oracle'); "
        "kept = graybox.make_env(oracle); graybox.make_env(oracle)"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert ended.stderr == b""
