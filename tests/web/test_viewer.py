import re
import shutil

import numpy as np
import pytest
from helpers import ROOT, gray, serving
from pages import blue_or_amber, node, open_paused, red_path, screen_of, step_to
from playwright.sync_api import expect
from safetensors.numpy import load_file

PONG_TREE = load_file(ROOT / "models/pong-tree.safetensors")
PONG_MOVES = ["Wait", "Fire", "Up", "Down", "Up + fire", "Down + fire"]


def pong_features(before, now):
    """The view gray-motion, from two screens, without the product's code."""

    def brightness(screen):
        cells = np.rint(screen[34:194].reshape(40, 4, 40, 4, 3).mean(axis=(1, 3)))
        return np.rint(cells @ [0.299, 0.587, 0.114])

    motion = (brightness(now) - brightness(before)) // 2 + 128
    return np.concatenate([brightness(now), motion], axis=None) - PONG_TREE["centre"]


def pong_path(features):
    path = [0]
    while (at := path[-1]) < len(PONG_TREE["children"]):
        right = PONG_TREE["weights"][at] @ features + PONG_TREE["bias"][at] > 0
        path.append(PONG_TREE["children"][at][int(right)])
    return path


def test_one_click_on_the_gallery_and_ms_pacman_plays(page, site):
    page.goto(site)
    page.get_by_role("link", name="Ms Pac-Man").first.click()
    expect(page.locator("#title")).to_have_text("Ms Pac-Man, played by a tree")
    expect(page.locator("#score")).to_have_text(re.compile("[1-9]"))
    assert red_path(page)[0] == 0


@pytest.mark.usefixtures("without_extra_games")
def test_the_red_path_and_the_move_are_what_numpy_finds_in_the_picture(page, site):
    open_paused(page, site)
    before, paths = screen_of(page), set()
    for step in range(61, 101):
        step_to(page, step)
        now = screen_of(page)
        path = pong_path(pong_features(before, now))
        assert red_path(page) == path
        assert page.locator(".lit-edge.on-path").count() == len(path) - 1
        move = PONG_MOVES[PONG_TREE["values"][path[-1] - len(PONG_TREE["children"])].argmax()]
        assert page.locator("#action").inner_text().split(" ", 1)[1] == move
        before = now
        paths.add(tuple(path))
    assert len(paths) >= 3


@pytest.mark.usefixtures("without_extra_games")
def test_a_click_lays_the_nodes_weights_exactly_on_the_game(page, site):
    open_paused(page, site)
    plain = screen_of(page)
    node(page, 1).click()
    page.get_by_label("Maps").select_option(label="brightness")
    page.get_by_label("Opacity").fill("100")
    hues = blue_or_amber(screen_of(page))
    weights = PONG_TREE["weights"][1].reshape(2, 40, 40)[0]
    expected = np.zeros((210, 160))
    expected[34:194] = np.kron(np.sign(weights), np.ones((4, 4)))
    assert (hues != 0).sum() > 1000
    assert np.array_equal(hues[hues != 0], expected[hues != 0])
    unchanging = np.kron(PONG_TREE["spread"][:1600].reshape(40, 40) == 0, np.ones((4, 4), bool))
    assert unchanging.any()
    assert not hues[34:194][unchanging].any()

    full = screen_of(page)
    page.get_by_label("Opacity").fill("40")
    assert 0 < abs(screen_of(page) - plain).sum() < abs(full - plain).sum()
    page.get_by_label("Opacity").fill("0")
    assert np.array_equal(screen_of(page), plain)


@pytest.mark.usefixtures("without_extra_games")
def test_evidence_is_weight_times_input_on_this_frame(page, site):
    open_paused(page, site)
    before = screen_of(page)
    step_to(page, 61)
    evidence = PONG_TREE["weights"][0] * pong_features(before, screen_of(page))
    cells = evidence.reshape(2, 40, 40).sum(axis=0)
    node(page, 0).click()
    page.get_by_label("Evidence").check()
    hues = blue_or_amber(screen_of(page))[34:194:4, ::4]
    strong = abs(cells) > 0.2 * abs(cells).max()
    assert np.array_equal(hues[strong], np.sign(cells[strong]))
    assert not hues[abs(cells) < 0.005 * abs(cells).max()].any()


@pytest.mark.usefixtures("without_extra_games")
def test_a_leaf_opens_a_plot_of_its_logits(page, site):
    open_paused(page, site)
    node(page, len(PONG_TREE["children"]) + 2).click()
    expect(page.locator("#leaf-plot .bars .point")).to_have_count(6)
    plotted = page.evaluate("document.getElementById('leaf-plot').data[0].y")
    assert plotted == pytest.approx(PONG_TREE["values"][2])


@pytest.mark.usefixtures("without_extra_games")
def test_follow_keeps_to_the_paths_closest_call(page, site, client):
    client.call("load", {"ref": "gallery/pong-tree", "step": 60})
    open_paused(page, site)
    page.get_by_label("Follow").check()
    for step in range(61, 66):
        step_to(page, step)
        chosen = int(page.locator(".node[aria-pressed=true]").get_attribute("data-node"))
        margins = client.call("step")["route"]["margins"]
        assert chosen == min(red_path(page)[:-1], key=lambda asked: abs(margins[asked]))


