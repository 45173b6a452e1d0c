"""Many viewers on one server: bench_classroom.py [speed | memory [MINUTES]].

The clients share the server's cores, so they save time by writing their own frames.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from serving import serving
from websocket import WebSocket, create_connection

TREES = ("pong-tree", "mspacman-tree", "spaceinvaders-ant")
RATE, GOAL_MS, GOAL_VIEWERS = 15, 100, 40
SECONDS, JOINING = 8, 4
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


@contextmanager
def served(*flags: str) -> Iterator[tuple[str, psutil.Process]]:
    flags += ("--allow-host", "class.test", "--max-sessions", "100")
    with TemporaryDirectory() as storage:
        environment = os.environ | {"GRAYBOX_TOKEN": TOKEN, "GRAYBOX_STORAGE": storage}
        with serving(*flags, environment=environment) as (link, pid):
            yield link.split("/")[2], psutil.Process(pid)


def speed(title: str, sizes: tuple[int, ...], *flags: str) -> None:
    with served(*flags) as (address, _):
        alone = float(np.percentile(room(address, 1, 2, 2), 95))
        for viewers in sizes:
            waits = room(address, viewers, viewers / 6, SECONDS)
            slow, rate = float(np.percentile(waits, 95)), len(waits) / viewers / SECONDS
            print(
                f"{title}, {viewers} viewers: {rate:.1f} steps/s each, {slow:.0f} ms at the 95th "
                f"percentile, {slow / alone:.0f} times one viewer's",
                flush=True,
            )
            if slow > GOAL_MS:
                break


def memory(minutes: float) -> None:
    with served("--read-only") as (address, server):
        sizes, ends = [], time.monotonic() + 60 * minutes
        while time.monotonic() < ends:
            room(address, JOINING, 0, 4)
            sizes.append(sum(part.memory_info().rss for part in server.children()) / 1e6)
    first, middle, last = (float(third.max()) for third in np.array_split(sizes, 3))
    print(
        f"{JOINING * len(sizes):,} visits. Peak memory in each third: {first:.0f}, {middle:.0f} "
        f"and {last:.0f} MB. The last is {last / first:.3f} times the first."
    )


def main(part: str | None = None, minutes: str = "30") -> None:
    if part != "memory":
        print(f"The goal is {GOAL_VIEWERS} viewers at {RATE} steps/s, within {GOAL_MS} ms.")
        speed("Read-only", (30, GOAL_VIEWERS, 50, 60, 80), "--read-only")
        speed("With the Lab", (15, 20, 30, GOAL_VIEWERS))
    if part != "speed":
        memory(float(minutes))


if __name__ == "__main__":
    main(*sys.argv[1:])
