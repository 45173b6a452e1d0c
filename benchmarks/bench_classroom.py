"""Many viewers on one server: bench_classroom.py [MINUTES of joining and leaving].

The clients share the server's cores, so they save time by writing their own frames.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from websocket import WebSocket, create_connection

TREES = ("pong-tree", "mspacman-tree", "spaceinvaders-ant")
RATE, GOAL_MS, GOAL_VIEWERS = 15, 100, 40
TOKEN = os.urandom(16).hex()


def ask(socket: WebSocket, event: str, message: Any = None) -> None:
    socket.send(f"421{json.dumps([event, message])}")
    while (answer := socket.recv()) == "2":
        socket.send("3")
    assert isinstance(answer, str)
    assert '"error"' not in answer[:30], answer
    parts = int(answer[2 : answer.index("-")]) if answer.startswith("46") else 0
    while parts:
        if (part := socket.recv()) == "2":
            socket.send("3")
        parts -= isinstance(part, bytes)


def watch(address: str, begins: float, seconds: float, number: int) -> list[float]:
    """The milliseconds that each step took."""
    route = f"ws://{address}/socket.io/?EIO=4&transport=websocket&token={TOKEN}"
    with closing(create_connection(route, skip_utf8_validation=True)) as socket:
        socket.recv()
        socket.send("40")
        socket.recv()
        ask(socket, "load", {"ref": f"gallery/{TREES[number % len(TREES)]}", "seed": number})
        waits, due = [], max(begins, time.monotonic()) + number * 0.618 % 1 / RATE
        ends = due + seconds
        while due < ends:
            time.sleep(max(0, due - time.monotonic()))
            asked = time.monotonic()
            ask(socket, "step")
            waits.append(1000 * (time.monotonic() - asked))
            due = max(due + 1 / RATE, time.monotonic())
        return waits


def room(address: str, viewers: int, settling: float, seconds: float) -> list[float]:
    one = partial(watch, address, time.monotonic() + settling, seconds)
    with ThreadPoolExecutor(viewers) as pool:
        return list(chain.from_iterable(pool.map(one, range(viewers))))


def measure(address: str, server: psutil.Process, minutes: float) -> None:
    alone = float(np.percentile(room(address, 1, 2, 3), 95))
    print(f"One viewer: {alone:.1f} ms at the 95th percentile")
    for viewers in (20, GOAL_VIEWERS, 60, 80):
        waits = room(address, viewers, viewers / 4, 10)
        slow, rate = float(np.percentile(waits, 95)), len(waits) / viewers / 10
        print(
            f"{viewers} viewers: {rate:.1f} steps/s each, {slow:.0f} ms at the 95th percentile, "
            f"{slow / alone:.0f} times one viewer's (goal: {GOAL_MS} ms with {GOAL_VIEWERS})",
            flush=True,
        )
        if slow > GOAL_MS:
            break
    sizes, ends = [], time.monotonic() + 60 * minutes
    while time.monotonic() < ends:
        room(address, 20, 0, 5)
        sizes.append(sum(part.memory_info().rss for part in server.children()) / 1e6)
    if sizes:
        early, late = max(sizes[: len(sizes) // 3 + 1]), max(sizes[-len(sizes) // 3 :])
        print(f"Memory in the last third: {late:.0f} MB, {late / early:.3f} times the first's")


def main(minutes: float) -> None:
    command = [sys.executable, "-m", "graybox", "web", "--no-browser", "--port", "0"]
    command += ["--allow-host", "class.test", "--max-sessions", "100"]
    with TemporaryDirectory() as storage:
        told = os.environ | {"GRAYBOX_TOKEN": TOKEN, "GRAYBOX_STORAGE": storage}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=told) as server:
            try:
                assert server.stdout
                measure(server.stdout.readline().split("/")[2], psutil.Process(server.pid), minutes)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 30)
