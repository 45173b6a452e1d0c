import re

import pytest
from pages import check, node, number_in, open_paused, step_to
from planted_maps import ball_tree
from playwright.sync_api import expect

import graybox


@pytest.mark.usefixtures("without_plots")
def test_a_gallery_tree_opens_with_captions_and_splits_the_chosen_sum(page, site, client):
    loaded = client.call("load", {"ref": "gallery/breakout-ant", "step": 60})
    caption, route = loaded["model"]["reading"]["captions"][0], loaded["frame"]["route"]
    open_paused(page, site, "gallery/breakout-ant")
    expect(page.locator("#sentence")).to_contain_text("mostly")
    expect(node(page, 0).locator(".agreement")).to_have_text(caption["figures"])
    expect(page.locator("#subtitle")).not_to_contain_text("guessed")

    node(page, 0).click()
    expect(page.locator("#chosen-caption")).to_contain_text(caption["title"])
    expect(page.locator("#chosen-caption")).to_contain_text("held-out steps")
    *shares, total = map(number_in, page.locator("#split td:last-child").all())
    assert sum(shares) == pytest.approx(total, abs=0.03)
    assert total == pytest.approx(route["margins"][0], abs=0.006)
    check(page)

    node(page, route["path"][-1]).dispatch_event("click")
    expect(page.locator("#chosen-caption")).to_be_hidden()
    move = loaded["model"]["actions"][loaded["frame"]["choice"]]["name"]
    expect(page.locator("#split caption")).to_contain_text(f"What speaks for {move} ")


@pytest.mark.usefixtures("without_plots", "without_extra_games")
def test_a_users_tree_plays_at_once_and_gets_its_caption_later(page, site, served_storage):
    ref = graybox.save(ball_tree(), storage=served_storage)
    open_paused(page, site, ref, 30)
    expect(page.locator("#reading-note")).to_contain_text("Captions are on their way")
    step_to(page, 31)
    node(page, 0).click()
    page.get_by_label("Name", exact=True).fill("<b>Low?</b>")
    page.keyboard.press("Tab")
    expect(page.locator("#split")).to_be_hidden()

    expect(page.locator("#chosen-caption")).to_contain_text("Is the ball", timeout=300_000)
    expect(page.locator("#sentence")).to_have_text(re.compile("“<b>Low.</b>” says .* mostly"))
    expect(page.locator("#split tr", has_text="opponent")).to_contain_text("0.00")
    expect(page.locator("#reading-note")).to_be_hidden()
    assert (
        len(
            list(
                served_storage.glob(
                    f".captions/{graybox.load(ref, storage=served_storage).id}.json"
                )
            )
        )
        == 1
    )
    page.reload()
    expect(node(page, 0)).to_contain_text("Is the ball", timeout=5_000)
