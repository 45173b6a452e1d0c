"""The tour, presenting, races, notebooks, and whether everyone can use them."""

import re
from urllib.request import urlopen

import pytest
from jupyter_client.manager import run_kernel
from pages import check, node, open_paused, outlined, tab
from playwright.sync_api import expect

import graybox

BOTH = pytest.mark.parametrize("name", ["mspacman-ant", "mountaincar-tree"])


@pytest.mark.parametrize(("name", "width"), [("mspacman-ant", 1366), ("mountaincar-tree", 375)])
def test_every_panel_of_the_viewer_is_accessible(name, width, page, site):
    page.set_viewport_size({"width": width, "height": 768})
    open_paused(
        page, site, f"gallery/{name}", 90, '&node=0&not=0#edits=[{"step":80,"mode":"soft"}]'
    )
    expect(page.locator("#typical img").first).to_be_visible()
    outlined(page)
    if name == "mountaincar-tree":
        expect(page.locator("#tree-plot .xtitle")).to_be_visible()
    check(page)
    for title in ("What if", "Oracle", "Keep"):
        tab(page, title)
        expect(page.locator("#opinion")).to_be_visible(visible=title == "Oracle")
        check(page, "#inspector")
    for opener in ("#show-audit", "#start-presenting", "#start-tour"):
        page.locator(opener).click()
        check(page, "dialog[open], #tour")
        page.keyboard.press("Escape")
    page.keyboard.press("p")
    page.get_by_role("button", name="The bookmarks").click()
    expect(page.locator("#slide-title")).not_to_be_empty()
    check(page, ".slide, #game, #sentence")


@pytest.mark.parametrize(
    ("path", "ready"),
    [
        ("/", ".card"),
        ("/viewer", "#model option"),
        ("/viewer?model=gallery/mnist-sdt&step=0", ".node"),
        ("/viewer?model=gallery/cartpole-oracle&step=0", "#scores li"),
        ("/race?left=gallery/mountaincar-tree", "#standing:not(:empty)"),
        ("/reports", "h1"),
        ("/nothing", "h1"),
    ],
)
def test_every_other_page_is_accessible(path, ready, page, site, excused):
    if path == "/nothing":
        excused.append("status of 404")
    page.goto(site + path)
    expect(page.locator(ready).first).to_be_attached()
    check(page)


@pytest.mark.usefixtures("without_plots")
def test_the_keyboard_alone_reaches_and_works_every_part(page, site):
    def reach(selector):
        for _ in range(60):
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    open_paused(page, site, "gallery/cartpole-tree", 10)
    outlined(page)
    reach(".node")
    expect(page.get_by_role("tooltip")).to_be_visible()
    page.keyboard.press("Space")
    expect(node(page, 0)).to_have_attribute("aria-pressed", "true")
    reach("#scrub")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#step-count")).to_have_text("9")
    reach("#why-tab")
    page.keyboard.press("ArrowRight")
    reach("[name=forced]")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#sentence")).to_contain_text("forced to say no")
    reach("#held input")
    page.keyboard.press("End")
    expect(page.locator("#changes button")).to_have_count(2)
    reach("#changes button")
    page.keyboard.press("Enter")
    expect(page.locator("#sentence")).not_to_contain_text("forced")


@BOTH
@pytest.mark.usefixtures("without_plots")
def test_the_tour_walks_through_the_live_model(name, page, site):
    open_paused(page, site, f"gallery/{name}", 0)
    page.get_by_role("button", name="Take the tour").click()
    expect(page.locator("#step-count")).not_to_have_text("0")
    for stop in range(1, 7):
        expect(page.locator("#tour-count")).to_have_text(f"{stop} of 6")
        expect(page.locator(".toured")).to_be_visible()
        expect(page.locator("#tour")).to_be_in_viewport(ratio=1)
        expect(node(page, 0)).to_have_attribute("aria-pressed", str(stop == 4).lower())
        page.keyboard.press("Enter")
    expect(page.locator("#tour")).to_be_hidden()


@BOTH
@pytest.mark.usefixtures("without_plots")
def test_presenting_plays_up_to_each_bookmark_in_large_type(name, page, site, client):
    for step in (12, 20):
        client.call("load", {"ref": f"gallery/{name}", "seed": 7, "step": step})
        marks = client.call("bookmark", {"title": f"Look at {step}"})["marks"]
    open_paused(page, site, f"gallery/{name}", 0)
    page.keyboard.press("p")
    page.get_by_role("button", name="The bookmarks").click()
    for step in (12, 20):
        expect(page.locator("#slide-title")).to_have_text(f"Look at {step}")
        expect(page.locator("#step-count")).to_have_text(str(step))
        expect(page.locator("#play")).to_have_text("Play")
        expect(page.locator("#sentence")).to_have_css("font-size", re.compile(r"^2\d"))
        page.keyboard.press("PageDown")
    page.keyboard.press("Escape")
    expect(page.locator("#timeline")).to_be_visible()
    for bookmark in marks["bookmarks"]:
        client.call("unmark", bookmark)


def test_presenting_cycles_through_the_gallery(page, site):
    page.clock.install()
    page.goto(f"{site}/viewer?present=gallery")
    expect(page.locator("#step-count")).to_have_text(re.compile("[1-9]"))
    first = page.locator("#subtitle").text_content()
    page.clock.fast_forward(30_000)
    expect(page.locator("#slide-count")).to_contain_text("2 of")
    expect(page.locator("#subtitle")).not_to_have_text(first)
    page.keyboard.press("Space")


@pytest.mark.parametrize(
    "pair", [("mspacman-ant", "mspacman-tree"), ("mountaincar-tree", "mountaincar-rules")]
)
def test_a_race_ends_with_each_models_own_score(pair, page, site):
    page.goto(f"{site}/race?left=gallery/{pair[0]}&right=gallery/{pair[1]}&seed=2")
    expect(page.locator("#play")).to_have_text("Pause")
    page.get_by_label("Speed").select_option("240")
    expect(page.locator("#play")).to_have_text("Next seed")
    for side, name in zip(("left", "right"), pair, strict=True):
        score = graybox.evaluate(name, episodes=1, seed=2).mean
        expect(page.locator(f"#{side}-score")).to_have_text(
            f"{score:,.0f}".replace("-", "\N{MINUS SIGN}")
        )


@pytest.mark.usefixtures("without_plots")
def test_serve_shows_inline_in_a_notebook_and_the_kernel_stays_free(page):
    outputs = []
    with run_kernel() as kernel:
        cell = "import graybox\nviewer = graybox.serve(graybox.load('cartpole-tree'))\nviewer"
        kernel.execute_interactive(cell, output_hook=outputs.append, timeout=120)
        [shown] = [out["content"]["data"] for out in outputs if out["msg_type"] == "execute_result"]
        page.set_content(shown["text/html"])
        expect(page.frame_locator("iframe").locator("#step-count")).to_have_text(
            re.compile(r"\d\d")
        )
        page.goto("about:blank")
        assert kernel.execute_interactive("viewer.stop()", timeout=30)["content"]["status"] == "ok"


def test_serve_runs_beside_a_script_until_it_is_stopped():
    viewer = graybox.serve("pong-tree", block=False, browser=False)
    with urlopen(viewer.url) as response:
        assert response.url.endswith("/viewer?model=gallery/pong-tree")
    viewer.stop()
    with pytest.raises(OSError, match="refused"):
        urlopen(viewer.url)
