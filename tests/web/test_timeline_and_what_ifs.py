"""Time, reasons and what-ifs in a browser, on a pixel tree and on a feature tree."""

import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import random_rule_tree, random_tree, wait_until
from pages import node, number_in, open_paused, outlined, red_path, screen_of, tab, whole_path
from playwright.sync_api import expect

import graybox
from graybox.trees.tree_shape import TreeShape

pytestmark = pytest.mark.usefixtures("without_plots")
BOTH = pytest.mark.parametrize("name", ["mspacman-tree", "lunarlander-tree"])


def at_step(page, step):
    expect(page.locator("#step-count")).to_have_text(f"{step:,}")


@BOTH
def test_the_timeline_scrubs_steps_back_and_jumps_to_bookmarks(name, page, site):
    open_paused(page, site, f"gallery/{name}", 100)
    shown = screen_of(page)
    outlined(page)
    scrub = page.get_by_label("Moment of the game")
    box, last = scrub.bounding_box(), int(scrub.get_attribute("max"))
    page.mouse.click(box["x"] + 0.75 * box["width"], box["y"] + 0.68 * box["height"])
    expect(page.locator("#step-count")).not_to_have_text("100")
    assert number_in(page.locator("#step-count")) == pytest.approx(0.75 * last, abs=0.02 * last)
    scrub.fill("101")
    at_step(page, 101)
    page.get_by_role("button", name="Step back").click()
    at_step(page, 100)
    assert np.array_equal(screen_of(page), shown)

    pin = page.locator("#marks .differs").last
    step = int(pin.get_attribute("title").split()[-1])
    pin.click()
    at_step(page, step)
    expect(page.locator("#differs")).to_be_visible()
    tab(page, "Oracle")
    expect(page.locator("#agreement")).to_have_text("They differ")
    assert page.locator("#tree-choice").inner_text() in page.locator("#action").inner_text()
    if name == "mspacman-tree":
        assert screen_of(page, "saliency").std(axis=2).max() > 30
        assert screen_of(page, "tree-evidence").std(axis=2).max() > 30
    else:
        expect(page.locator("#oracle-bars li")).to_have_count(8)
    page.keyboard.press("[")
    expect(page.locator("#step-count")).not_to_have_text(str(step))
    expect(page.get_by_label("Jump to a bookmark")).not_to_have_value("")


def test_a_lost_life_says_so_and_replays_what_led_to_it(page, site):
    open_paused(page, site, "gallery/mspacman-tree", 0)
    outlined(page)
    page.locator("#marks .life").first.click()
    expect(page.locator("#moment")).to_contain_text("Lost life 1")
    lost = int(number_in(page.locator("#step-count")))
    page.get_by_role("button", name="Replay slowly").click()
    expect(page.locator("#moment")).to_be_hidden()
    assert lost - 12 <= number_in(page.locator("#step-count")) < lost
    expect(page.locator("#moment")).to_be_visible()
    at_step(page, lost)


@BOTH
def test_why_not_turns_the_tree_and_the_branch_is_compared(name, page, site):
    open_paused(page, site, f"gallery/{name}", 100)
    before, rival = page.locator("#action").inner_text(), page.get_by_label("Why not")
    wanted = next(o for o in rival.locator("option").all_inner_texts()[2:] if o != before)
    rival.select_option(label=wanted)
    expect(page.locator("#why-not")).to_contain_text("would have to say")
    expect(page.locator(".would-turn").first).to_be_visible()
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#action")).to_have_text(wanted)
    expect(page.locator("#sentence")).to_contain_text("is forced to say")

    tab(page, "What if")
    scores = page.locator("#branches tbody td:last-child")
    expect(scores.last).to_contain_text("(")
    original, branch, gain = map(
        float,
        re.findall(
            r"-?[\d.]+",
            " ".join(scores.all_inner_texts()).replace(",", "").replace("\N{MINUS SIGN}", "-"),
        ),
    )
    assert original != branch == pytest.approx(original + gain, abs=0.2)
    page.get_by_role("button", name="Original").click()
    expect(page.locator("#action")).to_have_text(before)
    page.get_by_role("button", name="Branch here").click()
    page.get_by_label("Inference").select_option("soft")
    expect(page.locator("#sentence")).to_contain_text("all leaves together")
    expect(page.locator("#branches tbody tr").last).to_contain_text("mode, from 100")
    expect(scores).to_have_count(3)

    page.get_by_role("button", name="Undo: Mode soft").click()
    expect(page.locator("#sentence")).not_to_contain_text("all leaves together")
    went = red_path(page)[1]
    page.get_by_label("Force", exact=True).select_option(index=0)
    goes_right = went == graybox.load(name).shape.children[0, 1]
    page.get_by_role("radio", name="no" if goes_right else "yes", exact=True).check()
    expect(page.locator(f'.ring.on-path[data-node="{went}"]')).to_have_count(0)


