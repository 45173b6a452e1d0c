"""The viewer on named features."""

import corridor
import gymnasium as gym
import numpy as np
import pytest
from helpers import ROOT, gray, serving
from pages import node, number_in, open_paused, red_path, screen_of, step_to
from playwright.sync_api import expect
from safetensors.numpy import load_file

import graybox

LANDER = load_file(ROOT / "models/lunarlander-tree.safetensors")
INNER = len(LANDER["children"])


def path_of(state):
    path = [0]
    while (at := path[-1]) < INNER:
        path.append(
            LANDER["children"][at][int(LANDER["weights"][at] @ state > -LANDER["bias"][at])]
        )
    return path


def states_of_game(seed, steps):
    env = gym.make("LunarLander-v3")
    states = [env.reset(seed=seed)[0]]
    while len(states) <= steps:
        states.append(env.step(LANDER["values"][path_of(states[-1])[-1] - INNER].argmax())[0])
    return states


@pytest.mark.usefixtures("without_plots")
def test_the_path_and_the_live_values_are_those_of_gymnasiums_own_game(page, site):
    states = states_of_game(0, 45)
    open_paused(page, site, "gallery/lunarlander-tree", 30)
    before = screen_of(page)
    for step in range(31, 46):
        step_to(page, step)
        assert red_path(page) == path_of(states[step])
        shown = number_in(node(page, 0).locator(".needle text"))
        assert shown == pytest.approx(LANDER["weights"][0] @ states[step], abs=0.006)
    assert (screen_of(page) != before).any()
    expect(node(page, 0)).to_contain_text(f"> {-LANDER['bias'][0]:g}")


def test_the_regions_are_the_slice_through_the_current_state(page, site):
    state = states_of_game(0, 40)[-1].astype(float)
    open_paused(page, site, "gallery/lunarlander-tree", 40)
    expect(page.locator("#tree-plot .xtitle")).to_be_visible()
    for side in ("tree", "oracle"):
        assert page.locator(f"#{side}-plot").evaluate("plot => plot.data[0].x.length") == 2000
        assert screen_of(page, f"{side}-dots").any(axis=2).mean() > 0.05
    page.locator("#tree-states .now").hover(force=True)
    expect(page.locator("#tree-plot .hovertext")).to_be_visible()
    page.get_by_label("Across").select_option("y speed")
    page.get_by_role("combobox", name="Up").select_option("spin")
    expect(page.locator("#tree-plot .ytitle")).to_have_text("spin")
    screen_of(page)
    across, up, pixels = page.evaluate(
        """() => {
            const { xaxis, yaxis } = document.getElementById("tree-plot").layout;
            const canvas = document.getElementById("tree-regions").getContext("2d");
            return [xaxis.range, yaxis.range, [...canvas.getImageData(0, 0, 240, 120).data]];
        }"""
    )
    ring = page.locator("#tree-states .now").evaluate("ring => parseFloat(ring.style.left)")
    assert ring == pytest.approx(100 * (state[3] - across[0]) / np.ptp(across), abs=0.01)

    pixels, pairs = np.reshape(pixels, (120, 240, 4)), set()
    for row, column in np.argwhere(pixels[..., 3] < 100)[::37]:
        state[3] = across[0] + np.ptp(across) * (column + 0.5) / 240
        state[5] = up[1] - np.ptp(up) * (row + 0.5) / 120
        pairs.add((LANDER["values"][path_of(state)[-1] - INNER].argmax(), *pixels[row, column]))
    assert len(pairs) == len({pair[0] for pair in pairs}) == len({pair[1:] for pair in pairs}) > 1


@pytest.mark.usefixtures("without_plots", "without_extra_games")
def test_a_chosen_question_shows_terms_that_add_up(page, site):
    open_paused(page, site, "gallery/lunarlander-tree", 40, "&node=0")
    cells = page.locator("#features tbody tr:visible td:last-child")
    expect(cells).to_have_count(int(np.count_nonzero(LANDER["weights"][0])))
    total = number_in(node(page, 0).locator(".needle text"))
    assert sum(map(number_in, cells.all())) == pytest.approx(total, abs=0.03)


@pytest.mark.usefixtures("without_plots")
def test_every_gallery_model_of_a_game_plays(page, site, client):
    drawn = set()
    for model in gray("list", "gallery", "--json").json:
        if "image_size" in model:
            continue
        assert "frame" in client.call("load", {"ref": model["ref"], "step": 12}), model["ref"]
        # The browser is slow, and other tests draw the Atari games of version 5.
        if model["kind"] == "tree" and not model["env"].startswith("ALE/"):
            # A hand of Blackjack is over within a few steps.
            step = 2 if model["env"] == "Blackjack-v1" else 12
            open_paused(page, site, model["ref"], step)
            step_to(page, step + 1)
            assert screen_of(page).std() > 0, model["ref"]
            drawn.add(model["env"])
    assert len(drawn) == 11


def test_a_users_tree_reopens_with_its_names_as_text(page, storage):
    names = {"feature_names": ["<b>place</b>", "<i>x"], "action_names": ["<u>West", "East"]}
    tree = graybox.explain(
        lambda seen: int(seen[0] < 0), corridor.build, effort=0.1, episodes=5, **names
    )
    ref = graybox.save(tree, "my walker")
    with serving(storage, 0, "--import", ROOT / "tests/corridor.py") as site:
        open_paused(page, site, ref, 3)
        expect(node(page, 0)).to_contain_text("<b>place</b> > 0")
        expect(page.locator("#tree-plot .xtitle")).to_have_text("<b>place</b>")
        expect(page.locator("#replay")).to_be_hidden()
        page.goto("about:blank")
    with serving(storage) as site:
        open_paused(page, site, ref, 3)
        expect(page.locator("#replay")).to_contain_text("Pass --import corridor")
        step_to(page, 4)
        # A new server would draw the picture of each of the gallery's cards.
        page.route("**/pictures/*/gallery/**", lambda route: route.fulfill())
        page.goto(site)
        expect(page.get_by_role("link", name="my walker")).to_be_visible()
        page.wait_for_load_state("networkidle")
