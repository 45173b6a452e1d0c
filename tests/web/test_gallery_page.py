import re
from base64 import b64decode

import numpy as np
import pytest
import requests
from helpers import Client, serving
from layout_faults import WIDTHS, layout_faults, resize
from pages import check, screen_of
from playwright.sync_api import expect

import graybox
from graybox.replay.pictures import decode_png
from graybox.store.entries import Score
from graybox.store.storage import Storage

LONG_NAME = "a_very_long_name_" * 3


@pytest.fixture(scope="module")
def home_storage(tmp_path_factory):
    storage = tmp_path_factory.mktemp("home")
    graybox.save(graybox.load("cartpole-tree"), LONG_NAME, storage=storage)
    (storage / "default/torn.safetensors").write_bytes(b"torn")
    return storage


@pytest.fixture(scope="module")
def home(home_storage):
    with serving(home_storage) as address:
        yield address


@pytest.fixture
def page(page):
    """Drawing the cards' pictures takes seconds, and their size on the page is fixed."""
    page.route("**/pictures/**", lambda route: route.fulfill())
    return page


def open_home(page, home):
    page.goto(home, wait_until="domcontentloaded")
    expect(page.locator("#play")).to_be_enabled()


def shown_step(page):
    return int(page.locator("#screen").get_attribute("data-step"))


def stays_still(page):
    """Thirty frames of the screen are several steps of a game that plays."""
    step = shown_step(page)
    page.evaluate(
        "async () => { for (let n = 30; n--; ) await new Promise(requestAnimationFrame) }"
    )
    return shown_step(page) == step


def test_it_opens_on_real_play_with_the_path_of_that_step_and_takes_no_session(page, home):
    sockets = []
    page.on("websocket", sockets.append)
    open_home(page, home)
    expect(page.locator("h1")).to_have_text("This decision tree plays Breakout")
    expect(page.locator(".rule")).to_contain_text("Right if the ball will land more than 8 px")
    shown = {}
    for move in ("Left", "Wait", "Right"):
        # The page pauses itself, as the game would go on during a call from here.
        page.wait_for_function(
            """(move) => document.querySelector(".moves.lit p").textContent.includes(move)
                && !document.getElementById("play").click()""",
            arg=move,
        )
        lit = page.locator(".lit").evaluate_all("all => all.map((e) => +e.dataset.node)")
        shown[shown_step(page)] = move, lit, screen_of(page)
        expect(page.locator(".sketch .outcome.reached")).to_have_text(move)
        page.get_by_role("button", name="Play").click()
    assert sockets == []
    with Client(home) as viewer:
        for step, (move, lit, screen) in shown.items():
            frame = viewer.call("load", {"ref": "gallery/breakout-objects", "step": step})["frame"]
            assert frame["sentence"].startswith(f"{move}, because")
            assert frame["route"]["path"] == lit
            assert np.array_equal(decode_png(b64decode(frame["png"])), screen)


def test_the_keyboard_pauses_it_and_reduced_motion_starts_it_paused(page, home):
    open_home(page, home)
    page.get_by_role("button", name="Pause").press("Space")
    assert stays_still(page)
    page.emulate_media(reduced_motion="reduce")
    open_home(page, home)
    assert stays_still(page)
    expect(page.locator(".sketch .outcome.reached")).to_be_visible()
    step = shown_step(page)
    page.get_by_role("button", name="Play").press("Enter")
    expect(page.locator("#screen")).not_to_have_attribute("data-step", str(step))


def test_a_recording_that_does_not_load_says_so(page, home, excused):
    excused.append("Failed to load resource")
    page.route("**/opening.json", lambda route: route.abort())
    page.goto(home, wait_until="domcontentloaded")
    expect(page.get_by_role("status")).to_contain_text("did not load. Reload the page")


def test_a_visitor_who_has_the_recording_is_not_sent_it_again(home):
    first = requests.get(f"{home}/opening.json")
    assert first.json()["steps"]
    again = requests.get(first.url, headers={"If-None-Match": first.headers["ETag"]})
    assert (again.status_code, again.content) == (304, b"")


def test_each_environment_has_one_plain_card_and_its_other_trees_are_a_click_further(page, home):
    open_home(page, home)
    expect(page.locator("h2")).to_have_text(["Arcade games", "Control", "Digits", "Your trees"])
    expect(page.locator(".card", has_text="Ms Pac-Man")).to_have_count(1)
    figures = page.locator(".card", has_text="Breakout").locator("dd")
    expect(figures).to_have_text(["390.7", "119.8", "9 numbers"])
    jargon = r"\b(ANT|SDT|CART|mode|refined|Fidelity|ALE|v\d)\b"
    assert not re.search(jargon, " ".join(page.locator(".opening, .cards").all_inner_texts()))
    expect(page.locator(".card", has_text="Battery").locator(".badge.failed")).to_be_visible()
    expect(page.locator(".problem")).to_contain_text("torn.safetensors is damaged")
    expect(page.locator(".rule-sets a")).to_have_text(["Cart-pole", "Mountain car"])
    page.get_by_role("link", name="4 more trees for Ms Pac-Man").click()
    expect(page.locator(".card")).to_have_count(5)
    expect(page.locator(".card", has_text="games of")).to_contain_text("MsPacman-v0, mode soft")
    expect(page.locator(".card").first).to_contain_text(re.compile("ANT.*mode hard", re.DOTALL))
    expect(page.locator(".glossary")).to_contain_text("ANT")


def test_a_new_score_changes_the_card_at_the_next_request(home, home_storage):
    store, tree = Storage(home_storage), graybox.load("pendulum-tree")
    for name, mean in (("early", -700.5), ("late", -300.5)):
        graybox.save(tree, name, storage=home_storage)
        store.resolve(name).record_result(Score(mean, 0, 9000, 0, "hard"))
        shown = re.findall(r"default/(early|late)</p>", requests.get(home).text)
        assert shown == [name]
    store.remove(store.resolve("late"))
    assert "\N{MINUS SIGN}700.5" in requests.get(home).text
    assert requests.get(f"{home}/trees/default/late").status_code == 404


@pytest.mark.parametrize("path", ["/", "/trees/gallery/cartpole-tree"])
def test_it_fits_every_width_and_has_no_barrier(path, page, home):
    page.emulate_media(reduced_motion="reduce")
    page.goto(home + path)
    expect(page.locator("#play:disabled")).to_have_count(0)
    for width in WIDTHS:
        resize(page, width)
        assert layout_faults(page) == [], width
        for part in page.locator(".stage, .shown-tree").all():
            expect(part).to_be_in_viewport(ratio=0.99)
    check(page)
    assert page.evaluate("async () => (await axe.run()).violations.map((v) => v.id)") == []
