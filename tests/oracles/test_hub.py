"""The Hub is a stand-in on loopback here, which huggingface_hub asks as it would the real one."""

import json
import re
import sys
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from io import BytesIO
from threading import Thread
from unittest.mock import patch
from urllib.parse import unquote

import numpy as np
import pytest
from helpers import gray, zoo_agent
from onnx import parser

import graybox
from graybox.settings.verbs import ServerSettings
from graybox.store.storage import Storage
from graybox.web.app import create_app

BALANCE = parser.parse_model(
    """<ir_version: 9, opset_import: ["": 18]>
    policy (float[N,4] x) => (float[N,2] logits) <float[4,2] w = {0, 0, 0, 0.1, 0, 3, 0, 1}>
    { logits = MatMul(x, w) }"""
).SerializeToString()
REPOSITORIES = {
    "own/balance": {"policy.onnx": BALANCE, "replay.mp4": b"film", "../out.onnx": BALANCE},
    "own/two": {"a/policy.onnx": BALANCE, "b/policy.onnx": b"no graph"},
    "own/torch": {"agent.cleanrl_model": b"weights"},
    "own/gated": {"policy.onnx": BALANCE},
    "own/cut": {"policy.onnx": BALANCE + b" "},
    "own/down": {},
}
COMMIT = "c0ffee00" * 5


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        self.server.asked.append(path := unquote(self.path.partition("?")[0]))
        name, revision, file = re.fullmatch(
            r"(?:/api/models)?/([^/]+/[^/]+)(?:/re\w+/([^/]+))?(?:/(.+))?", path
        ).groups()
        if name not in REPOSITORIES:
            return self.answer(401, code="RepoNotFound")
        if revision not in (None, "main", COMMIT):
            return self.answer(404, code="RevisionNotFound")
        if name == "own/down":
            return self.answer(503)
        if file is None:
            files = [{"rfilename": at, "size": len(own)} for at, own in REPOSITORIES[name].items()]
            listing = {"id": name, "sha": COMMIT, "siblings": files}
            return self.answer(200, json.dumps(listing).encode())
        if name == "own/gated":
            return self.answer(401, code="GatedRepo")
        return self.answer(200, REPOSITORIES[name][file], is_cut=name == "own/cut")

    def answer(self, status, content=b"", code="", is_cut=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", sha1(content).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-Error-Code", code)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[: 0 if is_cut else None])

    def log_message(self, *_):
        pass


def forget_library():
    for name in [name for name in sys.modules if name.partition(".")[0] == "huggingface_hub"]:
        del sys.modules[name]


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server, pytest.MonkeyPatch.context() as env:
        address = f"http://127.0.0.1:{server.server_port}"
        env.setenv("HF_ENDPOINT", address)
        env.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        env.setenv("NO_PROXY", "127.0.0.1")
        for name in ("TELEMETRY", "IMPLICIT_TOKEN", "PROGRESS_BARS", "UPDATE_CHECK", "XET"):
            env.setenv(f"HF_HUB_DISABLE_{name}", "1")
        for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
            env.delenv(name, raising=False)
        # The library reads these variables once, when it is imported.
        forget_library()
        assert address == import_module("huggingface_hub.constants").ENDPOINT
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
        import_module("huggingface_hub").close_session()
        forget_library()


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
