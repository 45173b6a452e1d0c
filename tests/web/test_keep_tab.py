"""What is kept or sent opens as it was shown, and is kept once."""

import shlex
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import gray
from pages import open_paused, red_path, screen_of, tab
from playwright.sync_api import expect

import graybox

pytestmark = pytest.mark.usefixtures("without_plots")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def click_twice_slowly(page, control, then):
    """The first click's work is done before the second click of the pair comes."""
    control.hover()
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        then()


def test_a_double_click_keeps_downloads_removes_and_saves_once(page, site, served_storage):
    tree = graybox.load("cartpole-tree")
    ref = graybox.save(replace(tree, bias=tree.bias + 0.003), "pressed", storage=served_storage)
    downloads = []
    page.on("download", lambda file: downloads.append(file.suggested_filename))
    open_paused(page, site, ref, 5)
    tab(page, "Keep")
    clips, bookmarks = page.locator("#clips li"), page.locator("#bookmarks li")

    click_twice_slowly(page, button(page, "This frame"), lambda: expect(clips).to_have_count(1))
    button(page, "This episode").dblclick()
    expect(clips).to_have_count(2)
    for number in (1, 2):
        page.get_by_label("Title").fill(f"Mark {number}")
        button(page, "Add bookmark").dblclick()
        expect(bookmarks).to_have_count(number)
    click_twice_slowly(
        page, button(page, "Remove Mark 1"), lambda: expect(bookmarks).to_have_count(1)
    )
    for name in ("SVG", "Download"):
        with page.expect_download():
            button(page, name).dblclick()

    draft = '#draft=[{"do":"add rule","rule":"never Push left when spin > 1"}]'
    page.goto("about:blank")
    open_paused(page, site, ref, 5, draft)
    page.locator("#save-draft").click()
    page.locator("#saving").get_by_role("button", name="Save").dblclick()
    expect(page.get_by_text("Saved as default/pressed-edited.")).to_be_visible()

    assert len(downloads) == 2
    home = served_storage / "default"
    assert len([*home.glob("pressed-edited*.safetensors")]) == 1
    assert len([*home.glob("clips/*-seed-0-step-5*.clip")]) == 2
    assert (home / "pressed.safetensors.marks.json").read_text().count('"title"') == 1


def test_a_bookmark_a_clip_and_a_sent_page_open_on_evidence(page, site, tmp_path):
    open_evidence = f"{site}/viewer?model=gallery/mnist-sdt&step=3&node=1&overlay=evidence"
    evidence, weights = (
        page.locator(f"[name=overlay][value={v}]") for v in ("evidence", "weights")
    )
    page.goto(open_evidence)
    expect(page.locator("#chosen-text")).to_contain_text("What tipped it")
    shown = screen_of(page)

    def shows_evidence():
        expect(page.locator("#chosen-text")).to_contain_text("What tipped it")
        expect(evidence).to_be_checked()
        assert np.array_equal(screen_of(page), shown)

    tab(page, "Keep")
    for name, rows in (("Add bookmark", "#bookmarks"), ("This frame", "#clips")):
        page.get_by_label("Title").fill("Tipped")
        button(page, name).click()
        expect(page.locator(rows)).to_contain_text("Tipped")
    with page.expect_download() as download:
        button(page, "Page to send").click()
    download.value.save_as(tmp_path / "sent.html")

    weights.dispatch_event("click")
    expect(page.locator("#chosen-text")).not_to_contain_text("What tipped it")
    page.locator("#bookmarks").get_by_role("button", name="Tipped", exact=True).click()
    shows_evidence()
    for address in (f"{site}/viewer?clip=default/Tipped", (tmp_path / "sent.html").as_uri()):
        page.goto(address)
        shows_evidence()


def test_the_video_command_plays_the_branch_or_says_that_it_cannot(page, site):
    edits = '#edits=[{"step":0,"mode":"soft"},{"step":4,"action":1},{"step":9,"action":null}]'
    open_paused(page, site, "gallery/lunarlander-tree", 30, f"&seed=3{edits}")
    tab(page, "Keep")
    expect(page.locator("#record-command")).to_contain_text("--edits")
    _, verb, *words = shlex.split(page.locator("#record-command").text_content())
    # A video is made of the figures of its steps, whose text can be read.
    filmed = ElementTree.fromstring(gray("export", *words, "--step", 30, "--format", "svg").out)
    with page.expect_download() as download:
        button(page, "SVG").click()
    shown = ElementTree.parse(download.value.path()).getroot()
    assert (verb, [*filmed.itertext()]) == ("record", [*shown.itertext()])
    assert "mode soft" in "".join(filmed.itertext())

    page.goto("about:blank")
    draft = '#draft=[{"do":"ask","node":0,"question":{"terms":[[2,1]],"threshold":0}}]'
    open_paused(page, site, "gallery/cartpole-tree", 3, draft)
    tab(page, "Keep")
    expect(page.get_by_text("A draft cannot be filmed until it is saved.")).to_be_visible()
    expect(page.locator("#record-command")).to_be_hidden()


def test_a_touched_pad_gets_no_answer_and_a_tall_one_reads_as_one(page, site):
    page.goto(f"{site}/viewer?model=gallery/mnist-ant&step=0")
    expect(page.locator("#answer")).to_have_text("0")
    pad = page.locator("#pad")
    pad.click()
    expect(page.locator("#answer")).to_have_text("\N{EN DASH}")
    assert red_path(page) == []
    box = pad.bounding_box()
    middle = box["x"] + box["width"] / 2
    page.mouse.move(middle, box["y"] + 0.08 * box["height"])
    page.mouse.down()
    page.mouse.move(middle, box["y"] + 0.92 * box["height"])
    page.mouse.up()
    expect(page.locator("#answer")).to_have_text("1")
    page.keyboard.press("b")
    expect(page.get_by_text("and not your drawing")).to_be_visible()


def test_the_audits_chart_shows_the_loss_that_its_words_name(page, site):
    open_paused(page, site, "gallery/lunarlander-tree", 0)
    page.locator("#show-audit").click()
    expect(page.locator("#audit-summary")).to_contain_text("y speed (368.1)")
    expect(page.locator("#audit-charts li", has_text="y speed")).to_contain_text("368.1")