@pytest.mark.parametrize(
    ("name", "key", "move"),
    [
        ("mspacman-tree", "ArrowLeft", "Left"),
        ("lunarlander-tree", "ArrowUp", "Main engine"),
        ("pendulum-tree", "ArrowRight", "torque = 2.00"),
    ],
)
def test_one_takes_over_hands_back_and_a_link_opens_that_instant(name, key, move, tabs, site):
    tabs.grant_permissions(["clipboard-read", "clipboard-write"])
    page = tabs.new_page()
    open_paused(page, site, f"gallery/{name}", 70)
    page.get_by_label("Speed", exact=True).select_option("5")
    page.keyboard.press("t")
    for _ in range(3):
        page.keyboard.press(key)
    at_step(page, 73)
    expect(page).to_have_url(re.compile(r"step=73#edits=%5B%7B%22step%22%3A70.*%3A73.*null"))
    page.get_by_role("button", name="Play", exact=True).click()
    page.keyboard.down(key)
    expect(page.locator("#sentence")).to_contain_text(f"You play {move}.")
    wait_until(lambda: number_in(page.locator("#step-count")) > 74)
    page.keyboard.up(key)
    page.keyboard.press("t")
    expect(page.locator("#sentence")).not_to_contain_text("You play")
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("status")).to_contain_text("Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    step = int(re.search(r"step=(\d+)", link)[1])
    at_step(page, step)
    shown, sentence = screen_of(page), page.locator("#sentence").inner_text()

    page.goto(link)
    expect(page.locator("#sentence")).to_have_text(sentence)
    assert np.array_equal(screen_of(page), shown)
    expect(page.get_by_role("alert")).to_be_hidden()
    page.goto(link.partition("#")[0].replace("?", "?x=1&"))
    expect(page.get_by_role("alert")).to_contain_text("not the frame that the link was made at")


def test_erasing_the_ink_changes_the_path_by_pointer_and_by_keys(page, site):
    page.goto(f"{site}/viewer?model=gallery/mnist-sdt&step=1")
    expect(page.locator("#answer")).to_have_text("1")
    path, plain = red_path(page), screen_of(page)
    tab(page, "What if")
    page.get_by_role("button", name="Erase with a brush").click()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    undo = page.get_by_role("button", name="Undo: Part of the picture")
    expect(undo).to_be_visible()
    assert 0 < (screen_of(page) != plain).any(axis=2).sum() < 20
    box = page.locator("#screen").bounding_box()
    page.mouse.move(box["x"] + 0.42 * box["width"], box["y"] + 2)
    page.mouse.down()
    for x, y in ((0.42, 0.95), (0.51, 0.95), (0.51, 0.05), (0.6, 0.05), (0.6, 0.95)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
    page.mouse.up()
    expect(page.locator(f'.ring.on-path[data-node="{path[-1]}"]')).to_have_count(0)
    undo.click()
    expect(page.locator("#answer")).to_have_text("1")
    assert red_path(page) == path


def test_dragging_a_feature_changes_the_path(page, site):
    open_paused(page, site, "gallery/cartpole-tree", 10)
    tab(page, "What if")
    slider = page.get_by_role("slider", name="angle")
    box = slider.bounding_box()
    for x, move in ((2, "Push left"), (box["width"] - 2, "Push right"), (2, "Push left")):
        slider.click(position={"x": x, "y": box["height"] / 2})
        expect(page.locator("#action")).to_contain_text(move)
    expect(page.get_by_role("button", name="Undo: angle is held")).to_be_visible()


@BOTH
def test_a_node_shows_its_arithmetic_and_frames_that_reach_it(name, page, site, client):
    margins = client.call("load", {"ref": f"gallery/{name}", "step": 90})["frame"]["route"][
        "margins"
    ]
    tree = graybox.load(name)
    open_paused(page, site, f"gallery/{name}", 90)
    node(page, 2).click()
    cells = page.get_by_role("tooltip").locator("td:last-child")
    expect(cells.first).to_be_visible()
    *terms, total = (float(text.replace("\N{MINUS SIGN}", "-")) for text in cells.all_inner_texts())
    expected = margins[2] / tree.sharpness[2] - tree.bias[2] if tree.features else margins[2]
    assert sum(terms) == pytest.approx(total, abs=0.03) == expected
    expect(page.locator("#model-labelled" if tree.features else "#chosen-caption")).to_be_visible()
    expect(page.locator("#reached")).to_contain_text("of 1,500 moves")
    frame = page.locator("#typical button").last
    step = int(frame.get_attribute("title").split()[-1])
    frame.click()
    at_step(page, step)
    assert 2 in red_path(page)


def huge_rule_tree():
    tree, rng = random_rule_tree(0, "CartPole-v1"), np.random.default_rng(0)
    weights, values = np.eye(4)[rng.integers(4, size=255)], rng.normal(size=(256, 2))
    numbers = {"bias": rng.normal(0, 0.02, 255).round(3), "sharpness": np.full(255, 50.0)}
    return replace(tree, shape=TreeShape.full(8), weights=weights, values=values, **numbers)


@pytest.mark.parametrize("make", [lambda: random_tree(0, 8), huge_rule_tree], ids=["maps", "rules"])
def test_a_tree_of_511_nodes_shows_its_whole_path_readably(make, page, site, served_storage):
    open_paused(page, site, graybox.save(make(), storage=served_storage), 5)
    expect(page.locator("#tree .ring.on-path, #strip .shown")).to_have_count(9)
    path = whole_path(page)
    assert [(child - 1) // 2 for child in path[1:]] == path[:-1]
    assert path[-1] >= 255
    for number in path:
        expect(node(page, number)).to_be_in_viewport(ratio=1)
        assert node(page, number).evaluate("node => node.getScreenCTM().a") > 0.76


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("&step=soon", "A seed is"),
        ("&step=3#edits=[{", "cannot be read"),
        ('&step=3#edits=[{"step":1,"forced":[[9,true]]}]', "names question 9"),
        ("&step=0&node=99", "names a node"),
        ("&step=0&not=7", "2 choices"),
    ],
)
def test_a_malformed_link_is_explained_and_its_model_plays(part, message, page, site):
    page.goto(f"{site}/viewer?model=gallery/cartpole-tree{part}")
    expect(page.get_by_role("alert")).to_contain_text(message)
    at_step(page, 0)
    page.keyboard.press("ArrowRight")
    at_step(page, 1)
