"""Taking over, branching and bookmarking in a browser never lose or invent a change."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from pages import open_paused, outlined, tab
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_plots")]
LANDER = "gallery/lunarlander-tree"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, step):
    outlined(page)
    page.get_by_label("Moment of the game").fill(str(step))
    expect(page.locator("#step-count")).to_have_text(str(step))


def branch_scores(page):
    return page.locator("#branches tbody tr:not(:first-child) td:last-child")


def test_three_moves_stay_three_in_a_copy_a_link_and_a_bookmark(page, site, client):
    open_paused(page, site, LANDER, 60, "&seed=3")
    tab(page, "What if")
    press(page, "Take over")
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    expect(page.locator("#step-count")).to_have_text("63")
    expect(page.locator("#sentence")).to_contain_text("Your move. Without you:")
    expect(page).to_have_url(re.compile("step=63"))
    link = page.url
    page.keyboard.press("b")
    expect(page.locator("#marks .user")).to_have_count(1)
    marks = client.call("load", {"ref": LANDER})["model"]["marks"]
    [bookmark] = [own for own in marks["bookmarks"] if (own["seed"], own["step"]) == (3, 63)]
    client.call("unmark", bookmark)
    assert bookmark["edits"] == json.loads(parse_qs(urlsplit(link).fragment)["edits"][0])

    press(page, "Hand back")
    press(page, "Branch here")
    expect(branch_scores(page)).to_contain_text(["244.9", "244.9"])
    page.goto("about:blank")
    page.goto(link)
    expect(branch_scores(page)).to_contain_text(["244.9"])


def test_a_later_change_outlasts_a_look_at_the_wheel_and_a_copy_keeps_it(page, site):
    open_paused(page, site, LANDER, 80, '&seed=3#edits=[{"step":80,"forced":[[0,true]]}]')
    tab(page, "What if")
    expect(branch_scores(page)).to_contain_text(["("])
    score = branch_scores(page).inner_text()
    go_to(page, 40)
    press(page, "Take over")
    press(page, "Hand back")
    go_to(page, 80)
    expect(page.locator("#sentence")).to_contain_text("is forced to say")
    press(page, "Branch here")
    expect(branch_scores(page)).to_have_text([score, score])
    expect(page.get_by_role("button", name="Branch 2")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#sentence")).to_contain_text("is forced to say")


def test_a_bookmark_stays_on_each_timeline_that_reaches_it(page, site, client):
    client.call("load", {"ref": LANDER, "seed": 11, "step": 30})
    marks = client.call("bookmark", {"title": "Early"})["marks"]
    open_paused(page, site, LANDER, 50, "&seed=11")
    client.call("unmark", next(own for own in marks["bookmarks"] if own["title"] == "Early"))
    tab(page, "What if")
    page.get_by_label("Inference").select_option("soft")
    expect(branch_scores(page)).to_contain_text(["("])
    expect(page.locator("#marks .user")).to_have_attribute("title", "Early, at step 30")
    go_to(page, 10)
    page.get_by_label("Inference").select_option("soft")
    expect(page.locator("#marks .user")).to_have_count(0)


@pytest.mark.parametrize("is_rewound", [False, True], ids=["awaited", "on record"])
def test_try_it_makes_its_move_in_place_of_the_users(is_rewound, page, site):
    open_paused(page, site, LANDER, 60, "&seed=3")
    page.keyboard.press("t")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#step-count")).to_have_text("61")
    if is_rewound:
        press(page, "Step back")
        expect(page.locator("#sentence")).to_contain_text("You play")
    rival = page.locator("#rival option").last.inner_text()
    page.get_by_label("Why not").select_option(label=rival)
    press(page, "Try it")
    expect(page.locator("#action")).to_have_text(rival)
    expect(page.locator("#take-over")).to_have_text("Take over")
    expect(page.locator("#sentence")).not_to_contain_text("You")


def test_a_session_that_is_loaded_during_play_opens_at_its_start(page, site):
    page.goto(f"{site}/viewer?model={LANDER}")
    expect(page.locator("#step-count")).to_have_text(re.compile("[1-9]"))
    page.get_by_label("Model", exact=True).select_option("gallery/cartpole-tree")
    press(page, "Load session")
    expect(page.locator("#title")).to_contain_text("Cart-pole")
    outlined(page)
    expect(page.locator("#step-count")).to_have_text("0")
