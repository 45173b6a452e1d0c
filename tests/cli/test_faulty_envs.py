"""An environment that fails gets one message in every verb, and leaves nothing damaged behind."""

import re
import shutil

import pytest
from fragile import Fragile
from helpers import files_in, gray
from stable_baselines3 import PPO

import graybox
from graybox.errors import GrayboxError

CAUSES = {
    "raises": "at step 3 .*ZeroDivisionError: the battery is flat",
    "nan": "at step 3 .*number 1 of its observation is NaN",
    "nan-reward": "at step 3 .*its reward is NaN",
    "shape": r"at step 3 .*shape \(3,\), not \(2,\)",
    "old-step": "at step 1 .*old Gym interface",
    "old-reset": "at step 0, the reset, .*old Gym interface",
}
STUDY = '[[oracles]]\nuse = "agent"\n[[datasets]]\nsteps = 100\n[[trees]]\ntype = "cart"\n'
COMMANDS = [
    "train Fragile-v0 ppo 64",
    "generate agent 100",
    "distill play cart --rounds 1",
    "explain agent",
    "explain {folder}/own.zip --env Fragile-v0",
    "evaluate tree",
    "audit tree",
    "export tree --output page.html",
    "export tree --step 5 --output step.svg",
    "record tree --width 320",
]


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("healthy")
    PPO("MlpPolicy", Fragile(), seed=0, policy_kwargs={"net_arch": [4]}).save(folder / "own.zip")
    for command in (
        f"import {folder}/own.zip --env Fragile-v0 --name agent",
        "generate agent 200 --name play",
        "distill play cart --rounds 0 --name tree",
    ):
        result = gray(*command.split(), "--storage", folder / "storage")
        assert result.code == 0, result.err
    return folder


@pytest.fixture(params=CAUSES)
def cause(request, healthy, storage, tmp_path, monkeypatch):
    shutil.copytree(healthy / "storage", storage)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FRAGILE_FAULT", request.param)
    return f"Fragile-v0 failed {CAUSES[request.param]}"


def contents(folder):
    return {path: own for path, own in files_in(folder).items() if path.suffix != ".lock"}


def assert_nothing_is_damaged():
    listing = gray("list", "--json")
    assert not listing.err
    for item in listing.json:
        assert gray("show", item["ref"]).code == 0


def test_every_command_names_the_step_and_the_cause(cause, healthy, tmp_path):
    for command in COMMANDS:
        before = contents(tmp_path)
        result = gray(*command.format(folder=healthy).split())
        assert result.code == 2, (command, result)
        assert len(re.findall(cause, result.err)) == 1, (command, result.err)
        assert re.match(f"Error: {cause}", result.err.splitlines()[-1]), (command, result.err)
        assert contents(tmp_path) == before, command
    assert_nothing_is_damaged()


def test_rules_are_still_exported(cause):
    for file_format in ("python", "text", "json", "dot", "svg"):
        assert gray("export", "tree", "--format", file_format).code == 0


def test_every_function_names_the_step_and_the_cause(cause):
    def play_by_hand():
        env = graybox.make_env(graybox.load("tree"))
        env.reset(seed=0)
        for _ in range(5):
            env.step(0)

    for call in (
        lambda: graybox.generate(lambda seen: 0, "Fragile-v0", steps=50),
        lambda: graybox.distill("play", "cart", rounds=1),
        lambda: graybox.explain(lambda seen: 0, "Fragile-v0"),
        lambda: graybox.evaluate("agent"),
        lambda: graybox.audit("tree"),
        lambda: graybox.export("tree", "html"),
        play_by_hand,
    ):
        with pytest.raises(GrayboxError, match=cause):
            call()


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["nan"], indirect=True)
def test_a_study_reports_the_fault(cause, tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    result = gray("run", "study.toml", "--workers", "1", "--import", "fragile")
    assert result.code
    assert re.search(cause, " ".join((result.err + result.out).split()))
    assert "Traceback" not in result.err
    assert_nothing_is_damaged()
