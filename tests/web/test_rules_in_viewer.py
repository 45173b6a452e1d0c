"""Checking rules in the browser."""

from urllib.parse import quote

import gymnasium as gym
import pytest
from pages import check, check_rule, node, open_paused, red_path
from playwright.sync_api import expect

import graybox

pytestmark = pytest.mark.usefixtures("without_plots")
CAR = "gallery/mountaincar-tree"


def test_a_link_opens_the_moment_that_breaks_its_rule_and_edits_check_it_again(page, site):
    rule = "never Push right when position > 0.4"
    page.goto(f"{site}/viewer?model={CAR}&rule={quote(rule)}")
    expect(page.locator("#breach")).to_contain_text("Met in play")
    tree, env = graybox.load(CAR), gym.make("MountainCar-v0")
    state, _ = env.reset(seed=int(page.locator("#seed").input_value()))
    for _ in range(int(page.locator("#step-count").text_content())):
        state = env.step(tree.predict(state)[0])[0]
    assert state[0] > 0.4
    expect(page.locator("#action")).to_contain_text("Push right")

    page.get_by_role("button", name="Make the tree keep it").click()
    expect(page.locator("#rule-list .badge")).to_have_text("Holds")
    expect(page.locator("#breach")).to_be_hidden()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("tab", name="Rules")).to_contain_text("1 broken")


def test_a_state_that_no_game_meets_is_marked_and_a_slip_is_placed(page, site):
    open_paused(page, site, CAR, 20)
    check_rule(page, "never Push left when positon < 0")
    expect(page.locator("#rule-fault")).to_contain_text("column 22")
    expect(page.locator("#rule-fault")).to_contain_text("Did you mean 'position'?")
    expect(check_rule(page, "never Push left when position > 9")).to_contain_text("says nothing")

    check_rule(page, "never Push left when position > 0.55")
    expect(page.locator("#breach")).to_contain_text("Not from this tree's play")
    expect(page.locator("#screen")).to_be_hidden()
    expect(node(page, red_path(page)[-1])).to_contain_text("Push left")
    assert float(page.locator("#breach-state dd").first.text_content()) > 0.55
    expect(page.locator("#notice")).to_be_hidden()
    check(page)
    page.get_by_role("button", name="Back to the game").click()
    expect(page.locator("#step-count")).to_have_text("20")
    expect(page.locator("#screen")).to_be_visible()
