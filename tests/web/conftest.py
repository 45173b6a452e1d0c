import shutil

import pytest
from helpers import Client, serving
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def served_storage(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="session")
def site(served_storage):
    with serving(served_storage) as address:
        yield address


@pytest.fixture
def client(site):
    with Client(site) as connection:
        yield connection


@pytest.fixture(scope="package")
def browser():
    """It ends with this folder, as its event loop keeps a study in this process from starting."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))


@pytest.fixture
def excused():
    """What a console error may hold. It counts until the window closes, as errors come late."""
    return ["WebSocket connection"]


@pytest.fixture
def tabs(browser, excused):
    """One browser window. A script error, or a request that leaves the machine, fails the test."""
    faults = []

    def on_console(message):
        if message.type == "error" and not any(text in message.text for text in excused):
            faults.append(message.text)

    def on_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:", "file:")):
            faults.append(request.url)

    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda error: faults.append(error.error.message))
        yield context
    assert faults == []


@pytest.fixture
def page(tabs):
    return tabs.new_page()


@pytest.fixture
def without_plots(tabs):
    """Plotly takes seconds to start, so tests that look at no plot leave it loading."""
    tabs.add_init_script(
        """const append = Element.prototype.append;
        Element.prototype.append = function (...parts) {
            return append.apply(this, parts.filter((part) => !part.src?.endsWith("/plotly.js")));
        };"""
    )


@pytest.fixture
def without_extra_games(tabs):
    """The server plays whole games for the timeline, the state space and a node's typical frames.

    Tests that look at none of these leave them loading.
    """
    tabs.add_init_script(
        """{
            const [send, ask] = [WebSocket.prototype.send, fetch];
            WebSocket.prototype.send = function (message) {
                if (!/^\\d+."outline"/.test(message)) send.call(this, message);
            };
            window.fetch = (address, options) =>
                /(states|visits)[/]/.test(address) ? new Promise(() => {}) : ask(address, options);
        }"""
    )
