"""The viewer on digits, and on trees with linear leaves."""

from math import log2

import numpy as np
import pytest
from helpers import ROOT, gray, mnist_folder, observation_in, serving
from pages import node, open_paused, red_path, screen_of, whole_path
from playwright.sync_api import expect
from safetensors.numpy import load_file

from graybox.store.idx_images import read_idx


def by_hand(name, observation):
    """The hard path and its leaf's logits."""
    tree = load_file(ROOT / f"models/{name}.safetensors")
    centred, inner, path = observation.ravel() - tree["centre"], len(tree["children"]), [0]
    while (at := path[-1]) < inner:
        path.append(tree["children"][at][int(tree["weights"][at] @ centred + tree["bias"][at] > 0)])
    return path, tree["values"][at - inner] + tree["slopes"][at - inner] @ centred


def draw(page, *points):
    box = page.locator("#pad").bounding_box()
    places = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points]
    page.mouse.move(*places[0])
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(*place, steps=3)
    page.mouse.up()


@pytest.mark.parametrize("name", ["mnist-sdt", "mnist-ant"])
def test_without_mnist_a_gallery_tree_reads_what_one_draws(name, page, site):
    page.goto(f"{site}/viewer?model=gallery/{name}&step=0")
    expect(page.get_by_text("These digits are drawn by Graybox")).to_be_visible()
    expect(page.locator("#answer")).to_have_text("0")
    path = whole_path(page)
    # Small and in a corner, unlike any of MNIST's.
    draw(page, (0.2, 0.1), (0.2, 0.6))
    expect(page.locator("#label")).to_have_text("Your drawing")
    expect(page.locator("#answer")).to_have_text("1")
    assert whole_path(page) != path
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#label")).to_have_text("0")


def test_one_steps_through_test_digits_and_filters_for_mistakes(page, storage):
    gray("import", mnist_folder())
    test = read_idx(mnist_folder()).test
    answers = [by_hand("mnist-ant", image) for image in test.images[:600].astype(float)]
    mistakes = [i for i, (_, logits) in enumerate(answers) if logits.argmax() != test.labels[i]]

    def arrives_at(number):
        expect(page.locator("#image-number")).to_have_value(str(number))
        path, logits = answers[number]
        assert whole_path(page) == path
        assert np.array_equal(screen_of(page)[..., 0], test.images[number])
        expect(page.locator("#answer")).to_have_text(str(logits.argmax()))
        expect(page.locator("#label")).to_have_text(str(test.labels[number]))

    with serving(storage) as site:
        page.goto(f"{site}/viewer?model=gallery/mnist-ant&step=1")
        arrives_at(1)
        page.get_by_role("button", name="Step", exact=True).click()
        arrives_at(2)
        page.get_by_label("Only its mistakes").check()
        for key, number in (("Shift", 0), ("ArrowRight", 1), ("ArrowLeft", 0)):
            page.keyboard.press(key)
            arrives_at(mistakes[number])
        expect(page.locator("#verdict")).to_contain_text("wrong")
        page.wait_for_load_state("networkidle")


def test_an_ants_leaf_has_a_map_for_each_action_and_live_logits(page, site, client):
    loaded = client.call("load", {"ref": "gallery/mspacman-ant", "step": 120})
    path, logits = by_hand("mspacman-ant", observation_in(loaded["frame"]))
    open_paused(page, site, "gallery/mspacman-ant", 120)
    assert red_path(page) == path
    expect(page.locator("#complexity")).to_contain_text(f"Φ {log2(5) + len(path):.2f} now")
    cells = node(page, path[-1]).locator(".cell")
    expect(cells).to_have_count(9)
    expect(page.locator(".cell.winner")).to_have_attribute("data-action", str(logits.argmax()))

    screens = [screen_of(page)]
    for action, name in ((1, "Up"), (2, "Right")):
        cells.nth(action).click()
        expect(page.locator("#chosen-text")).to_contain_text(f"speaks for {name} where")
        screens.append(screen_of(page))
    assert len({screen.tobytes() for screen in screens}) == 3
    expect(page.locator("#leaf-plot .point")).to_have_count(9)
    plotted = page.evaluate("document.getElementById('leaf-plot').data[0].y")
    assert plotted == pytest.approx(logits, abs=1e-3)


def test_a_malformed_drawing_is_refused_and_the_session_goes_on(client):
    client.call("load", {"ref": "gallery/mnist-sdt", "step": 3})
    assert "side² bytes" in client.call("draw", {"side": 4, "ink": b"ink"})["error"]
    assert "error" in client.call("draw", {"side": 0, "ink": b""})
    assert client.call("draw", {"side": 2, "ink": bytes(4)})["label"] is None
    assert client.call("step")["label"] == 4
    client.call("load", {"ref": "gallery/cartpole-tree"})
    assert "plays a game" in client.call("draw", {"side": 1, "ink": b"x"})["error"]