def test_two_tabs_do_not_disturb_each_other(tabs, site):
    first, second = tabs.new_page(), tabs.new_page()
    open_paused(first, site, step=61)
    undisturbed = screen_of(first)
    open_paused(first, site, step=60)
    second.goto(f"{site}/viewer?model=gallery/mspacman-tree&seed=5")
    expect(second.locator("#step-count")).to_have_text(re.compile(r"\d\d"))
    step_to(first, 61)
    assert np.array_equal(screen_of(first), undisturbed)
    first.close()
    expect(second.locator("#score")).to_have_text(re.compile("[1-9]"))


def test_keys_step_play_and_reset_and_the_address_reopens_the_instant(page, site):
    open_paused(page, site, more="&seed=3")
    node(page, 2).click()
    for key, step in [("ArrowRight", "61"), ("ArrowRight", "62"), ("ArrowLeft", "61")]:
        page.keyboard.press(key)
        expect(page.locator("#step-count")).to_have_text(step)
    expect(page).to_have_url(f"{site}/viewer?model=gallery/pong-tree&seed=3&step=61&node=2")
    shown = screen_of(page)
    page.reload()
    expect(node(page, 2)).to_have_attribute("aria-pressed", "true")
    assert np.array_equal(screen_of(page), shown)
    page.keyboard.press("Space")
    expect(page.locator("#step-count")).not_to_have_text("61")
    page.keyboard.press("r")
    expect(page.locator("#step-count")).to_have_text("0")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Play or pause")


@pytest.mark.usefixtures("without_extra_games")
def test_folding_hides_a_branch_and_keeps_the_path(page, site):
    open_paused(page, site)
    page.get_by_role("button", name="Fold question 1", exact=True).click()
    expect(page.locator("#tree .node")).to_have_count(1)
    expect(page.locator("#strip .shown .node")).to_have_count(4)
    expect(page.locator(".ring.on-path")).to_have_count(1)
    page.get_by_role("button", name="Unfold").click()
    expect(page.locator(".node")).to_have_count(2 * len(PONG_TREE["children"]) + 1)


def test_an_oracle_shows_its_live_scores(page, site):
    page.goto(f"{site}/viewer")
    page.get_by_label("Oracle or tree").select_option("oracle")
    page.get_by_label("Model", exact=True).select_option("gallery/pong-oracle")
    page.get_by_role("button", name="Load session").click()
    expect(page.locator("#scores li")).to_have_count(6)
    step_to(page, 1)
    shown = page.locator("#scores").inner_text()
    assert sum(map(int, re.findall(r"\d+", shown))) == pytest.approx(100, abs=3)
    expect(page.locator("#scores .taken")).to_contain_text(page.locator("#action").inner_text())
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#scores")).not_to_have_text(shown, use_inner_text=True)


@pytest.mark.usefixtures("without_extra_games")
def test_a_new_tree_appears_without_a_restart(page, site, served_storage, made_once):
    open_paused(page, site)
    gray("profile-create", "fresh", "--storage", served_storage)
    shutil.copy(made_once / "default/bouts.dataset", served_storage / "fresh")
    gray("distill", "fresh", "bouts", "sdt", "--rounds", 0, "--storage", served_storage)
    page.get_by_label("Profile").hover()
    page.get_by_label("Profile").select_option("fresh")
    page.get_by_role("button", name="Load session").click()
    expect(page.locator("#title")).to_have_text("Boxing, played by a tree")
    step_to(page, 1)
    page.goto(site)
    expect(page.get_by_role("link", name="fresh/Boxing-v5_sdt_4")).to_be_visible()


def test_a_wrong_link_is_explained_as_text_and_the_page_still_works(page, site):
    page.goto(f"{site}/viewer?model=<b>bold</b>")
    expect(page.get_by_role("alert")).to_contain_text("'<b>bold</b>' names no stored model")
    page.get_by_role("button", name="Load session").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    step_to(page, 1)


@pytest.mark.usefixtures("without_extra_games")
def test_a_lost_connection_says_so_and_resumes(page, storage, excused):
    excused.append("net::ERR_")  # Stopping the server cuts off whatever is loading.
    with serving(storage) as site:
        open_paused(page, site, step=61)
        expected = screen_of(page)
        open_paused(page, site, step=60)
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    with serving(storage, port=site.rsplit(":")[-1]):
        expect(page.get_by_role("alert")).to_be_hidden()
        step_to(page, 61)
        assert np.array_equal(screen_of(page), expected)


@pytest.mark.parametrize(
    "path",
    ["/", *(f"/viewer?model=gallery/{game}-tree&step=1" for game in ("mspacman", "lunarlander"))],
)
def test_pages_fit_a_phone(path, page, site):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(site + path)
    expect(page.locator(".card, .node").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
