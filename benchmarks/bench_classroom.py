"""Many viewers on one server: bench_classroom.py [speed [COMMIT] | memory [MINUTES]].

A server carries a room if its viewers get their steps, within 100 ms at the 95th percentile. Its
room grows after each trial that it carries, and shrinks after each other one, so the size settles
where it carries half. The servers take turns, so that a busy machine slows all alike.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count
from statistics import fmean
from threading import Thread

import numpy as np
from bench_against_commit import RELEASE, before_and_now
from room import RATE, ask, seated, served, waits_in_room
from websocket import WebSocket, WebSocketException

GOAL_MS, LEAST_RATE = 100, 0.97 * RATE
SECONDS, JOINING, EXPORTS = 4, 4, 6
TOO_MANY, GROWTH, ROUNDS, SETTLING_ROUNDS = 100, 1.07, 15, 3


@contextmanager
def exports_on(address: str) -> Iterator[None]:
    """Keep six tabs exporting whole games as pages, one after another."""

    def keep_exporting(socket: WebSocket) -> None:
        with suppress(WebSocketException, OSError):
            for seed in count(1_000):
                ask(socket, "export", {"format": "html"})
                ask(socket, "reset", {"seed": seed})

    sockets = [seated(address, number) for number in range(EXPORTS)]
    threads = [Thread(target=keep_exporting, args=[socket]) for socket in sockets]
    for thread in threads:
        thread.start()
    yield
    assert all(thread.is_alive() for thread in threads), "An export failed."
    for socket in sockets:
        socket.abort()  # type: ignore[no-untyped-call]
    time.sleep(1)  # The server ends the exports of closed tabs.


@dataclass
class Search:
    title: str
    address: str
    has_exports: bool = False
    says_playing: bool = True
    sizes: list[int] = field(default_factory=list)

    @property
    def carried(self) -> float:
        return fmean(self.sizes[SETTLING_ROUNDS:])

    def go_on(self) -> None:
        """The first room is too large, and the steps that it gets say how large the next is."""
        viewers = self.sizes[-1] if self.sizes else TOO_MANY
        with exports_on(self.address) if self.has_exports else nullcontext():
            waits = waits_in_room(self.address, viewers, SECONDS, says_playing=self.says_playing)
        slow, rate = float(np.percentile(waits, 95)), len(waits) / viewers / SECONDS
        print(f"{self.title}, {viewers}: {rate:.1f} steps/s, {slow:.0f} ms", file=sys.stderr)
        if slow < GOAL_MS and rate >= LEAST_RATE:
            self.sizes.append(round(viewers * GROWTH))
        else:
            self.sizes.append(round(viewers / GROWTH * (1 if self.sizes else rate / RATE)))


def speed(commit: str = RELEASE) -> None:
    with before_and_now(commit) as (before, now), ExitStack() as stack:
        old, read_only, lab = (
            stack.enter_context(served(*flags, environment=environment))[0]
            for environment, flags in ((before, ["--read-only"]), (now, ["--read-only"]), (now, []))
        )
        searches = [
            earlier := Search(f"Commit {commit}, read-only", old),
            plain := Search("Read-only", read_only),
            with_lab := Search("With the Lab", lab),
            exporting := Search("With the Lab and six exports", lab, has_exports=True),
            splitting := Search("Read-only, splitting every sum", read_only, says_playing=False),
        ]
        for _ in range(ROUNDS):
            for search in searches:
                search.go_on()
    has_missed = False
    print(f"{earlier.title}: {earlier.carried:.0f} viewers")
    for search, base, goal in (
        (plain, earlier, 1.3),
        (with_lab, plain, 0.9),
        (exporting, plain, 0.5),
        (splitting, earlier, 0),
    ):
        ratio = search.carried / base.carried
        has_missed |= ratio < goal
        words = f"{search.title}: {search.carried:.0f} viewers, {ratio:.2f} of '{base.title}'"
        print(words + f" (the goal is {goal})" * bool(goal))
    sys.exit(has_missed)


def memory(minutes: str = "30") -> None:
    with served("--read-only") as (address, server):
        sizes, ends = [], time.monotonic() + 60 * float(minutes)
        while time.monotonic() < ends:
            waits_in_room(address, JOINING, 4)
            sizes.append(sum(part.memory_info().rss for part in server.children()) / 1e6)
    first, middle, last = (float(third.max()) for third in np.array_split(sizes, 3))
    print(
        f"{JOINING * len(sizes):,} visits. Peak memory in each third: {first:.0f}, {middle:.0f} "
        f"and {last:.0f} MB. The last is {last / first:.3f} times the first."
    )


def main(part: str | None = None, *arguments: str) -> None:
    if part != "speed":
        memory(*arguments)
    if part != "memory":
        speed(*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
