"""A room with the Lab: several processes, one queue of jobs, and a link that can be withdrawn."""

import json
import os
import signal
from contextlib import ExitStack

import psutil
import pytest
import requests
import socketio
from helpers import ROOT, SAMPLES, Client, serving, wait_until
from pages import node, open_paused, step_to
from playwright.sync_api import expect
from socketio.exceptions import ConnectionError as Refused

from graybox.web.session_limit import CROWD

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_plots")]
POLE = {"ref": "gallery/cartpole-tree"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("room")


@pytest.fixture(scope="module")
def site(folder):
    with serving(folder, 0, "--allow-host", "class.test") as address:
        yield address


@pytest.fixture
def token(site, folder):
    return (folder / ".token").read_text()


def ask(site, token, method, path, **more):
    """Each request has a connection of its own, which any process may take."""
    headers = {"Authorization": f"Bearer {token}"}
    csrf = requests.get(f"{site}/api/csrf", headers=headers).json()["token"]
    return requests.request(method, site + path, headers=headers | {"X-CSRF-Token": csrf}, **more)


def test_every_process_leads_to_the_same_lab_which_comes_back_if_it_dies(site, token, folder):
    assert ask(site, token, "POST", "/api/profiles", json={"name": "Übung 1"}).ok
    sample = SAMPLES / "format-1/default/rules.safetensors"
    form = {"files": {"files": ("Bäume.safetensors", sample.read_bytes())}}
    job = ask(site, token, "POST", "/api/uploads", data={"profile": "Übung 1"}, **form).json()

    def states():
        return [(own["id"], own["state"]) for own in ask(site, token, "GET", "/api/jobs").json()]

    wait_until(lambda: states() == [(job["id"], "done")])
    [stored] = (folder / "Übung 1").glob("*.safetensors")
    downloaded = ask(site, token, "GET", f"/api/models/Übung 1/{stored.stem}")
    assert downloaded.content == stored.read_bytes()

    [server] = [own for own in psutil.Process().children() if str(folder) in own.cmdline()]
    [pages] = [own for own in server.children() if own.nice() > server.nice()]
    os.kill(pages.pid, signal.SIGTERM)
    wait_until(lambda: not pages.is_running())
    assert [states() for _ in range(8)] == [[(job["id"], "done")]] * 8


def test_a_program_that_polls_plays_and_exports(site, token):
    with socketio.SimpleClient() as program:
        program.connect(f"{site}?bytes=base64&token={token}")
        assert program.call("load", POLE)["frame"]["step"] == 0
        assert program.call("step")["step"] == 1
        assert program.call("download", {"format": "text"})["name"] == "cartpole-tree.txt"


def test_visitors_are_not_told_the_servers_paths(site, token, folder):
    (folder / "default").mkdir(exist_ok=True)
    (folder / "default/torn.safetensors").write_bytes(b"torn")
    said = [ask(site, token, "GET", path).text for path in ("/", "/api/gallery", "/api/profiles")]
    said.append(ask(site, token, "GET", "/api/visits/default/torn").text)
    with Client(site, f"&token={token}") as tab:
        loaded, refused = tab.call("load", POLE), tab.call("load", {"ref": "default/torn"})
    assert loaded["model"]["summary"]["path"] == ""
    assert refused["error"].startswith("default/torn.safetensors is damaged")
    gallery, *others = json.loads(said[2])
    assert {item["path"] for item in gallery["items"]} == {""}
    assert any("default/torn.safetensors is damaged" in str(own["problems"]) for own in others)
    assert not [text for text in said if str(folder) in text or f"{ROOT}/" in text]
    (folder / "default/torn.safetensors").unlink()


@pytest.mark.usefixtures("without_extra_games")
def test_a_crowded_room_leaves_causes_out_only_while_a_game_plays(page, site, token):
    page.goto(f"{site}/healthz")
    page.goto(f"{site}/reports?token={token}")
    with ExitStack() as stack:
        tabs = [stack.enter_context(Client(site, f"&token={token}")) for _ in range(CROWD + 1)]
        tabs[0].call("load", {"ref": "gallery/pong-tree", "step": 60})
        assert tabs[0].call("watch", {"playing": True})["splits"]
        assert all("model" in tab.call("load", POLE) for tab in tabs[1:])
        assert not tabs[0].call("step")["splits"]
        assert tabs[0].call("watch", {})["splits"]

        open_paused(page, site)
        expect(page.locator("#sentence")).to_contain_text("mostly")
        page.keyboard.press("Space")
        expect(page.locator("#sentence")).not_to_contain_text("mostly")
        page.keyboard.press("Space")
        expect(page.locator("#sentence")).to_contain_text("mostly")
        page.keyboard.press("Space")
        node(page, 0).click()
        expect(page.locator("#split")).to_be_visible()


def test_deleting_the_token_withdraws_the_link_even_from_open_tabs(
    page, site, token, folder, excused
):
    excused.append("403")
    page.goto(f"{site}/viewer?model=gallery/cartpole-tree&step=5&token={token}")
    step_to(page, 6)
    (folder / ".token").unlink()
    refusals = [requests.get(f"{site}/api/gallery?token={token}") for _ in range(8)]
    assert {own.status_code for own in refusals} == {403}
    assert "needs its token" in refusals[0].json()["error"]
    with pytest.raises(Refused):
        Client(site, f"&token={token}")
    page.keyboard.press("Space")
    expect(page.get_by_role("alert")).to_contain_text("This link has been withdrawn")
    assert page.reload().status == 403

    new = (folder / ".token").read_text()
    assert new != token
    page.goto(f"{site}/viewer?model=gallery/cartpole-tree&step=5&token={new}")
    step_to(page, 6)
