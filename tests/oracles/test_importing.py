"""Agents that today's Stable-Baselines3 saves."""

import base64
import json
import pickle
import subprocess
from pathlib import Path
from zipfile import ZipFile

import gymnasium as gym
import numpy as np
import pytest
import torch
from helpers import GRAY, gray
from sb3_contrib import ARS, QRDQN, TQC, TRPO, RecurrentPPO
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.atari_wrappers import AtariWrapper
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import graybox

DISCRETE, CONTINUOUS = "Acrobot-v1", "Pendulum-v1"
UNUSUAL = {"policy_kwargs": {"net_arch": [16, 8, 12], "activation_fn": torch.nn.ELU}}


def shaken(agent):
    """A new policy's outputs are all near zero, where any loader would agree with it."""
    rng = torch.Generator().manual_seed(0)
    for weights in agent.policy.parameters():
        weights.data += 0.05 * torch.randn(weights.shape, generator=rng)
    return agent


def imported(agent, folder, *flags):
    agent.save(folder / "agent.zip")
    return graybox.load(gray("import", folder / "agent.zip", *flags, "--json").json["ref"])


@pytest.mark.parametrize(
    ("algo", "env_id", "options"),
    [
        *((algo, DISCRETE, {}) for algo in (PPO, A2C, DQN, QRDQN, TRPO, ARS)),
        *((algo, CONTINUOUS, {}) for algo in (PPO, ARS, SAC, TD3, DDPG, TQC)),
        *((algo, CONTINUOUS, {"use_sde": True}) for algo in (PPO, SAC)),
        (PPO, DISCRETE, UNUSUAL),
        (TD3, CONTINUOUS, UNUSUAL),
    ],
)
def test_an_import_finds_algorithm_and_environment_and_acts_alike(algo, env_id, options, tmp_path):
    agent = shaken(algo("MlpPolicy", env_id, seed=0, device="cpu", **options))
    oracle = imported(agent, tmp_path)
    assert oracle.env.id == env_id
    assert gray("list", "--json").json[0]["algo"].replace("-", "") == algo.__name__
    seen = np.random.default_rng(0).normal(0, 3, (200, *oracle.view.shape)).astype(np.float32)
    expected, _ = agent.predict(seen, deterministic=True)
    assert len(np.unique(expected)) > 1
    assert oracle.predict(seen)[0] == pytest.approx(expected, abs=1e-4)


def test_normalised_and_stacked_observations_are_those_of_the_wrappers(tmp_path):
    normalised = VecNormalize(make_vec_env("CartPole-v1"))
    games = VecFrameStack(normalised, 3)
    agent = A2C("MlpPolicy", games, seed=0, device="cpu").learn(100)
    normalised.save(tmp_path / "vecnormalize.pkl")
    normalised.training = False
    ours = graybox.make_env(imported(agent, tmp_path, "--env", "CartPole-v1", "--frame-stack", 3))
    games.seed(4)
    assert ours.reset(seed=4)[0] == pytest.approx(games.reset()[0], abs=1e-5)
    for action in (0, 1, 1, 0):
        assert ours.step(action)[0] == pytest.approx(games.step([action])[0][0], abs=1e-5)


def test_an_atari_agent_sees_what_atari_wrapper_showed_it(tmp_path):
    env_id = "MsPacmanNoFrameskip-v4"
    games = VecFrameStack(make_vec_env(env_id, wrapper_class=AtariWrapper), 4)
    agent = shaken(PPO("CnnPolicy", games, seed=0, device="cpu"))
    oracle = imported(agent, tmp_path, "--env", env_id).in_mode("greedy")
    ours = graybox.make_env(oracle)
    games.seed(4)
    seen, wanted = ours.reset(seed=4)[0], games.reset()
    for step in range(100):
        # The wrapper takes the first picture of a game from one screen, and not from two.
        assert step < 4 or np.array_equal(seen, wanted[0].transpose(2, 0, 1))
        assert oracle.predict(seen)[0] == agent.predict(seen, deterministic=True)[0]
        seen, wanted = ours.step(2)[0], games.step([2])[0]


