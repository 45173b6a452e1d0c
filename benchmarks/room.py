"""A room of viewers that each ask a real server for 15 steps a second.

They share the server's cores, so one thread drives them all, and reads no more of an answer than
its length.
"""

import heapq
import json
import os
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from selectors import EVENT_READ, DefaultSelector
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from serving import serving
from websocket import ABNF, WebSocket, create_connection

TREES = ("pong-tree", "mspacman-tree", "spaceinvaders-ant")
RATE = 15
TOKEN = os.urandom(16).hex()
_STEP = ABNF.create_frame('421["step"]', ABNF.OPCODE_TEXT).format()


class RefusedError(Exception):
    pass


@contextmanager
def served(
    *flags: str, environment: Mapping[str, str] = os.environ
) -> Iterator[tuple[str, psutil.Process]]:
    flags += ("--allow-host", "class.test", "--max-sessions", "400")
    with TemporaryDirectory() as storage:
        own = {**environment, "GRAYBOX_TOKEN": TOKEN, "GRAYBOX_STORAGE": storage}
        with serving(*flags, environment=own) as (link, pid):
            yield link.split("/")[2], psutil.Process(pid)


def ask(socket: WebSocket, event: str, message: Any = None) -> None:
    socket.send(f"421{json.dumps([event, message])}")
    while (answer := socket.recv()) == "2":
        socket.send("3")
    for _ in range(_parts_after(str(answer).encode())):
        while socket.recv() == "2":
            socket.send("3")


def _parts_after(answer: bytes) -> int:
    if b'"error"' in answer[:30]:
        raise RefusedError(answer)
    return int(answer[2 : answer.index(b"-")]) if answer.startswith(b"46") else 0


def seated(address: str, number: int, *, says_playing: bool = True) -> WebSocket:
    """Open a game of its own, and say that it plays, as the page does."""
    route = f"ws://{address}/socket.io/?EIO=4&transport=websocket&token={TOKEN}"
    socket = create_connection(route, skip_utf8_validation=True)
    socket.recv()
    socket.send("40")
    socket.recv()
    ask(socket, "load", {"ref": f"gallery/{TREES[number % len(TREES)]}", "seed": number})
    with suppress(RefusedError):  # An earlier commit does not know the key.
        ask(socket, "watch", {"playing": True} if says_playing else {})
    return socket


class _Viewer:
    def __init__(self, socket: WebSocket) -> None:
        self.socket, self.due, self.asked = socket, 0.0, 0.0
        self._unread, self._parts = b"", 0

    def has_answer(self) -> bool:
        """Read what has come, and say whether a step is now whole."""
        assert self.socket.sock
        self._unread += self.socket.sock.recv(1 << 20)
        is_whole = False
        while (message := self._next_message()) is not None:
            if message == b"2":
                self.socket.send("3")
                continue
            self._parts = self._parts - 1 if self._parts else _parts_after(message)
            is_whole = not self._parts
        return is_whole

    def _next_message(self) -> bytes | None:
        if len(data := self._unread) < 2:
            return None
        start = 2 + {126: 2, 127: 8}.get(data[1], 0)
        end = start + (int.from_bytes(data[2:start]) if start > 2 else data[1])
        if len(data) < end:
            return None
        self._unread = data[end:]
        return data[start:end]


def waits_in_room(
    address: str, viewers: int, seconds: float, *, says_playing: bool = True
) -> list[float]:
    """Return the milliseconds that each step took."""
    with ExitStack() as stack, DefaultSelector() as selector:
        with ThreadPoolExecutor(4) as pool:
            sockets = pool.map(partial(seated, address, says_playing=says_playing), range(viewers))
            room = [_Viewer(stack.enter_context(closing(socket))) for socket in sockets]
        begins, waits = time.monotonic(), []
        resting = sorted((begins + place * 0.618 % 1 / RATE, place) for place in range(viewers))
        for place, viewer in enumerate(room):
            assert viewer.socket.sock
            selector.register(viewer.socket.sock, EVENT_READ, place)
        while (now := time.monotonic()) < begins + seconds or len(resting) < viewers:
            while resting and resting[0][0] <= now < begins + seconds:
                due, place = heapq.heappop(resting)
                room[place].due, room[place].asked = due, time.monotonic()
                room[place].socket._send(_STEP)
            pause = resting[0][0] - now if resting and now < begins + seconds else 0.1
            for key, _ in selector.select(pause):
                if (viewer := room[key.data]).has_answer():
                    waits.append(1000 * ((now := time.monotonic()) - viewer.asked))
                    heapq.heappush(resting, (max(viewer.due + 1 / RATE, now), key.data))
        return waits
