"""A server for others. Naming a proxy gives it a token and gunicorn, while it stays on loopback."""

import time
from contextlib import ExitStack, suppress
from unittest.mock import patch

import pytest
import requests
from helpers import Client, files_in, gray, serving, wait_until, zip_bomb
from pages import step_to, tab
from playwright.sync_api import expect
from socketio.exceptions import ConnectionError as Refused
from websocket import ABNF, create_connection

from graybox import GrayboxError
from graybox.replay.messages import LoadRequest, WatchRequest
from graybox.store.storage import Storage
from graybox.web.session_limit import SessionLimit
from graybox.web.session_pool import IDLE_SECONDS, SessionPool
from graybox.web.tab_socket import MAX_MESSAGE_BYTES

FLAGS = ["--allow-host", "class.test", "--read-only", "--max-sessions", "2"]
POLE = {"ref": "gallery/cartpole-tree"}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    storage = tmp_path_factory.mktemp("room")
    with serving(storage, 0, *FLAGS) as site:
        yield site, (storage / ".token").read_text(), storage


def test_strangers_and_changes_are_refused_while_a_session_plays_on(room):
    site, token, storage = room
    bearer, before = {"Authorization": f"Bearer {token}"}, files_in(storage)
    with Client(site, f"&token={token}") as viewer:
        wait_until(lambda: "model" in viewer.call("load", POLE))
        for path, headers, status in [
            ("/", {}, 403),
            ("/static/js/viewer/main.js?token=wrong", {}, 403),
            ("/healthz", {}, 200),
            ("/api/gallery", bearer, 200),
            ("/api/gallery", bearer | {"Host": "class.test"}, 200),
            ("/api/gallery", bearer | {"Host": "other.test"}, 403),
            ("/api/states/gallery/..%2F..%2Fpyproject.toml", bearer, 404),
            ("/static/..%2Fpyproject.toml", bearer, 404),
            ("/lab", bearer, 403),
            ("/api/csrf", bearer, 403),
        ]:
            assert requests.get(site + path, headers=headers).status_code == status, path
        assert requests.delete(f"{site}/api/profiles/default", headers=bearer).status_code == 403
        with pytest.raises(Refused):
            Client(site)
        with pytest.raises(Refused):
            Client(site, f"&token={token}", websocket_extra_options={"origin": "http://other.test"})
        for event in ("name", "bookmark", "unmark", "save", "discard"):
            assert "read-only" in viewer.call(event, {})["error"]
        assert viewer.call("step")["step"] == 1
    assert files_in(storage) == before


def test_a_flood_and_a_message_over_the_limit_are_refused_while_a_session_plays_on(room):
    site, token, _ = room
    route = f"ws{site.removeprefix('http')}/socket.io/?EIO=4&transport=websocket&token={token}"
    with Client(site, f"&token={token}") as viewer, ExitStack() as stack:
        stack.callback((raw := create_connection(route, 30)).shutdown)
        wait_until(lambda: "model" in viewer.call("load", POLE))
        raw.recv()
        raw.send("40")
        raw.recv()
        for _ in range(5_000):
            raw.send('421["step"]')
        assert any("messages a second" in raw.recv() for _ in range(5_000))
        with suppress(ConnectionError):
            # It is cut off before the message ends.
            raw.send_frame(ABNF.create_frame(bytes(2 * MAX_MESSAGE_BYTES), ABNF.OPCODE_BINARY, 0))
            while raw.recv():
                pass
        assert viewer.call("step")["step"] == 1


def test_a_zip_bomb_in_the_storage_is_refused_while_a_session_plays_on(room):
    site, token, storage = room
    (storage / "default").mkdir(exist_ok=True)
    zip_bomb(storage / "default/bomb.zip", "graybox.json")
    with Client(site, f"&token={token}") as viewer:
        wait_until(lambda: "model" in viewer.call("load", POLE))
        assert "may grow by at most" in viewer.call("load", {"ref": "default/bomb"})["error"]
        assert "bomb.zip: It unpacks to" in requests.get(f"{site}/api/profiles?token={token}").text
        assert viewer.call("step")["step"] == 1


def test_over_the_cap_a_visitor_is_told_and_gets_the_next_free_place(room):
    site, token, _ = room
    with Client(site, f"&token={token}") as first, Client(site, f"&token={token}") as third:
        with Client(site, f"&token={token}") as second:
            for viewer in (first, second, first):
                wait_until(lambda: "model" in viewer.call("load", POLE))  # noqa: B023
            assert "The server is full" in third.call("load", POLE)["error"]
        wait_until(lambda: "model" in third.call("load", POLE))


@pytest.mark.usefixtures("without_plots", "without_extra_games")
def test_the_link_lets_a_browser_in_and_its_tab_outlives_a_restart(page, storage, excused):
    excused.append("net::ERR_")
    with serving(storage, 0, *FLAGS) as site:
        token = (storage / ".token").read_text()
        answer = page.goto(f"{site}/viewer?model=gallery/cartpole-tree&step=5&token={token}")
        assert "default-src 'self'" in answer.headers["content-security-policy"]
        step_to(page, 6)
        assert token not in page.url
        expect(page.get_by_role("link", name="Lab")).to_have_count(0)
        tab(page, "Keep")
        expect(page.get_by_role("button", name="Add bookmark")).to_be_hidden()
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    with serving(storage, site.rpartition(":")[2], *FLAGS):
        expect(page.get_by_role("alert")).to_be_hidden()
        step_to(page, 7)


def test_an_idle_session_gives_up_its_place_and_comes_back_where_it_was():
    sessions = SessionPool(Storage(), SessionLimit(1))
    idle = sessions.load("idle", LoadRequest(**POLE, seed=3, step=9))
    idle.watch(WatchRequest(rival=1))
    idle.advance()
    with patch("time.monotonic", return_value=time.monotonic() + IDLE_SECONDS + 1):
        sessions.load("busy", LoadRequest(**POLE))
        with pytest.raises(GrayboxError, match="full"):
            sessions.session("idle")
    sessions.leave("busy")
    back = sessions.session("idle")
    assert back is not idle
    assert back.frame() == idle.frame()


def test_an_address_of_another_machine_gets_one_message():
    assert "no address of this machine" in gray("web", "--host", "192.0.2.1").refusal
