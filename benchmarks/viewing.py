"""A real server and a real browser, for the viewer's benchmarks."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

GRAY = [sys.executable, "-m", "graybox"]


@contextmanager
def viewer_after(*commands: str) -> Iterator[tuple[Page, str, str]]:
    """A page, the server's address, and the storage in which these commands were run."""
    with TemporaryDirectory() as storage, sync_playwright() as playwright:
        for command in commands:
            words = [*GRAY, *command.split(), "--storage", storage]
            subprocess.run(words, check=True, capture_output=True)
        words = [*GRAY, "web", "--no-browser", "--port", "0", "--storage", storage]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                site = server.stdout.readline().split()[3]
                shell = shutil.which("chromium-headless-shell")
                browser = playwright.chromium.launch(executable_path=shell)
                yield browser.new_page(viewport={"width": 1366, "height": 768}), site, storage
            finally:
                server.terminate()


def open_outlined(page: Page, address: str) -> None:
    """Once the timeline is whole, so that neither server nor page has anything else to do."""
    page.goto(address)
    page.wait_for_selector("#course[aria-busy=false]", timeout=120_000)
    page.wait_for_timeout(5_000)  # A large tree draws its hidden nodes meanwhile.
