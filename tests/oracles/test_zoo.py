"""Real agents of the RL Baselines3 Zoo."""

import shutil
import subprocess
import sys

import pytest
from helpers import files_in, gray, zoo_agent

RETURNS = [
    ("dqn/MountainCar-v0", 100, -100.0),
    ("ppo/MountainCar-v0", 100, -111.1),
    ("ars/MountainCar-v0", 100, -125.8),
    ("ppo/CartPole-v1", 100, 500),
    ("a2c/CartPole-v1", 100, 500),
    ("qrdqn/CartPole-v1", 100, 500),
    ("ppo/Acrobot-v1", 100, -72.9),
    ("trpo/Acrobot-v1", 100, -85.3),
    ("ppo/LunarLander-v2", 20, 245.8),
    ("dqn/LunarLander-v2", 20, 179.6),
    ("sac/Pendulum-v1", 100, -145.1),
    ("tqc/Pendulum-v1", 100, -142.1),
    ("a2c/Pendulum-v1", 100, -153.5),
    ("sac/MountainCarContinuous-v0", 20, 94.8),
    ("ddpg/MountainCarContinuous-v0", 20, 93.5),
    ("trpo/Hopper-v3", 10, 3626),
    ("trpo/Swimmer-v3", 10, 358),
    ("sac/HalfCheetah-v3", 10, 9434),
    ("tqc/FetchReach-v1", 100, -1.6),
]


@pytest.mark.parametrize(("name", "episodes", "expected"), RETURNS)
@pytest.mark.slow
def test_an_agent_imports_and_reproduces_its_return(name, episodes, expected):
    result = gray("import", zoo_agent(name), "--json")
    oracle = result.json
    assert oracle["algo"].lower().replace("-", "") == name.split("/")[0]
    assert "Warning" not in result.err
    assert ("is retired" in result.err) == (oracle["env"] != name.split("/")[1])
    mean = gray("evaluate", oracle["ref"], "--episodes", episodes, "--json").json["mean"]
    assert mean == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("ppo/LunarLander-v2", ["--env", "CartPole-v1"], "gives 4 numbers per step, but"),
        ("ppo/MountainCar-v0", ["--env", "MountainCarContinuous-v0"], "one of 3 actions"),
        ("ppo/CartPole-v1", ["--env", "ALE/Pong-v5"], "gives pixels"),
        ("ppo/CartPole-v1", ["--feature-names", "a,b"], "list of 4 feature names"),
    ],
)
def test_an_agent_that_cannot_play_is_refused_and_not_stored(name, flags, message, storage):
    assert message in gray("import", zoo_agent(name), *flags).refusal
    assert not files_in(storage)


def test_statistics_that_the_config_needs_must_be_there(tmp_path):
    folder = shutil.copytree(zoo_agent("ppo/MountainCar-v0"), tmp_path / "run")
    (folder / "MountainCar-v0/vecnormalize.pkl").unlink()
    assert "pass --stats FILE" in gray("import", folder).refusal


def test_a_lone_normalised_zip_is_refused_and_the_remedies_work(tmp_path):
    folder = zoo_agent("ppo/MountainCar-v0")
    lone = shutil.copy(folder / "MountainCar-v0.zip", tmp_path / "agent.zip")
    refused = gray("import", lone)
    assert (refused.code, "vecnormalize.pkl, or pass --stats FILE" in refused.err) == (2, True)
    warned = gray("import", lone, "--stats", "none").err
    assert "Warning: It scores -200.0" in warned
    assert "statistics are missing" in warned
    mended = gray("import", lone, "--stats", folder / "MountainCar-v0/vecnormalize.pkl")
    assert (mended.code, "Warning" in mended.err) == (0, False)


@pytest.mark.slow
def test_a_missing_extra_says_how_to_install_it():
    hidden = "import sys; sys.modules['mujoco'] = None; import graybox.__main__"
    command = [sys.executable, "-c", hidden, "import", zoo_agent("trpo/Hopper-v3")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.endswith("pip install 'gymnasium[mujoco]'\n")
