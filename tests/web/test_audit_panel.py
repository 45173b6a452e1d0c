import re

import pytest
from battery_trees import battery_tree
from helpers import gray
from pages import check, node, open_paused
from playwright.sync_api import expect

import graybox


def test_every_card_of_a_game_bears_the_badge_of_its_audit(page, site):
    page.route("**/pictures/**", lambda route: route.fulfill())
    for tree in gray("list", "gallery", "--json").json:
        if tree["kind"] == "tree" and tree["env"]:
            card = page.locator(f'.card[href$="gallery%2F{tree["name"]}"]')
            if not card.count():
                page.goto(f"{site}/trees/{tree['ref']}", wait_until="domcontentloaded")
            expect(card.locator(".badge")).to_have_text(tree["audit"]["badge"])


@pytest.mark.usefixtures("without_plots", "without_extra_games")
def test_the_badge_opens_the_audit_and_a_row_of_it_chooses_the_node(page, site):
    audit = gray("show", "mountaincar-tree", "--json").json["audit"]
    open_paused(page, site, "gallery/mountaincar-tree", 5)
    page.get_by_role("button", name=audit["badge"]).click()
    expect(page.locator("#audit-summary li")).to_have_text(audit["summary"])
    shown = page.locator("#audit-charts li").first.inner_text().replace("\N{MINUS SIGN}", "-")
    assert float(shown.split()[-1]) == pytest.approx(audit["score"]["tree"]["mean"], abs=0.5)
    expect(page.locator("#audit-nodes tbody tr")).to_have_count(len(audit["nodes"]))
    page.get_by_role("dialog").get_by_role("button", name="Question 2").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(node(page, 1)).to_have_attribute("aria-pressed", "true")


@pytest.mark.usefixtures("without_plots", "without_extra_games")
def test_a_tree_without_an_audit_says_how_to_get_one(page, site, served_storage):
    graybox.save(graybox.load("cartpole-tree"), "untested", storage=served_storage)
    open_paused(page, site, "default/untested", 5)
    page.get_by_role("button", name="Not audited").click()
    expect(page.get_by_role("dialog")).to_contain_text("gray audit default/untested")


@pytest.mark.usefixtures("without_plots", "without_extra_games")
def test_the_audit_leads_to_the_first_cost_of_the_worst_game(page, site, served_storage):
    graybox.save(battery_tree(), "careless", storage=served_storage)
    flags = "--episodes", 6, "--seed", 3, "--json", "--storage", served_storage
    audit = gray("audit", "careless", *flags).json
    worst = audit["worst_games"][0]
    open_paused(page, site, "default/careless", 1)
    expect(page.locator("#show-audit")).to_have_class("badge failed")
    page.get_by_role("button", name="Cost in 6 of 6 games").click()
    row = audit["info"]["cost"]["rows"][0]
    expect(page.locator("#audit-info tbody tr").first.locator("td")).to_have_text([*row.values()])
    expect(page.locator("#audit-outdated")).to_be_hidden()
    expect(page.locator("#audit-leaves")).to_contain_text(audit["costly_leaves"][0]["name"])
    check(page, "#audit")
    page.locator("#audit-games").get_by_role("link").first.click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page).to_have_url(re.compile(f"seed={worst['seed']}&step={worst['step']}"))
    expect(page.locator("#step-count")).to_have_text(str(worst["step"]))


@pytest.mark.usefixtures("without_plots", "without_extra_games")
def test_an_audit_of_an_earlier_release_says_what_it_did_not_read(page, site):
    open_paused(page, site, "gallery/cartpole-tree", 5)
    page.get_by_role("button", name="Beats blind play").click()
    expect(page.locator("#audit-outdated")).to_be_visible()
    expect(page.locator("#audit-games")).to_be_hidden()
