"""A user's own environment and policy."""

import json
import subprocess

import corridor
import pytest
from helpers import GRAY, ROOT, gray
from stable_baselines3 import DQN

import graybox

NAMES = {"feature_names": ["place (m)", "draught"], "action_names": ["West", "East"]}
QUICK = {"effort": 0.1, "episodes": 10, "keep": 95}


def walk(observation):
    return int(observation[0] < 1)


class Walker:
    def predict(self, observation, deterministic=False):
        return walk(observation), None


def elsewhere(*words):
    """In a new process, which knows nothing of the environment."""
    return subprocess.run([*GRAY, *words], cwd=ROOT / "tests", capture_output=True, text=True)


@pytest.mark.parametrize("agent", [walk, Walker()])
@pytest.mark.parametrize("env", [corridor.build, "Corridor-v0"])
def test_a_function_or_an_object_is_explained_in_the_users_words(agent, env):
    tree = graybox.explain(agent, env, env_kwargs={"door": 1}, **NAMES, **QUICK)
    assert graybox.export(tree) == (
        "if place > 1 m:  # question 1\n    West  # leaf 2\nelse:\n    East  # leaf 1\n"
    )


@pytest.mark.parametrize("env", [corridor.build, "Corridor-v0"])
@pytest.mark.slow
def test_a_saved_tree_reopens_only_with_a_typed_import(env):
    tree = graybox.explain(walk, env, env_kwargs={"door": 1}, **QUICK)
    ref = graybox.save(tree, "walker")
    assert "Pass --import corridor" in elsewhere("evaluate", ref).stderr
    played = json.loads(elsewhere("evaluate", ref, "--import", "corridor", "--json").stdout)
    assert played["returns"] == graybox.evaluate(tree).returns


@pytest.mark.slow
def test_the_command_line_trains_on_a_users_environment_and_keeps_its_arguments():
    flags = ["--import", "corridor.py", "--env-kwargs", "door=2", "--feature-names", "a,b"]
    made = elsewhere("train", "Corridor-v0", "a2c", "300", *flags, "--json")
    oracle = json.loads(made.stdout)
    assert (oracle["env_kwargs"], oracle["features"]) == ({"door": 2}, ["a", "b"])
    assert "--import corridor.py" in made.stderr


def test_a_loaded_stable_baselines3_agent_plays_as_its_file_does(tmp_path):
    agent = DQN("MlpPolicy", "CartPole-v1", seed=1, device="cpu")
    agent.save(tmp_path / "agent.zip")
    live = graybox.evaluate(agent, "CartPole-v1", episodes=5)
    assert live.returns == graybox.evaluate(tmp_path / "agent.zip", episodes=5).returns


def test_a_recording_is_distilled_saved_and_listed():
    play = graybox.generate(walk, lambda: corridor.Corridor(1), steps=500)
    tree = graybox.distill(play, "cart", rounds=1, round_steps=200)
    refs = [graybox.save(play), graybox.save(tree)]
    assert sorted(refs) == sorted(item["ref"] for item in gray("list", "--json").json)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: graybox.explain(walk), "needs `env`"),
        (lambda: graybox.explain(walk, corridor.Corridor()), "a function that builds"),
        (lambda: graybox.explain(lambda _: 7, corridor.build), "a whole number from 0 to 1"),
        (lambda: graybox.explain(3, corridor.build), "cannot play"),
        (lambda: graybox.explain(walk, corridor.build, max_leafs=2), "Did you mean max_leaves"),
        (lambda: graybox.export("pong-oracle"), "Only a tree"),
    ],
)
def test_a_wrong_call_names_the_remedy(call, message):
    with pytest.raises(graybox.GrayboxError, match=message):
        call()
