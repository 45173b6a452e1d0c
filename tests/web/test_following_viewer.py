import numpy as np
import pytest
from helpers import ROOT
from pages import blue_or_amber, node, open_paused, screen_of
from safetensors.numpy import load_file

CANNON, TOP, BOTTOM = (50, 132, 50), 23, 195


@pytest.mark.usefixtures("without_extra_games")
@pytest.mark.parametrize("step", [40, 130])
def test_the_map_slides_with_the_player(page, site, step):
    weights = load_file(ROOT / "models/spaceinvaders-ant.safetensors")["weights"]
    red = weights[1].reshape(4, 43, 40)[0]
    open_paused(page, site, "gallery/spaceinvaders-ant", step)
    columns = np.nonzero((screen_of(page)[186:BOTTOM] == CANNON).all(axis=2))[1]
    slide = int(columns.mean()) // 4 - 20
    assert slide != 0
    page.get_by_label("Maps").select_option(label="red light")
    node(page, 1).click()
    page.get_by_label("Opacity").fill("100")
    # The edges also gather what lies beyond them.
    hues = blue_or_amber(screen_of(page))[TOP:BOTTOM:4, 4:-4:4]
    expected = np.sign(np.roll(red, slide, axis=1))[:, 1:-1]
    assert (hues != 0).sum() > 50
    assert np.array_equal(hues[hues != 0], expected[hues != 0])
