"""A stand-in for the Hub on loopback, which huggingface_hub asks as it would the real one."""

import json
import re
import sys
from contextlib import contextmanager
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from threading import Thread
from urllib.parse import unquote

import pytest
from onnx import parser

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


@contextmanager
def serving_hub(home):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server, pytest.MonkeyPatch.context() as env:
        address = f"http://127.0.0.1:{server.server_port}"
        env.setenv("HF_ENDPOINT", address)
        env.setenv("HF_HOME", str(home))
        env.setenv("NO_PROXY", "127.0.0.1")
        for name in ("TELEMETRY", "IMPLICIT_TOKEN", "PROGRESS_BARS", "UPDATE_CHECK", "XET"):
            env.setenv(f"HF_HUB_DISABLE_{name}", "1")
        for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
            env.delenv(name, raising=False)
        # The library reads these variables once, when it is imported.
        forget_library()
        assert address == import_module("huggingface_hub.constants").ENDPOINT
        server.asked = []
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
        import_module("huggingface_hub").close_session()
        forget_library()
