"""How soon a step back shows, and a session's memory over a very long game."""

import sys
import time

import numpy as np
import psutil
from playwright.sync_api import Page
from viewing import open_outlined, viewer_after

from graybox.play.edits import Edit
from graybox.replay.frame_cache import CACHE_BYTES
from graybox.replay.messages import LoadRequest, OutlineRequest, SeekRequest
from graybox.replay.session import Session
from graybox.store.storage import Storage

TARGET_MS = 50
STEPS, WARM_STEPS = 100_000, 10_000
MOST_GROWTH = 1.1

STEP_TIMES = """async ([key, presses]) => {
    const counter = document.getElementById("step-count"), times = [];
    while (times.length < presses) {
        const began = performance.now();
        await new Promise((shown) => {
            const watcher = new MutationObserver(() => shown(watcher.disconnect()));
            watcher.observe(counter, { childList: true });
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        });
        // The counter changes just before the browser paints, and a timer runs just after.
        await new Promise((painted) => setTimeout(painted));
        times.push(performance.now() - began);
        await new Promise((wake) => setTimeout(wake, 40));
    }
    return times;
}"""


def step_back_ms(page: Page, site: str, name: str, step: int) -> float:
    """The 95th percentile from key to paint, over 200 steps back after as many forward."""
    open_outlined(page, f"{site}viewer?model=gallery/{name}&step={step}")
    forward, back = (page.evaluate(STEP_TIMES, [key, 200]) for key in ("ArrowRight", "ArrowLeft"))
    slow = float(np.percentile(back, 95))
    print(f"Stepping back in {name}: {slow:.0f} ms, {slow / TARGET_MS:.2f} of {TARGET_MS} ms")
    usual = np.median(back)
    print(f"  median {usual:.0f} ms, {usual / np.median(forward):.2f} of a step on")
    return slow


def replay_rate() -> None:
    """Beyond the cache, a rewind plays the game again."""
    session = Session(Storage(), LoadRequest(ref="gallery/pong-tree", seed=1))
    began = time.perf_counter()
    session.reset(SeekRequest(step=2_000))
    print(f"Beyond the cache: {(time.perf_counter() - began) / 2:.1f} s for each 1,000 steps")


def memory_growth() -> float:
    """One session plays game after game, each with an edit to its past and an outline."""
    session, played, sizes = Session(Storage(), LoadRequest(ref="gallery/pong-tree")), 0, {}
    while played < STEPS:
        session.advance()
        frame = session.frame()
        played += 1
        if frame.step == 200:
            session.reset(SeekRequest(seed=frame.seed, step=201, edits=(Edit(150, mode="greedy"),)))
            session.outline(OutlineRequest(seed=frame.seed, until=200))
        if frame.over:
            session.reset(SeekRequest(seed=frame.seed + 1))
        if played % WARM_STEPS == 0:
            sizes[played] = psutil.Process().memory_info().rss
    growth: float = max(sizes.values()) / sizes[WARM_STEPS]
    more = (max(sizes.values()) - sizes[WARM_STEPS]) / 1e6
    print(f"Memory over {STEPS:,} steps: {growth:.3f} times that after {WARM_STEPS:,}")
    print(f"  {more:.0f} MB more, beside a cache of {CACHE_BYTES / 1e6:.0f} MB")
    return growth


def main() -> None:
    with viewer_after() as (page, site, _):
        slowest = max(
            step_back_ms(page, site, name, step)
            for name, step in (("mspacman-tree", 300), ("swingup-tree", 300))
        )
    replay_rate()
    sys.exit(memory_growth() > MOST_GROWTH or slowest >= TARGET_MS)


if __name__ == "__main__":
    main()
