"""A race compares only what can be compared, and a presentation obeys its speaker."""

import re
from dataclasses import replace

import pytest
from pages import node, open_paused, tab
from playwright.sync_api import expect

import graybox

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_plots")]
SEED_RULE = re.compile(r"^A seed is a whole number")


def type_seed(page, text):
    page.get_by_label("Seed", exact=True).fill(text)
    page.keyboard.press("Enter")


def test_the_race_takes_the_viewers_seed_and_both_explain_a_bad_one(page, site):
    open_paused(page, site, "gallery/cartpole-tree", 5)
    type_seed(page, "")
    expect(page.get_by_role("alert")).to_have_text(SEED_RULE)
    type_seed(page, "7")
    expect(page.get_by_role("alert")).to_be_hidden()
    tab(page, "Oracle")
    race = page.get_by_role("link", name="Race", exact=True)
    expect(race).to_have_attribute("href", re.compile("cartpole-tree&seed=7"))
    page.get_by_role("link", name="Race them").click()
    expect(page.locator("#right-link")).to_have_attribute("href", re.compile("oracle&seed=7"))
    expect(page.locator("#standing")).to_contain_text("They are level")

    for seed in ("", "-1", "1.5", "9999999999"):
        type_seed(page, seed)
        expect(page.get_by_role("alert")).to_have_text(SEED_RULE)
        type_seed(page, "2")
        expect(page.get_by_role("alert")).to_be_hidden()


def test_a_race_names_no_winner_across_games_or_rules(page, site, served_storage):
    tree = graybox.load("lunarlander-tree")
    windy = replace(tree, env=replace(tree.env, kwargs={"enable_wind": True}))
    ref = graybox.save(windy, "windy-lander", storage=served_storage)
    page.goto(f"{site}/race?left=gallery/lunarlander-tree&right=gallery/cartpole-tree")
    expect(page.locator("#standing")).to_contain_text("are different games, so neither wins")
    page.get_by_label("Right model").select_option(ref)
    expect(page.locator("#standing")).to_contain_text("under different rules, so neither wins")


def test_space_holds_a_slide_and_a_resting_pointer_shows_no_tooltip(page, site, client):
    name = "gallery/acrobot-tree"
    for step in (0, 2):
        client.call("load", {"ref": name, "step": step})
        marks = client.call("bookmark", {"title": f"Step {step}"})["marks"]
    page.clock.install()
    open_paused(page, site, name, 5)
    for bookmark in marks["bookmarks"]:
        client.call("unmark", bookmark)
    node(page, 0).hover()
    expect(page.get_by_role("tooltip")).to_be_visible()
    page.keyboard.press("p")
    page.get_by_role("button", name="The bookmarks").press("Enter")
    expect(page.locator("#step-count")).to_have_text("0")
    page.keyboard.press("Space")
    expect(page.locator("#slide-hold")).to_have_text("Go on")
    node(page, 0).hover()
    for _ in range(3):
        page.clock.fast_forward(10_000)
    expect(page.get_by_role("tooltip")).to_be_hidden()
    expect(page.locator("#slide-title")).to_have_text("Step 0")
    expect(page.locator("#step-count")).to_have_text("0")

    page.keyboard.press("Space")
    expect(page.locator("#slide-hold")).to_have_text("Hold")
    page.clock.run_for(6_500)
    expect(page.locator("#step-count")).to_have_text("2")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#slide-hold")).to_have_text("Go on")
