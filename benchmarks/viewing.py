"""A real server and a real browser, for the viewer's benchmarks."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright
from serving import GRAY, serving


@contextmanager
def viewer_after(*commands: str) -> Iterator[tuple[Page, str, str]]:
    """A page, the server's address, and the storage in which these commands were run."""
    with TemporaryDirectory() as storage, sync_playwright() as playwright:
        for command in commands:
            words = [*GRAY, *command.split(), "--storage", storage]
            subprocess.run(words, check=True, capture_output=True)
        with serving("--storage", storage) as (site, _):
            shell = shutil.which("chromium-headless-shell")
            browser = playwright.chromium.launch(executable_path=shell)
            yield browser.new_page(viewport={"width": 1366, "height": 768}), site, storage


def open_outlined(page: Page, address: str) -> None:
    """Once the timeline is whole, so that neither server nor page has anything else to do."""
    page.goto(address)
    page.wait_for_selector("#course[aria-busy=false]", timeout=120_000)
    page.wait_for_timeout(5_000)  # A large tree draws its hidden nodes meanwhile.
