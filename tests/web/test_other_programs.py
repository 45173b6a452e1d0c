"""A room behind a real nginx with TLS, and the viewer and a sent page in Firefox."""

import re
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest
import requests
from firefox import firefox_in
from helpers import ROOT, Client, gray, serving, wait_until
from pages import step_to
from playwright.sync_api import expect
from shipped import tool

pytestmark = pytest.mark.slow
WHAT_IS_SHOWN = """
const screen = document.getElementById("screen");
const { data } = screen.getContext("2d").getImageData(0, 0, screen.width, screen.height);
return {
    step: document.getElementById("step-count").textContent,
    sentence: document.getElementById("sentence").textContent,
    path: [...document.querySelectorAll(".ring.on-path")].map((ring) => +ring.dataset.node),
    colours: new Set(new Uint32Array(data.buffer)).size,
};
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def nginx_before(site, folder):
    """Run nginx with the manual's own settings, and yield its address."""
    make_key = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    alias = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(["openssl", *make_key.split(), *alias], cwd=folder, check=True)
    manual, port = (ROOT / "docs/serving.md").read_text("utf-8"), free_port()
    server = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/graybox/": f"{folder}/",
        "http://127.0.0.1:8421": site,
    }.items():
        assert theirs in server
        server = server.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (settings := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} "
        f"http {{ access_log off; {paths} {server} }}"
    )
    with subprocess.Popen([tool("nginx"), "-e", folder / "log", "-c", settings]) as nginx:
        try:
            yield f"https://localhost:{port}"
        finally:
            nginx.terminate()


def test_a_room_is_served_through_nginx_with_tls(browser, storage, tmp_path):
    with (
        serving(storage, 0, "--allow-host", "localhost") as site,
        nginx_before(site, tmp_path) as room,
        browser.new_context(ignore_https_errors=True) as window,
    ):

        def status():
            with suppress(requests.ConnectionError):
                return requests.get(room, verify=tmp_path / "cert.pem").status_code

        assert wait_until(status) == 403
        page, sockets, token = window.new_page(), [], (storage / ".token").read_text()
        page.on("websocket", lambda opened: sockets.append(opened.url))
        page.goto(f"{room}/viewer?model=gallery/pong-tree&step=5&token={token}")
        expect(page.locator("#step-count")).to_have_text("5")
        step_to(page, 6)
        assert page.url.startswith(f"{room}/viewer")
        assert token not in page.url
        assert [url.partition("/socket.io")[0] for url in sockets] == [f"wss{room[5:]}"]
        assert [(own["secure"], own["httpOnly"]) for own in window.cookies()] == [(True, True)]

        # This is larger than the body that nginx lets through unless it is told otherwise.
        page.goto(f"{room}/lab")
        page.locator("input[type=file]").first.set_input_files(ROOT / "models/pong-oracle.zip")
        expect(page.locator("#jobs")).to_contain_text("pong-oracle")


def test_firefox_steps_a_tree_and_opens_a_sent_page(site, tmp_path):
    sent = tmp_path / "sent.html"
    assert gray("export", "breakout-objects", "--steps", "30", "--output", sent).code == 0

    def shown():
        return firefox("ExecuteScript", script=WHAT_IS_SHOWN)

    def after_one_step(url):
        firefox("Navigate", url=url)
        wait_until(lambda: shown()["step"] == "0" and shown()["path"])
        [button] = firefox("FindElement", using="css selector", value="[aria-label=Step]").values()
        firefox("ElementClick", id=button)
        wait_until(lambda: shown()["step"] == "1" and shown()["colours"] > 2)
        return shown()["path"], shown()["sentence"]

    with firefox_in(tmp_path / "profile") as firefox:
        path, sentence = after_one_step(f"{site}/viewer?model=gallery/breakout-objects&step=0")
        with Client(site) as program:
            frame = program.call("load", {"ref": "gallery/breakout-objects", "step": 1})["frame"]
        assert (path, sentence) == (frame["route"]["path"], frame["sentence"])
        assert after_one_step(sent.as_uri()) == (path, sentence)
