"""Start-up, evaluating a pixel tree and a viewer's step, each beside an earlier commit.

Give the commit as the argument, or it is the one that released format 1. Both run with the same
packages, and they take turns, so that a busy machine slows both alike.
"""

import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import socketio
from serving import GRAY, serving

ROOT = Path(__file__).parents[1]
RELEASE = "31a869f"
MOST_RATIO = 1.1
STEPS = 100

Environment = dict[str, str]


def run(command: str, environment: Environment) -> None:
    subprocess.run([*GRAY, *command.split()], env=environment, check=True, capture_output=True)


@contextmanager
def viewer_on(model: str, environment: Environment) -> Iterator[socketio.SimpleClient]:
    """Start a server, and yield a client that has the model's first frame."""
    with serving(environment=environment) as (site, _), socketio.SimpleClient() as client:
        client.connect(f"{site}?bytes=base64", transports=["websocket"])
        assert "frame" in client.call("load", {"ref": f"gallery/{model}"})
        yield client


def first_frame(environment: Environment) -> None:
    with viewer_on("pong-tree", environment):
        pass


def play(client: socketio.SimpleClient, seeds: Iterator[int]) -> None:
    """Each seed is new, so no step comes from the cache."""
    client.call("reset", {"seed": next(seeds)})
    for _ in range(STEPS):
        assert not client.call("step")["over"]


def compare(title: str, before: Callable[[], None], now: Callable[[], None], runs: int) -> float:
    """Print both median times, and return their ratio. The first run only warms the caches."""
    seconds: dict[Callable[[], None], list[float]] = {before: [], now: []}
    for turn in range(runs + 1):
        for work in (before, now) if turn % 2 else (now, before):
            began = time.perf_counter()
            work()
            seconds[work].append(time.perf_counter() - began)
    old, new = (median(times[1:]) for times in seconds.values())
    print(f"{title}: {new:.3f} s against {old:.3f} s, {new / old:.2f} times as long", flush=True)
    return new / old


@contextmanager
def before_and_now(commit: str) -> Iterator[list[Environment]]:
    """Yield the environment variables that run the commit's code, and those for today's."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        shared = os.environ | {"GRAYBOX_STORAGE": f"{folder}/storage"}
        shared.pop("PYTHONDONTWRITEBYTECODE", None)
        yield [shared | {"PYTHONPATH": f"{root}/app"} for root in (folder, ROOT)]


def main() -> None:
    with before_and_now(sys.argv[1] if sys.argv[1:] else RELEASE) as both:
        ratios = []
        for command, runs in (("--help", 31), ("evaluate mspacman-tree --episodes 16", 11)):
            before, now = (partial(run, command, environment) for environment in both)
            ratios.append(compare(f"gray {command}", before, now, runs))
        before, now = (partial(first_frame, environment) for environment in both)
        ratios.append(compare("gray web, up to a first frame", before, now, 31))
        for model in ("pong-tree", "swingup-tree"):
            with ExitStack() as stack:
                clients = [stack.enter_context(viewer_on(model, each)) for each in both]
                before, now = (partial(play, client, iter(range(1, 100))) for client in clients)
                ratios.append(compare(f"{STEPS} steps of {model} in the viewer", before, now, 30))
    sys.exit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main()
