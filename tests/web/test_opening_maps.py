import numpy as np
import pytest
from helpers import ROOT
from pages import node, open_paused, screen_of
from playwright.sync_api import expect

from graybox.store.card_reading import read_card

CARDS = {path.stem: read_card(path) for path in sorted(ROOT.glob("models/*.safetensors"))}
ON_PIXELS = [name for name, card in CARDS.items() if card.view.planes]
LEAST_SHARE = 0.02

THUMBNAIL_SHARES = """(images) => Promise.all(images.map(async (image) => {
    const picture = Object.assign(new Image(), { src: image.getAttribute("href") });
    await picture.decode();
    const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    pen.drawImage(picture, 0, 0);
    const { data } = pen.getImageData(0, 0, picture.width, picture.height);
    let coloured = 0;
    for (let i = 0; i < data.length; i += 4)
        coloured += Math.abs(data[i] - data[i + 2]) * data[i + 3] > 40 * 255;
    return (4 * coloured) / data.length;
}))"""


def coloured_share(page):
    """The game is gray under an overlay, so whatever has a clear hue belongs to the map."""
    screen = screen_of(page)
    return (abs(screen[..., 0] - screen[..., 2]) > 20).mean()


@pytest.mark.usefixtures("without_plots", "without_extra_games")
@pytest.mark.parametrize("name", ON_PIXELS)
def test_no_map_of_a_gallery_tree_opens_empty(page, site, name):
    page.goto(f"{site}/viewer?model=gallery/{name}&step=20")
    expect(node(page, 0).locator("image")).to_be_visible()
    assert min(page.locator("#nodes image").evaluate_all(THUMBNAIL_SHARES)) > LEAST_SHARE
    for mapped in page.locator("#nodes .node:has(image)").all():
        mapped.dispatch_event("click")
        expect(mapped).to_have_attribute("aria-pressed", "true")
        assert coloured_share(page) > LEAST_SHARE


@pytest.mark.usefixtures("without_extra_games")
def test_each_node_names_its_plane_until_the_user_chooses_one(page, site):
    open_paused(page, site, "gallery/breakout-ant")
    labels, sentence = page.locator("#nodes .plane"), page.locator("#chosen-text")
    expect(node(page, 0).locator(".plane")).to_have_text("brightness")
    expect(node(page, 4).locator(".plane")).to_have_text("brightening")
    node(page, 4).click()
    expect(sentence).to_contain_text("A spot growing brighter speaks for no where the map is blue")
    opening = screen_of(page)

    page.get_by_label("Maps").select_option(label="darkening")
    expect(labels).to_have_text(["darkening"] * 11)
    expect(sentence).to_contain_text("A spot growing darker speaks for no")
    assert not np.array_equal(screen_of(page), opening)
    page.get_by_label("Maps").select_option(label="what counts most")
    expect(sentence).to_contain_text("A spot growing brighter")
    assert np.array_equal(screen_of(page), opening)


@pytest.mark.usefixtures("without_extra_games")
def test_the_card_the_viewer_and_the_race_give_the_numbers(page, site):
    page.goto(f"{site}/trees/gallery/breakout-ant")
    expect(page.locator('a.card[href$="breakout-ant"] dl')).to_contain_text("139,809 numbers")
    open_paused(page, site, "gallery/breakout-ant")
    expect(page.locator("#complexity")).to_contain_text("139,809 numbers")
    expect(page.locator("#model option:checked")).to_contain_text("6 leaves, 139,809 numbers")
    page.goto(f"{site}/race?left=gallery/cartpole-tree&right=gallery/cartpole-oracle")
    expect(page.locator("#left-model option:checked")).to_contain_text("2 leaves, 7 numbers")
