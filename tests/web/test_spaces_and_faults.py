"""Categories, masks, several choices and faulty environments, in the viewer and the Lab."""

import re

import gymnasium as gym
import pytest
import requests
from helpers import ROOT, Client, gray, serving, wait_until
from kinds_of_games import MOODY, SHOP, SWITCHES, shopkeeper
from pages import check, node, open_paused, outlined, tab
from playwright.sync_api import expect
from sb3_contrib import MaskablePPO

import graybox
from graybox.envs.resolving import resolve_env

pytestmark = pytest.mark.usefixtures("without_plots")
FAULTS = {
    "raises": "at step 5 .*RuntimeError: the fuse blew",
    "nan": "at step 5 .*observation is NaN",
    "shape": r"at step 5 .*shape \(3,\), not \(2,\)",
    "old step": "at step 5 .*old Gym interface",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each moody tree is fitted to healthy play, and then moved to its faulty environment."""
    folder = tmp_path_factory.mktemp("kinds")

    def copied(agent, env):
        return graybox.distill(graybox.generate(agent, env, steps=200), "cart", rounds=0)

    graybox.save(copied(shopkeeper, SHOP), "shop", storage=folder)
    graybox.save(copied(lambda seen: [*(seen > 0), 1], SWITCHES), "switches", storage=folder)
    tree = copied(lambda seen: int(seen[0] > 0), MOODY)
    for fault in (*FAULTS, "unseeded"):
        moved = tree.with_env(resolve_env(MOODY, {"fault": fault}))
        graybox.save(moved, fault.replace(" ", "-"), storage=folder)
    return folder


@pytest.fixture(scope="module")
def site(folder):
    with serving(folder, 0, "--import", str(ROOT / "tests/kinds_of_games.py")) as address:
        yield address


def test_the_viewer_says_when_the_mask_changed_the_move(page, site):
    open_paused(page, site, "default/shop", 1)
    expect(node(page, 0)).to_contain_text("weather is rain")
    expect(page.locator("#best-legal")).to_be_hidden()
    open_paused(page, site, "default/shop", 4)
    expect(page.locator("#best-legal")).to_be_visible()
    expect(page.locator("#legal .illegal")).to_have_text(["order = large"])
    expect(page.locator("#legal .taken")).to_have_text(["order = small", "price = high"])
    expect(page.get_by_text("best legal move: order = large is not legal here")).to_be_visible()
    check(page)


def test_taking_over_keeps_to_the_mask(page, site):
    open_paused(page, site, "default/shop", 4)
    tab(page, "What if")
    page.get_by_role("button", name="Take over").click()
    order = page.locator("#joystick select").first
    expect(order.locator("option:disabled")).to_have_text(["large"])
    order.select_option("none")
    page.get_by_role("button", name="Play this move").click()
    expect(page.locator("#step-count")).to_have_text("5")
    expect(page.locator("#score")).to_have_text("3")


def test_an_illegal_edit_is_not_played(client):
    edits = [{"step": 4, "action": [2, 0]}]
    frame = client.call("load", {"ref": "default/shop", "step": 4, "edits": edits})["frame"]
    assert (frame["refuses_takeover"], frame["action"]) == (True, [1, 1])
    assert client.call("step")["step"] == 5


@pytest.mark.parametrize("fault", FAULTS)
def test_each_step_of_a_faulty_game_is_answered(fault, site):
    with Client(site) as client:
        client.call("load", {"ref": f"default/{fault.replace(' ', '-')}", "step": 4})
        for _ in range(2):
            assert re.search(FAULTS[fault], client.call("step")["error"])
        assert client.call("reset", {"seed": 1, "step": 2})["step"] == 2


def test_the_page_names_the_fault(page, site):
    open_paused(page, site, "default/raises", 2)
    expect(page.locator("#notice")).to_contain_text(re.compile(FAULTS["raises"]))


@pytest.mark.parametrize(("name", "drifts"), [("unseeded", True), ("switches", False)])
def test_only_a_game_that_does_not_repeat_gets_a_notice(name, drifts, page, site):
    open_paused(page, site, f"default/{name}", 8)
    outlined(page)
    expect(page.get_by_text("went differently when it was played again")).to_have_count(int(drifts))


@pytest.mark.parametrize("name", ["shop", "switches"])
def test_a_sent_page_and_each_figure_show_the_choices(name, folder, page, tmp_path):
    said = {"shop": "price = high", "switches": "switch 2 = on"}[name]
    for ending, flags in (("svg", []), ("svg", ["--step", 4]), ("dot", []), ("html", [])):
        path = tmp_path / f"tree.{ending}"
        result = gray("export", name, "--output", path, "--force", *flags, "--storage", folder)
        assert result.code == 0, result.err
        assert ending == "html" or said in path.read_text("utf-8")
    page.goto(path.as_uri())
    expect(page.locator(".node").filter(has_text=said).first).to_be_visible()


@pytest.mark.slow
def test_the_lab_imports_explains_and_audits_a_masked_agent(site, tmp_path):
    MaskablePPO("MultiInputPolicy", gym.make(SHOP), seed=0).save(tmp_path / "keeper.zip")
    with requests.Session() as api:
        api.headers["X-CSRF-Token"] = api.get(f"{site}/api/csrf").json()["token"]

        def done(answer):
            def ended():
                jobs = api.get(f"{site}/api/jobs").json()
                [job] = [job for job in jobs if job["id"] == answer.json()["id"]]
                return job if job["state"] in ("done", "failed") else None

            job = wait_until(ended)
            assert job["state"] == "done", job
            return job["ref"]

        files = {"files": ("keeper.zip", (tmp_path / "keeper.zip").read_bytes())}
        made = done(
            api.post(f"{site}/api/uploads", {"profile": "default", "env": SHOP}, files=files)
        )
        for verb, settings in (("explain", {"effort": 0.05, "max_leaves": 2}), ("audit", {})):
            form = {"verb": verb, "source": made, "profile": "default"}
            form["settings"] = settings | {"episodes": 5}
            made = done(api.post(f"{site}/api/jobs", json=form))
