"""The Hub is a stand-in on loopback here, which huggingface_hub asks as it would the real one."""

import sys
from io import BytesIO
from unittest.mock import patch

import numpy as np
import pytest
from helpers import gray, zoo_agent
from stand_in_hub import COMMIT, REPOSITORIES, serving_hub

import graybox
from graybox.settings.verbs import ServerSettings
from graybox.store.storage import Storage
from graybox.web.app import create_app


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with serving_hub(tmp_path_factory.mktemp("hub")) as server:
        yield server


@pytest.fixture(autouse=True)
def asked(hub):
    hub.asked = []
    return hub.asked


@pytest.mark.slow
def test_an_agent_of_the_zoo_comes_with_its_statistics(monkeypatch):
    folder = zoo_agent("ppo/Acrobot-v1")
    places = {
        "ppo-Acrobot-v1.zip": "Acrobot-v1.zip",
        "args.yml": "Acrobot-v1/args.yml",
        "config.yml": "Acrobot-v1/config.yml",
        "vec_normalize.pkl": "Acrobot-v1/vecnormalize.pkl",
    }
    files = {name: (folder / place).read_bytes() for name, place in places.items()}
    monkeypatch.setitem(REPOSITORIES, "sb3/ppo-Acrobot-v1", files | {"train_eval_metrics.zip": b""})
    result = gray("import", "hf:sb3/ppo-Acrobot-v1", "--json")
    assert "hf:sb3/ppo-Acrobot-v1/vec_normalize.pkl" in result.err
    assert result.json["ref"] == gray("import", folder, "--json").json["ref"]


def test_only_the_agent_is_downloaded_and_from_one_commit(asked):
    result = gray("import", "hf:own/balance", "--env", "CartPole-v1", "--json")
    assert "Took policy.onnx from hf:own/balance, at commit c0ffee00." in result.err
    assert set(asked) == {"/api/models/own/balance", f"/own/balance/resolve/{COMMIT}/policy.onnx"}
    assert graybox.load(result.json["ref"]).predict(np.array([0, 0, 1, 0]))[0] == 1


def test_python_takes_a_revision_and_a_file():
    assert graybox.evaluate("hf:own/two@main/a/policy.onnx", "CartPole-v1", episodes=1).mean == 500


@pytest.mark.parametrize(
    ("reference", "said"),
    [
        ("hf:own/missing", "The Hub has no hf:own/missing, or it is private"),
        ("hf:own/gated", "hf:own/gated is gated"),
        ("hf:own/cut", "The download of policy.onnx from hf:own/cut was cut off"),
        ("hf:own/down", "The Hub answered 503"),
        ("hf:own/balance@old", "has no revision old"),
        ("hf:own/balance/polcy.onnx", "has no file polcy.onnx"),
        ("hf:own/two", "holds 2 agents"),
        ("hf:own/two/b", "hf:own/two/b/policy.onnx is damaged"),
        ("hf:own/torch", "Export its PyTorch weights to ONNX"),
        ("hf:balance", "Write hf:OWNER/NAME"),
    ],
)
def test_each_failure_says_what_it_is(reference, said, storage):
    with patch("time.sleep"):  # The library waits between its tries.
        result = gray("explain", reference, "--env", "CartPole-v1")
    assert result.code == 2
    assert said in result.err.splitlines()[-1]
    assert not list(storage.rglob("*.zip"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert "pip install huggingface_hub" in gray("import", "hf:own/balance").refusal


def test_nothing_else_causes_a_download(asked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment = b'[[oracles]]\nuse = "hf:own/balance"'
    (tmp_path / "study.toml").write_bytes(experiment)
    for command in ("explain own/balance", "evaluate hf:own/balance", "run study.toml"):
        assert gray(*command.split()).code == 2
    client = create_app(Storage(), ServerSettings()).test_client()
    headers = {"X-CSRF-Token": client.get("/api/csrf").json["token"]}
    order = {"verb": "explain", "source": "hf:own/balance"}
    assert "no stored model" in client.post("/api/jobs", json=order, headers=headers).json["error"]
    for name, said in (("study.toml", "no stored model"), ("hf:own/balance", "holds no agent")):
        files = {"files": (BytesIO(experiment), name)}
        assert said in client.post("/api/uploads", data=files, headers=headers).json["error"]
    assert asked == []
