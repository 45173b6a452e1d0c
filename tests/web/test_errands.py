"""Long work runs beside the steps, is bounded, and ends with its tab or its server."""

import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from threading import Event, Thread

import gymnasium as gym
import psutil
import pytest
import treadmill
from corridor import Corridor
from helpers import GRAY, Client, has_ended, serving, wait_until

import graybox
from graybox.envs.resolving import resolve_env
from graybox.replay.giving_way import give_way
from graybox.web.errands import MOST_ERRANDS_OF_A_TAB
from graybox.web.turns import Turns

pytestmark = pytest.mark.slow
FLAGS = ["--import", treadmill.__file__]
RUNNER, PAGE = {"ref": "default/runner"}, {"format": "html"}


def walker(env):
    return graybox.distill(graybox.generate(lambda seen: int(seen[0] < 0), env, steps=100), "cart")


@pytest.fixture
def players(storage, tmp_path, monkeypatch):
    """List the processes that have played far into the game of `default/runner`."""
    (prints := tmp_path / "prints").mkdir()
    monkeypatch.setenv("TREADMILL_PRINTS", str(prints))
    graybox.save(walker("Corridor-v0").with_env(resolve_env("Treadmill-v0")), "runner")
    return lambda: [int(path.name) for path in prints.iterdir()]


def start(tab, event, message):
    """Send an event, and return the list in which its answer will appear."""
    answers = []
    tab.client.emit(event, message, callback=answers.append)
    return answers


def test_exports_run_two_at_a_time_in_workers_that_end_with_their_tabs(storage, players):
    with serving(storage, 0, *FLAGS) as site, Client(site) as other:
        with ExitStack() as stack:
            tabs = [stack.enter_context(Client(site)) for _ in range(3)]
            assert all("model" in tab.call("load", RUNNER) for tab in (*tabs, other))
            exports = [start(tab, "export", PAGE) for tab in tabs]
            wait_until(lambda: len(players()) == 2)
            workers = list(map(psutil.Process, players()))
            server = workers[0].parent()
            assert all(worker.nice() > server.nice() for worker in workers)
            assert {os.getsid(worker.pid) for worker in workers} == {os.getsid(server.pid)}
            assert [tab.call("step")["step"] for tab in (*tabs, other)] == [1] * 4
            assert len(wait_until(lambda: other.call("outline", {"until": 9})["scores"])) == 10
            assert (len(players()), exports) == (2, [[], [], []])

            more = [start(tabs[0], "export", PAGE) for _ in range(MOST_ERRANDS_OF_A_TAB)]
            assert "still working on 6 things" in wait_until(lambda: more[-1])[0]["error"]
        wait_until(lambda: all(map(has_ended, workers)), 30)
        assert other.call("download", {"format": "text"})["name"] == "runner.txt"


def test_a_long_seek_lets_others_step_and_ends_with_its_tab(storage, players):
    with serving(storage, 0, *FLAGS, "--max-sessions", "2") as site, ExitStack() as stack:
        seeker, other, third = (stack.enter_context(Client(site)) for _ in range(3))
        assert all("model" in tab.call("load", RUNNER) for tab in (seeker, other))
        seek = start(seeker, "reset", {"step": 100_000})
        wait_until(players)
        assert [other.call("step")["step"] for _ in range(3)] == [1, 2, 3]
        assert "full" in third.call("load", RUNNER)["error"]
        seeker.disconnect()
        wait_until(lambda: "model" in third.call("load", RUNNER), 30)
        assert seek == []


def test_short_answers_go_between_the_slices_of_a_long_one():
    turns, order, has_begun = Turns(), [], Event()

    def long_answer():
        with turns.taken():
            has_begun.set()
            while "short" not in order:
                time.sleep(0.001)
                give_way()
            order.append("long")

    (thread := Thread(target=long_answer)).start()
    has_begun.wait()
    with turns.taken():
        order.append("short")
        time.sleep(0.02)
        assert order == ["short"]
    thread.join()
    assert order == ["short", "long"]


def test_an_environment_that_only_a_script_knows_has_its_timeline_and_its_exports():
    gym.register("OnlyHere-v0", type("OnlyHere", (Corridor,), {}))
    viewer = graybox.serve(walker("OnlyHere-v0"), block=False, browser=False)
    site, _, ref = viewer.url.partition("/viewer?model=")
    with Client(site) as tab:
        tab.call("load", {"ref": ref})
        wait_until(lambda: len(tab.call("outline")["scores"]) == 21)
        assert tab.call("export", PAGE)["name"].endswith(".html")
    viewer.stop()
    del gym.registry["OnlyHere-v0"]


@contextmanager
def busy_server(storage, players, *flags):
    """Yield a server whose tabs seek, export and play ahead, and all its processes."""
    command = [*GRAY, "web", "--no-browser", "--port", "0", "--storage", storage, *FLAGS, *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, process_group=0) as server, ExitStack() as stack:
        stack.callback(server.kill)
        site, token = re.search(r"(http://[\d.:]+)/\??(\S*)", server.stdout.readline()).groups()
        tabs = [stack.enter_context(Client(site, f"&{token}", reconnection=False)) for _ in "1234"]
        for tab, ref in zip(tabs, ["default/runner"] * 2 + ["gallery/pong-tree"] * 2, strict=True):
            assert "model" in tab.call("load", {"ref": ref})
        start(tabs[0], "export", PAGE)
        start(tabs[1], "reset", {"step": 100_000})
        wait_until(lambda: len(players()) == 2)
        start(tabs[2], "outline", {})
        for seed in range(20):
            start(tabs[3], "reset", {"seed": seed, "step": 5_000})
        assert tabs[2].call("step")["step"] == 1
        yield server, psutil.Process(server.pid).children(recursive=True)


@pytest.mark.parametrize("flags", [[], ["--allow-host", "class.test"]], ids=["own", "room"])
def test_ctrl_c_ends_a_busy_server_quietly(storage, players, flags):
    with busy_server(storage, players, *flags) as (server, processes):
        os.killpg(server.pid, signal.SIGINT)
        assert server.communicate(timeout=30) == ("", "")
        assert server.returncode == 0
        wait_until(lambda: all(map(has_ended, processes)), 30)


def test_a_killed_room_leaves_no_process_behind(storage, players):
    with busy_server(storage, players, "--allow-host", "class.test") as (server, processes):
        assert len(processes) >= 4
        server.kill()
        wait_until(lambda: all(map(has_ended, processes)), 30)
