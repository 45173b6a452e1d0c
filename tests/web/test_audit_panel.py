import pytest
from helpers import gray
from pages import node, open_paused
from playwright.sync_api import expect

import graybox


def test_every_card_of_a_game_bears_the_badge_of_its_audit(page, site):
    page.goto(site)
    for tree in gray("list", "gallery", "--json").json:
        if tree["kind"] == "tree" and tree["env"]:
            card = page.locator(f'.card[href$="gallery%2F{tree["name"]}"]')
            expect(card.locator(".badge")).to_have_text(tree["audit"]["badge"])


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


def test_a_tree_without_an_audit_says_how_to_get_one(page, site, served_storage):
    graybox.save(graybox.load("cartpole-tree"), "untested", storage=served_storage)
    open_paused(page, site, "default/untested", 5)
    page.get_by_role("button", name="Not audited").click()
    expect(page.get_by_role("dialog")).to_contain_text("gray audit default/untested")