class OwnExtractor(FlattenExtractor):
    pass


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: RecurrentPPO("MlpLstmPolicy", "CartPole-v1"), "is recurrent"),
        (
            lambda: DQN(
                "MlpPolicy", "CartPole-v1", policy_kwargs={"features_extractor_class": OwnExtractor}
            ),
            "use the Python API",
        ),
        (lambda: DQN("MlpPolicy", gym.make("FrozenLake-v1")), "Pass --env ID"),
    ],
)
def test_an_agent_that_needs_more_than_its_file_says_what(build, message, tmp_path):
    build().save(tmp_path / "agent.zip")
    assert message in gray("import", tmp_path / "agent.zip").refusal


def test_a_file_that_is_no_agent_is_refused(tmp_path):
    (tmp_path / "notes.zip").write_text("not a zip")
    with ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("cat.jpg", "")
    for command in ("import", "explain"):
        assert "no agent" in gray(command, tmp_path / "notes.zip").refusal
        assert "no Stable-Baselines3 agent" in gray(command, tmp_path / "photos.zip").refusal
        assert "no file" in gray(command, tmp_path / "absent.zip").refusal


def test_no_pickle_or_yaml_tag_beside_an_agent_is_run(tmp_path):
    marker = tmp_path / "ran"

    class Touch:
        def __reduce__(self):
            return Path.touch, (marker,)

    payload = pickle.dumps(Touch(), 2)
    DQN("MlpPolicy", "CartPole-v1").save(tmp_path / "clean.zip")
    with ZipFile(tmp_path / "clean.zip") as clean:
        members = {name: clean.read(name) for name in clean.namelist()}
    data, wrapped = (
        json.loads(members["data"]),
        {":serialized:": base64.b64encode(payload).decode()},
    )
    pickled = [key for key, value in data.items() if ":serialized:" in str(value)]
    changes = [{"data": json.dumps(data | {key: wrapped})} for key in [*pickled, "policy_kwargs"]]
    changes += [{name: payload} for name in members if name.endswith(".pth")]
    for change in changes:
        with ZipFile(tmp_path / "agent.zip", "w") as archive:
            for name, content in (members | change).items():
                archive.writestr(name, content)
        assert gray("import", tmp_path / "agent.zip").code in (0, 2)

    (tmp_path / "stats.pkl").write_bytes(payload)
    assert gray("import", tmp_path / "clean.zip", "--stats", tmp_path / "stats.pkl").code == 2
    (tmp_path / "config.yml").write_text(f"x: !!python/object/apply:os.mkdir ['{marker}']")
    assert gray("import", tmp_path / "clean.zip").code == 0
    assert not marker.exists()

    pickle.loads(payload)
    assert marker.exists()


OWN_MODULE = """
import gymnasium as gym
from gymnasium.envs.classic_control import PendulumEnv

class Own(PendulumEnv):
    def __init__(self, {arguments}):
        super().__init__()

gym.register("Own-v0", Own)
"""


@pytest.mark.parametrize(
    ("trained_on", "arguments", "said"),
    [
        (CONTINUOUS, "", "those of Own-v0"),
        (DISCRETE, "", "those of Acrobot-v1"),
        (CONTINUOUS, "mass", "Pass --env ID"),
    ],
)
@pytest.mark.slow
def test_a_classic_environment_is_guessed_only_when_the_users_are_ruled_out(
    trained_on, arguments, said, tmp_path
):
    """In a new process, because this one has the environments of other tests."""
    (tmp_path / "own.py").write_text(OWN_MODULE.format(arguments=arguments))
    PPO("MlpPolicy", trained_on, device="cpu").save(tmp_path / "agent.zip")
    command = [*GRAY, "import", "agent.zip", "--import", "own"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert said in result.stderr
    assert result.returncode == 2 * bool(arguments)
