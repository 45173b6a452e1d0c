"""Editing a tree in the browser."""

import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import serving
from pages import check, draft_has, node, number_in, open_paused, scored, tab
from playwright.sync_api import expect

import graybox

pytestmark = pytest.mark.usefixtures("without_plots")
CAR = "gallery/mountaincar-tree"


def type_number(page, label, value):
    page.get_by_label(label, exact=True).fill(str(value))
    page.keyboard.press("Enter")


def edit(page, site, model, step, number):
    open_paused(page, site, model, step, f"&node={number}")
    tab(page, "Edit")


def test_a_drag_is_one_change_that_plays_at_once_and_is_scored_and_undone(page, site):
    edit(page, site, CAR, 90, 1)
    handle = node(page, 1).locator(".handle")
    handle.hover()
    place = handle.bounding_box()
    page.mouse.down()
    for pull in (20, 35, 50):
        before = page.get_by_label("Threshold", exact=True).input_value()
        page.mouse.move(place["x"] + pull, place["y"], steps=3)
        expect(page.get_by_label("Threshold", exact=True)).not_to_have_value(before)
    page.mouse.up()
    cell = scored(page)
    draft_has(page, 1)

    threshold = float(page.get_by_label("Threshold", exact=True).input_value())
    assert threshold > 0.0065
    expect(node(page, 1)).to_contain_text(f"> {threshold}")
    tree = graybox.load(CAR)
    tree = replace(tree, bias=np.where(np.arange(3) == 1, -threshold, tree.bias))
    mean = graybox.evaluate(tree, episodes=100, seed=1_000_000).mean
    shown = re.search(r"→ .([\d.]+)", cell.text_content())[1]
    assert float(shown) == pytest.approx(-mean, abs=0.051)
    length = -graybox.evaluate(tree, episodes=1).mean
    expect(page.locator("#scrub")).to_have_attribute("max", f"{length:.0f}")
    expect(page.locator("#subtitle")).to_contain_text(f"Unsaved draft of {CAR}")
    expect(page.locator("#show-audit")).to_be_hidden()
    check(page)

    page.keyboard.press("Control+z")
    expect(node(page, 1)).to_contain_text("> 0.0065")
    expect(page.locator("#show-audit")).to_be_visible()
    page.keyboard.press("Control+Shift+z")
    expect(node(page, 1)).to_contain_text(f"> {threshold}")


def test_terms_moves_cuts_and_splits(page, site):
    edit(page, site, CAR, 40, 0)
    page.get_by_role("button", name="Drop velocity").click()
    page.get_by_label("Says yes when").select_option("<")
    type_number(page, "Threshold", -0.25)
    expect(node(page, 0)).to_contain_text("position < -0.25")
    tab(page, "Why")
    position = number_in(page.locator("#features tbody tr:visible td").first)
    assert number_in(node(page, 0).locator(".needle text")) == pytest.approx(position, abs=0.01)
    tab(page, "Edit")
    page.get_by_label("Add a term").select_option("velocity")
    type_number(page, "Weight of velocity", 3)
    expect(node(page, 0)).to_contain_text("position + 3 · velocity < -0.25")
    page.get_by_label("Slide the threshold").press("ArrowRight")
    expect(node(page, 0)).to_contain_text("< -0.24")
    expect(page.locator("#step-count")).to_have_text("40")

    page.get_by_role("button", name="Cut the no branch").click()
    expect(page.locator("#subtitle")).to_contain_text("1 leaf")
    page.get_by_label("Move", exact=True).select_option("Push left")
    expect(node(page, 0)).to_contain_text("Push left")
    page.get_by_role("button", name="Split this leaf").click()
    expect(page.locator("#proposal")).to_contain_text("best fits the oracle's moves")
    expect(page.locator("#subtitle")).to_contain_text("2 leaves")
    page.get_by_role("button", name="Discard").click()
    expect(page.locator("#subtitle")).to_have_text(re.compile(f"^{CAR} · 4 leaves"))


def test_categories_fallbacks_and_formulas(page, site):
    edit(page, site, "gallery/taxi-tree", 1, 0)
    page.get_by_role("checkbox", name="green").check()
    expect(node(page, 0)).to_have_accessible_name(re.compile("one of green, yellow, blue"))
    page.get_by_label("The node to edit").select_option("2")
    type_number(page, "Threshold", 2)
    expect(node(page, 2)).to_contain_text("taxi column ≥ 2")
    page.get_by_label("The node to edit").select_option("31")
    page.get_by_label("Move", exact=True).select_option("Deliver")
    page.get_by_label("Move, fallback 1").select_option("Collect")
    expect(page.locator("#edited-node :checked")).to_contain_text("Leaf 1: Deliver, else Collect")
    page.set_viewport_size({"width": 360, "height": 740})
    check(page)

    edit(page, site, "gallery/pendulum-tree", 1, 2)
    type_number(page, "Constant of torque", 1.5)
    page.get_by_role("button", name="Drop spin in torque").click()
    expect(node(page, 2)).to_have_accessible_name(re.compile(r"angle - 0.558 · sin angle \+ 1.5"))


@pytest.mark.usefixtures("without_extra_games")
def test_a_draft_outlives_a_restart_a_reload_and_another_model(page, storage, excused):
    excused.append("Failed to load resource")
    with serving(storage) as site:
        edit(page, site, CAR, 30, 1)
        type_number(page, "Threshold", 0.02)
        draft_has(page, 1)
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    with serving(storage, site.rpartition(":")[2]):
        expect(page.locator("#notice")).to_be_hidden()
        type_number(page, "Threshold", 0.03)
        draft_has(page, 2)
        expect(page).to_have_url(re.compile("0.03"))
        warnings = []
        page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
        page.reload()
        draft_has(page, 2)
        assert warnings == ["beforeunload"]

        for ref in ("gallery/cartpole-tree", CAR):
            page.get_by_label("Model", exact=True).select_option(ref)
            page.get_by_role("button", name="Load session").click()
            expect(page.locator("#subtitle")).to_have_text(re.compile(f"^{ref}"))
        page.get_by_role("button", name="Bring it back").click()
        expect(node(page, 1)).to_contain_text("> 0.03")

        tab(page, "Keep")
        with page.expect_download() as sent:
            page.get_by_role("button", name="Page to send").click()
        sent.value.save_as(storage / sent.value.suggested_filename)
        page.get_by_role("button", name="Save…").click()
        page.get_by_label("Save as", exact=True).fill("a/b")
        page.keyboard.press("Enter")
        expect(page.locator("#saving-problem")).to_contain_text("not a path")
        page.get_by_label("Save as", exact=True).fill("patient")
        page.keyboard.press("Enter")
        expect(page.locator("#subtitle")).to_have_text(re.compile(f"^default/patient.*from {CAR}"))
        open_paused(page, site, CAR, 3)
        expect(page.locator("#kept-draft")).to_be_hidden()

        page.goto((storage / sent.value.suggested_filename).as_uri())
    expect(page.locator("#subtitle")).to_contain_text("Unsaved draft of mountaincar-tree")
    expect(node(page, 1)).to_contain_text("> 0.03")
    expect(page.get_by_role("tab", name="Edit")).to_be_hidden()
    page.get_by_role("button", name="Plots").click()
    expect(page.locator("#time-lanes figcaption").first).to_contain_text("position")
