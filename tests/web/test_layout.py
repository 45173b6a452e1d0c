"""No page overlaps, is cut off or has tiny text, at any width from a phone's to a projector's.

Set GRAYBOX_SCREENSHOTS to a folder to get a picture of everything that is checked.
"""

import os
import shutil
from pathlib import Path

import pytest
from layout_faults import WIDTHS, layout_faults, resize
from playwright.sync_api import expect

TREES = {
    "pong-tree": 60,  # Pixels, with constant leaves.
    "breakout-ant": 60,  # Pixels, with linear leaves and captions.
    "breakout-objects": 60,
    "lunarlander-tree": 60,  # Named features, with discrete actions.
    "pendulum-tree": 60,  # Named features, with continuous actions.
    "taxi-tree": 3,  # Categories, a mask, and too many leaves for any panel.
    "mnist-sdt": 3,
}
# The tour sets the game playing, and would otherwise be checked on a different step in each run.
START_TOUR_PAUSED = """() => {
    document.getElementById("start-tour").click();
    document.getElementById("play").click();
}"""
IS_UNCOVERED = """(part) => {
    const { left, top, width, height } = part.getBoundingClientRect();
    const [x, y] = [left + width / 2, top + Math.min(height / 2, 90)];
    return part.contains(document.elementFromPoint(x, y));
}"""


def faults_in(page, title):
    faults = [f"{title}: {fault}" for fault in layout_faults(page)]
    if folder := os.environ.get("GRAYBOX_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{title}.png")
    return faults


def faults_at_each_width(page, title):
    faults = []
    for width in WIDTHS:
        resize(page, width)
        faults += faults_in(page, f"{title}-{width}")
    return faults


def faults_on_tour(page, title):
    """At each stop the card, the game and what the card speaks of are all in sight."""
    faults, card = [], page.locator("#tour")
    page.evaluate(START_TOUR_PAUSED)
    while card.is_visible():
        stop = f"{title}-tour-{page.locator('#tour-count').inner_text().split()[0]}"
        faults += faults_in(page, stop)
        for part in ("#tour-title", "#tour-next", "#screen", ".toured"):
            if not page.eval_on_selector(part, IS_UNCOVERED):
                faults.append(f"{stop}: {part} is out of sight")
        page.locator("#tour-next").dispatch_event("click")
    return faults


@pytest.mark.parametrize("name", TREES)
def test_each_kind_of_tree_and_its_tour_can_be_read_at_every_width(name, page, site):
    page.goto(f"{site}/viewer?model=gallery/{name}&step={TREES[name]}")
    expect(page.locator("#sentence")).not_to_be_empty()
    if page.locator("#states").is_visible():
        expect(page.locator("#tree-plot .xtitle")).to_be_visible()
    faults = []
    for width in WIDTHS:
        resize(page, width)
        page.evaluate("scrollTo(0, 0)")
        faults += faults_in(page, f"{name}-{width}")
        faults += faults_on_tour(page, f"{name}-{width}")
        page.locator("#why-tab").dispatch_event("click")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("left", ["breakout-objects", "cartpole-tree"])
def test_the_race_can_be_read_at_every_width(left, page, site):
    page.goto(f"{site}/race?left=gallery/{left}")
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#standing")).to_contain_text("Step 0")
    faults = faults_at_each_width(page, f"race-{left}")
    assert not faults, "\n".join(faults)


@pytest.mark.usefixtures("without_plots")
def test_each_form_of_the_lab_can_be_read_at_every_width(page, site):
    page.goto(f"{site}/lab")
    expect(page.get_by_label("Profile")).not_to_have_value("")
    page.eval_on_selector_all("details", "all => all.forEach((each) => (each.open = true))")
    faults = []
    for button in page.get_by_role("tab").all():
        button.click()
        faults += faults_at_each_width(page, f"lab-{button.get_attribute('aria-controls')}")
    assert not faults, "\n".join(faults)


def test_the_reports_can_be_read_at_every_width(page, site, studied_once, served_storage):
    profile = shutil.copytree(studied_once / "storage/small", served_storage / "measured")
    try:
        page.goto(f"{site}/reports")
        faults = faults_at_each_width(page, "reports")
        page.goto(f"{site}/reports/measured")
        expect(page.locator(".plot:not(.js-plotly-plot)")).to_have_count(0)
        faults += faults_at_each_width(page, "report")
        assert not faults, "\n".join(faults)
    finally:
        page.goto("about:blank")
        shutil.rmtree(profile)


PANEL = '<div class="panel" style="width: 90px; height: 40px; {}">{}</div>'
PLANTED = {
    "tiny": [
        '<p style="font-size: 9px">Small</p>',
        '<svg width="100" viewBox="0 0 200 50"><text y="20" font-size="16">Scaled</text></svg>',
        '<div data-pans><svg><text y="40" transform="scale(0.5)">Zoomed out</text></svg></div>',
    ],
    "clipped": [
        '<p style="width: 30px; overflow: hidden">Unbreakable</p>',
        '<p style="width: 30px; overflow: hidden; text-overflow: ellipsis">Unbreakable</p>',
        '<select style="width: 30px"><option>Squeezed</option></select>',
        '<div role="dialog" style="position: fixed; bottom: -9px; padding: 20px">Low</div>',
    ],
    "spills": [PANEL.format("", "Incomprehensibilities")],
    "overlap": [
        PANEL.format("", "") + PANEL.format("margin-top: -9px", ""),
        '<p style="margin: 0">Under</p><p style="margin-top: -16px">Over</p>',
        '<div class="stage" style="height: 50px"></div><p style="margin-top: -30px">Caption</p>',
    ],
    "broken": ['<p style="width: 30px; overflow-wrap: anywhere">0.00012345</p>'],
    "wide": ['<p style="width: 200vw">Wide</p>'],
}
FAIR = [
    PANEL.format("overflow: auto", "Incomprehensibilities"),
    '<div data-pans><svg width="30"><text y="20">Panned past its edge</text></svg></div>',
    '<p title="All" style="width: 30px; overflow: hidden; text-overflow: ellipsis">Unbreakable</p>',
    '<p>Under</p><p style="position: fixed; top: 0">A floating note</p>',
]


def test_the_finder_names_each_planted_fault_and_passes_what_is_fair(page):
    for kind, bodies in [*PLANTED.items(), (None, FAIR)]:
        for body in bodies:
            page.set_content(f"<!doctype html>{body}")
            kinds = {fault.partition(":")[0] for fault in layout_faults(page)}
            assert kinds == ({kind} if kind else set()), body
