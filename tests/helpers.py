"""What tests in several folders use."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import numpy as np
from graybox.envs.view_steps import Gray, Resize

from graybox.cli.main import main
from graybox.envs.spec import EnvSpec, PlayRules
from graybox.envs.views import View
from graybox.trees.shape import Shape
from graybox.trees.tree import Tree

ROOT = Path(__file__).parents[1]
GRAY = [sys.executable, "-m", "graybox"]
PONG = EnvSpec(
    "ALE/Pong-v5", PlayRules(), ("NOOP", "FIRE", "RIGHT", "LEFT", "RIGHTFIRE", "LEFTFIRE")
)
TINY_VIEW = View((Resize(6, 5), Gray()))


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The one line that bad input gets."""
        assert (self.code, self.out) == (2, ""), self.err
        assert re.fullmatch(r"Error: [^\n]+\n", self.err), self.err
        return self.err


def gray(*words, typed=""):
    out, err = StringIO(), StringIO()
    with (
        patch.multiple(sys, argv=["gray", *map(str, words)], stdin=StringIO(typed)),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            return Result(stop.code, out.getvalue(), err.getvalue())
    raise AssertionError("the command line always exits")


@contextmanager
def serving(storage, port=0):
    """A real `gray web`. It yields its address, and must end without having logged an error."""
    command = [*GRAY, "web", "--no-browser", "--port", str(port), "--storage", str(storage)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            yield re.search(r"http://[\d.:]+", server.stdout.readline())[0]
        finally:
            server.terminate()
        assert server.stderr.read() == ""


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def random_tree(seed, depth=3, mode="hard"):
    rng, shape = np.random.default_rng(seed), Shape.full(depth)
    return Tree(
        PONG,
        TINY_VIEW,
        shape,
        weights=rng.normal(0, 0.004, (shape.inner, 30)).astype(np.float32),
        bias=rng.normal(0, 1, shape.inner).astype(np.float32),
        logits=rng.normal(0, 2, (shape.leaves, 6)).astype(np.float32),
        centre=np.full(30, 128, np.float32),
        spread=np.ones(30, np.float32),
        mode=mode,
    )


def random_observations(seed, count, view=TINY_VIEW):
    return np.random.default_rng(seed).integers(256, size=(count, *view.shape), dtype=np.uint8)


def generators(count):
    return [np.random.default_rng(row) for row in range(count)]
