import base64
import json
import pickle
import signal
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from helpers import ROOT, gray, random_observations
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv

import graybox
from graybox.envs.resolving import resolve_env
from graybox.oracles.action_prior import find_action_prior
from graybox.oracles.training_env import TrainingEnv
from graybox.views.named_views import named_view
from graybox.views.viewed_env import ViewedEnv


@pytest.mark.parametrize(
    ("algo", "preset"), [(PPO, "default"), (A2C, "sb3"), (A2C, "thesis"), (DQN, "default")]
)
@pytest.mark.slow
def test_stock_stable_baselines3_loads_an_oracle_and_acts_alike(algo, preset):
    name = algo.__name__
    made = gray("train", "ALE/Pong-v5", name.lower(), 40, "--preset", preset, "--json").json
    assert Path(made["path"]).name == f"Pong-v5_{name}_40.zip"
    ours, stock = graybox.load(made["ref"]), algo.load(made["path"], device="cpu")
    observations = random_observations(0, 40, ours.view)
    expected, _ = stock.predict(observations, deterministic=True)
    assert np.array_equal(ours.predict(observations)[0], expected)


def test_stock_ppo_loads_a_stored_oracle_that_names_our_network():
    """Released files name `graybox.oracles.networks.SmallCNN`, so that path must stay."""
    ours, stock = (
        graybox.load("pong-oracle"),
        PPO.load(ROOT / "models/pong-oracle.zip", device="cpu"),
    )
    network = type(stock.policy.features_extractor)
    assert f"{network.__module__}.{network.__name__}" == "graybox.oracles.networks.SmallCNN"
    observations = random_observations(0, 40, ours.view)
    assert np.array_equal(
        ours.predict(observations)[0], stock.predict(observations, deterministic=True)[0]
    )


@pytest.mark.parametrize(("algo", "steps"), [("PPO", "40k"), ("A2C", "40k"), ("DQN", "15k")])
@pytest.mark.slow
def test_each_algorithm_learns_cart_pole(algo, steps):
    oracle = gray("train", "CartPole-v1", algo, steps, "--json").json["ref"]
    # Random play scores 22.
    assert gray("evaluate", oracle, "--episodes", 10, "--json").json["mean"] > 120


@pytest.mark.slow
def test_ctrl_c_keeps_the_work_and_the_same_command_goes_on(storage):
    words = ["train", "ALE/Pong-v5", "a2c", "600", "--preset", "thesis", "--json"]
    # A test run in the background would hand down its deafness to Ctrl-C.
    hearing = "import signal as s; s.signal(s.SIGINT, s.default_int_handler)"
    command = [sys.executable, "-c", f"{hearing}; import graybox.__main__", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as training:
        assert training.stderr.readline().startswith("Training: 1/600")
        training.send_signal(signal.SIGINT)
        assert "Run the same command again" in training.stderr.read()
    assert gray("list", "--json").json == []
    [checkpoint] = storage.glob("default/checkpoints/*.pt")
    done = torch.load(checkpoint, weights_only=True)["steps"]
    resumed = gray(*words)
    assert resumed.err.startswith(f"Training: {done + 1:,}/600")
    assert resumed.json["steps"] == 600
    assert not checkpoint.exists()


@pytest.mark.slow
def test_training_goes_on_from_a_finished_oracle_of_the_same_kind():
    before = gray("show", "mspacman-oracle", "--json").json
    words = ["train", "ALE/MsPacman-v5", "PPO", 10, "--start", "mspacman-oracle"]
    after = gray(*words, "--json").json
    assert after["steps"] == before["steps"] + 10
    # Random play scores about 240.
    assert graybox.evaluate(after["ref"], episodes=1).mean > 800
    assert "keeps its own view" in gray(*words, "--view", "gray").refusal
    assert "by PPO" in gray(*words[:2], "DQN", *words[3:]).refusal
    assert "is none" in gray(*words[:-1], "mspacman-tree").refusal


def test_opening_an_oracle_runs_none_of_its_pickles(made, tmp_path):
    marker = tmp_path / "ran"

    class Touch:
        def __reduce__(self):
            return Path.touch, (marker,)

    payload = pickle.dumps(Touch(), 2)
    data = json.dumps({"policy_class": {":serialized:": base64.b64encode(payload).decode()}})

    def with_member(member, content):
        path = tmp_path / f"{member}.zip"
        with ZipFile(made / "default/boxer.zip") as source, ZipFile(path, "w") as copy:
            for name in source.namelist():
                copy.writestr(name, content if name == member else source.read(name))
        return path

    assert graybox.load(with_member("data", data)).env.id == "ALE/Boxing-v5"
    assert "damaged" in gray("evaluate", with_member("policy.pth", payload)).refusal
    assert not marker.exists()


@pytest.mark.parametrize(("game", "hint"), [("Enduro", "FIRE"), ("Pong", None)])
@pytest.mark.slow
def test_where_random_play_earns_nothing_a_held_action_gives_a_hint(game, hint, monkeypatch):
    monkeypatch.setattr("graybox.oracles.action_prior._RANDOM_FRAMES", 900)
    spec = resolve_env(f"ALE/{game}-v5")
    names = spec.action_space.names
    games = DummyVecEnv([lambda: ViewedEnv(spec, named_view("gray", spec.id))] * len(names))
    games.seed(0)
    assert find_action_prior(games, 0).hint == (hint and names.index(hint))


def test_a_lost_life_ends_the_return_but_not_the_game():
    spec = resolve_env("ALE/MsPacman-v5")
    env = TrainingEnv(ViewedEnv(spec, named_view("gray", spec.id)), reward_power=0, staggered=True)
    env.reset(seed=0)
    rewards, ends, info = set(), 0, {}
    while "score" not in info:
        _, reward, terminated, _, info = env.step(3)
        rewards.add(reward)
        if terminated:
            ends += 1
            env.reset()
    assert (ends, rewards) == (3, {0, 1})
    assert info["score"] >= 50
