"""What tests in several folders use."""

import json
import re
import subprocess
import sys
import time
import zlib
from base64 import b64decode
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

import gymnasium as gym
import numpy as np
import psutil
import pytest
import socketio

from graybox.cli.main import main
from graybox.envs.atari.spec import AtariSpec
from graybox.envs.record import PlayRules
from graybox.envs.resolving import resolve_env
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.resolve_settings import resolve_settings
from graybox.play.recording import Recorders
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.feature_view import FeatureView
from graybox.views.pixel_steps import Gray, Resize
from graybox.views.plane_views import PixelView

ROOT = Path(__file__).parents[1]
AGENTS = ROOT.parent / "shared/data/agents"
MNIST = ROOT.parent / "shared/data/mnist"
SAMPLES = ROOT / "tests/store/samples"
TAXI = "Taxi-v4" if "Taxi-v4" in gym.registry else "Taxi-v3"
needs_gallery_taxi = pytest.mark.skipif(TAXI != "Taxi-v4", reason="This Gymnasium has no Taxi-v4.")
GRAY = [sys.executable, "-m", "graybox"]
PONG = AtariSpec.of(
    "ALE/Pong-v5", ("NOOP", "FIRE", "RIGHT", "LEFT", "RIGHTFIRE", "LEFTFIRE"), PlayRules(), {}
)
TINY_VIEW = PixelView((Resize(6, 5), Gray()))
TASK = "=1+1 </script><img src=x onerror=alert(1)>"
SMALL_STUDY = f"""
episodes = 12
choice_episodes = 5
max_nodes = 3

[[oracles]]
task = "{TASK}"
env = "MountainCar-v0"
algo = "PPO"
steps = "7k"

[[oracles]]
task = "{TASK}"
use = "mountaincar-rules"

[[datasets]]
steps = [300, 900]
seeds = 2

[[trees]]
type = "cart"
depth = [1, 3]
rounds = 1
round_steps = 300

[[trees]]
type = "sdt"
depth = 1
samples = 900
rounds = 0
"""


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
def serving(storage, port=0, *flags, gray=GRAY):
    """A real `gray web`. It yields its address, and must end without having logged an error."""
    command = [*gray, "web", "--no-browser", "--port", str(port), "--storage", str(storage)]
    command += flags
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            yield re.search(r"http://[\d.:]+", server.stdout.readline())[0]
        finally:
            server.terminate()
        logged = server.communicate(timeout=30)[1]
        # Engine.IO notes a refused origin, and a poll that crosses its client's goodbye.
        notes = r"(\S+ is not an accepted origin|'Session is disconnected'|Invalid session).*\n"
        assert not re.sub(notes, "", logged), logged


class Client(socketio.SimpleClient):
    def __init__(self, site, query="", **options):
        super().__init__(**options)
        self.connect(f"{site}?bytes=base64{query}", transports=["websocket"])


def observation_in(frame):
    return np.frombuffer(b64decode(frame["observation"]), np.uint8)


def record(env, moves):
    recorders = Recorders(env)
    return [*filter(None, map(recorders.add, moves)), *recorders.unfinished()]


def members_of(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_zip(path, members, method=ZIP_DEFLATED):
    with ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def zip_bomb(path, name, megabytes=3000, declared=None):
    """One member of zeros, packed in no time: each megabyte's Deflate block is the same."""
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(10**6)) + packer.flush(zlib.Z_FULL_FLUSH)
    with ZipFile(path, "w") as archive:
        archive.writestr(name, block * megabytes + packer.flush())
        member = archive.getinfo(name)
        member.compress_type, member.file_size = ZIP_DEFLATED, declared or megabytes * 10**6
    return path


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def random_tree(seed, depth=3, mode="hard"):
    rng, shape = np.random.default_rng(seed), TreeShape.full(depth)
    return Tree(
        PONG,
        TINY_VIEW,
        shape,
        weights=rng.normal(0, 0.004, (shape.inner, 30)).astype(np.float32),
        bias=rng.normal(0, 1, shape.inner).astype(np.float32),
        sharpness=np.ones(shape.inner, np.float32),
        values=rng.normal(0, 2, (shape.leaves, 6)).astype(np.float32),
        centre=np.full(30, 128, np.float32),
        spread=np.ones(30, np.float32),
        mode=mode,
    )


def random_rule_tree(seed, env_id="LunarLander-v3", mode="hard", linear=False):
    """Eight leaves, which are always linear where the actions are continuous."""
    rng, shape, env = np.random.default_rng(seed), TreeShape.full(3), resolve_env(env_id)
    features, outputs = env.observation_space.shape[0], (shape.leaves, env.action_space.size)
    return Tree(
        env,
        FeatureView(features),
        shape,
        weights=rng.normal(size=(shape.inner, features)).round(1),
        bias=rng.normal(size=shape.inner).round(2),
        sharpness=np.full(shape.inner, 1.5),
        values=rng.normal(size=outputs),
        slopes=rng.normal(size=(*outputs, features)).round(2)
        if env.action_space.bounds or linear
        else None,
        centre=np.zeros(features),
        spread=np.ones(features),
        mode=mode,
    )


def fit(samples, tree_type, **typed):
    """Fit one tree of that type, without DAgger or pruning."""
    request = FitRequest.parse(tree_type, typed)
    return request.fitter(samples, resolve_settings(request, samples.env)).fit(lambda *_: None)


def zoo_agent(name):
    """The folder of an RL Zoo agent, such as `ppo/CartPole-v1`."""
    if not AGENTS.is_dir():
        pytest.skip("The RL Zoo's agents are not in ../shared/data/agents.")
    return AGENTS / f"{name}_1"


def mnist_folder():
    if not MNIST.is_dir():
        pytest.skip("MNIST is not in ../shared/data/mnist.")
    return MNIST


def idx_bytes(array):
    sizes = np.array(array.shape, ">u4").tobytes()
    return bytes([0, 0, 8, array.ndim]) + sizes + array.astype(np.uint8).tobytes()


def write_bars(folder, train=600, test=90):
    """IDX files of noisy images of 12 by 10, whose label is the third that holds a bright bar."""
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True)
    for split, count in (("train", train), ("t10k", test)):
        labels = rng.integers(3, size=count)
        images = rng.integers(100, size=(count, 12, 10))
        images[np.arange(count), 4 * labels + rng.integers(4, size=count)] += 150
        (folder / f"{split}-images-idx3-ubyte").write_bytes(idx_bytes(images))
        (folder / f"{split}-labels-idx1-ubyte").write_bytes(idx_bytes(labels))
    return folder


def random_observations(seed, count, view=TINY_VIEW):
    if isinstance(view, FeatureView):
        return np.random.default_rng(seed).normal(size=(count, *view.shape))
    return np.random.default_rng(seed).integers(256, size=(count, *view.shape), dtype=np.uint8)


def generators(count):
    return [np.random.default_rng(row) for row in range(count)]
