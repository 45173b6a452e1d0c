"""Features and moves against time."""

import corridor
import numpy as np
import pytest
from helpers import ROOT, serving
from pages import check, number_in, open_paused, outlined
from playwright.sync_api import expect

import graybox

pytestmark = pytest.mark.usefixtures("without_plots")
HEIGHTS = """(canvas, steps) => {
    const { width, height } = canvas, pen = canvas.getContext("2d");
    return Array.from({ length: steps }, (_, step) => {
        const x = Math.min(width - 1, Math.round((step * width) / (steps - 1)));
        const { data } = pen.getImageData(x, 0, 1, height);
        const rows = [...Array(height).keys()].filter((y) => data[4 * y + 2] > 200);
        return -rows.reduce((a, b) => a + b, 0) / rows.length;
    });
}"""


def test_a_game_that_draws_nothing_is_shown_by_its_plots_in_the_viewer_and_the_race(page, storage):
    play = graybox.generate(lambda seen: int(seen[0] < -2), "Corridor-v0", steps=400)
    ref = graybox.save(tree := graybox.distill(play, "cart", rounds=0), "walker")
    env = corridor.build()
    states = [env.reset(seed=0)[0]]
    for _ in range(20):
        states.append(env.step(tree.predict(states[-1])[0])[0])
    places = np.array(states)[:, 0]

    with serving(storage, 0, "--import", ROOT / "tests/corridor.py") as site:
        open_paused(page, site, ref, 3)
        outlined(page)
        lanes = page.locator("#game figure")
        expect(lanes).to_have_count(3)
        canvas = lanes.first.locator("canvas")
        assert np.corrcoef(canvas.evaluate(HEIGHTS, 21), places)[0, 1] > 0.99
        canvas.click(position={"x": canvas.bounding_box()["width"] / 2, "y": 10})
        expect(page.locator("#step-count")).to_have_text("10")
        assert number_in(lanes.first.locator("b")) == pytest.approx(places[10], abs=0.01)
        page.get_by_role("button", name="Stop plotting x0").click()
        expect(lanes).to_have_count(2)
        page.get_by_label("Plot another feature").select_option("x0")
        expect(lanes.nth(1)).to_contain_text(
            f"to {places.max():.1f}".replace("-", "\N{MINUS SIGN}")
        )
        check(page)

        page.goto(f"{site}/race?left={ref}&right={ref}")
        page.get_by_label("Speed").select_option("240")
        expect(page.get_by_role("button", name="Next seed")).to_be_visible()
        for side in ("left", "right"):
            shown = page.locator(f"#{side}-lanes b").first
            assert number_in(shown) == pytest.approx(places[-1], abs=0.01)
        check(page)
        page.goto("about:blank")
