"""The viewer's pace in a real browser, with full trees of 31 and 511 nodes and one on objects."""

import sys
import time

import numpy as np
from playwright.sync_api import Page
from viewing import open_outlined, viewer_after

import graybox

TREE, LARGE_TREE = "default/full", "default/large"
OBJECT_TREE = "gallery/breakout-objects"
# The gallery's trees are pruned, so they may have fewer leaves.
MAKING = (
    "generate pong-oracle 10000 --name games",
    "distill games sdt --depth 4 --rounds 0 --no-prune --name full",
    "distill games sdt --depth 8 --rounds 0 --no-prune --name large",
    "show full --captions",
)
LARGE_TARGET_DRAWS = 30
EVIDENCE = "&node=0&overlay=evidence"
STEPS = 600
TARGET_RATE = 60
TARGET_MS = 20

ANSWER_TIMES = """async ([ref, steps]) => {
    const { io } = await import("/static/vendor/socket-io.js");
    const socket = io({ transports: ["websocket"], forceNew: true });
    await socket.emitWithAck("load", { ref });
    const times = [];
    while (times.length < steps) {
        const began = performance.now();
        const frame = await socket.emitWithAck("step");
        times.push(performance.now() - began);
        if (frame.over) await socket.emitWithAck("reset", { seed: frame.seed + 1 });
    }
    socket.close();
    return times;
}"""

PLAY_RATES = """(steps) => new Promise((resolve) => {
    const counter = document.getElementById("step-count");
    let first, draws = 0;
    new MutationObserver(() => {
        const now = { step: Number(counter.textContent), at: performance.now() / 1000 };
        if (!first) return void (first = now);
        draws += 1;
        const [done, seconds] = [now.step - first.step, now.at - first.at];
        if (done >= steps) resolve([done / seconds, draws / seconds]);
    }).observe(counter, { childList: true, characterData: true, subtree: true });
})"""


def bare_step_ms(storage: str) -> float:
    """The median of a decision and its step, with no server between."""
    tree = graybox.load(TREE, storage=storage)
    env = graybox.make_env(tree)
    observation, _ = env.reset(seed=0)
    times = []
    for _ in range(STEPS):
        began = time.perf_counter()
        observation, *_ = env.step(tree.predict(observation)[0])
        times.append(time.perf_counter() - began)
    return 1000 * float(np.median(times))


def play_rates(page: Page, site: str, ref: str, overlay: str = "") -> tuple[float, float]:
    """Steps and drawn frames a second at the top speed."""
    open_outlined(page, f"{site}viewer?model={ref}&step=1{overlay}")
    page.get_by_label("Speed").select_option(str(TARGET_RATE))
    page.get_by_role("button", name="Play", exact=True).click()
    steps, draws = page.evaluate(PLAY_RATES, STEPS)
    page.get_by_role("button", name="Pause").click()
    return steps, draws


def main() -> None:
    with viewer_after(*MAKING) as (page, site, storage):
        steps, draws = play_rates(page, site, TREE, EVIDENCE)
        _, large = play_rates(page, site, LARGE_TREE)
        _, overlaid = play_rates(page, site, LARGE_TREE, EVIDENCE)
        object_steps, object_draws = play_rates(page, site, OBJECT_TREE)
        typical, slow = np.percentile(page.evaluate(ANSWER_TIMES, [TREE, STEPS]), [50, 95])
        bare = bare_step_ms(storage)
    print(f"Playing: {steps:.1f} steps/s, {steps / TARGET_RATE:.2f} of the {TARGET_RATE} asked for")
    print(f"  {draws:.1f} frames/s drawn, with the evidence overlay")
    print(f"  511 nodes: {overlaid:.1f}, {overlaid / draws:.2f} as many; {large:.1f} without it")
    print(f"  on objects: {object_steps:.1f} steps/s, of which {object_draws:.1f} are drawn")
    print(
        f"Answering a step: {slow:.1f} ms at the 95th percentile, {slow / TARGET_MS:.2f} of 20 ms"
    )
    print(f"  median {typical:.1f} ms, {typical / bare:.1f} times a step with no server")
    # The page paces itself to the target, so its rate scatters around it.
    is_slow = round(min(steps, object_steps)) < TARGET_RATE
    sys.exit(bool(is_slow or slow >= TARGET_MS or large < LARGE_TARGET_DRAWS))


if __name__ == "__main__":
    main()
