"""Remake the manual's pictures from the real viewer, and the notebook's stored outputs.

Usage: python tools/manual_pictures.py [readme] [first-steps] [own-agent] [battery]
"""

import re
import shlex
import shutil
import subprocess
import sys
from base64 import b64decode
from io import BytesIO
from os import environ
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
from nbclient import NotebookClient
from PIL import Image
from playwright.sync_api import Page, ViewportSize, sync_playwright

import graybox

ROOT = Path(__file__).parents[1]
PICTURES = ROOT / "docs/pictures"
NOTEBOOK = ROOT / "examples/own-agent.ipynb"
SEED = 2  # Its game of Breakout is short, and the viewer plays each game to its end.
FILMED_STEPS = range(296, 430)
FRAME_MILLISECONDS = 100
MARGIN = 7
WINDOW: ViewportSize = {"width": 1180, "height": 760}


def readme(page: Page) -> None:
    """Film Breakout's rule in the large type of a presentation."""
    page.set_viewport_size({"width": 980, "height": 520})
    open_viewer(page, "gallery/breakout-objects", FILMED_STEPS[0])
    # A real presentation would go on to its next slide in the middle of the film.
    page.evaluate("document.body.classList.add('presenting')")
    frames = []
    for step in FILMED_STEPS:
        wait_for_step(page, step)
        frames.append(photograph(page, "#workspace"))
        page.keyboard.press("ArrowRight")
    save_film(frames, "breakout")


def first_steps(page: Page) -> None:
    page.emulate_media(reduced_motion="reduce")
    page.goto("/")
    page.wait_for_selector("#screen[data-step]")
    save(page, "gallery", ".opening")

    open_viewer(page, "gallery/breakout-objects", 565)
    save(page, "viewer", "#workspace")

    page.get_by_label("Why not").select_option("0")  # Wait.
    page.wait_for_selector("#try-rival")
    save(page, "why-not", "#inspector", down_to="#why-not")

    page.get_by_role("button", name="Try it").click()
    open_tab(page, "What if")
    page.wait_for_selector("#branches tbody tr:nth-child(2)")
    wait_for_timeline(page)
    save(page, "what-if", "#inspector", down_to="#branches")

    page.locator("#show-audit").click()
    save(page, "audit", "#audit", down_to="#audit-summary")

    open_viewer(page, "gallery/breakout-ant", 330)
    page.locator('.node[data-node="0"]').click()
    page.wait_for_selector("#typical > *")
    save(page, "pixel-tree", "#workspace")


def own_agent(page: Page) -> None:
    notebook = nbformat.read(NOTEBOOK, 4)  # type: ignore[no-untyped-call]
    with TemporaryDirectory() as folder:
        NotebookClient(notebook, record_timing=False).execute(cwd=folder)
    cells = {cell.id: cell for cell in notebook.cells}
    # The inline viewer is gone with its kernel.
    cells["watch"].outputs = []
    nbformat.write(notebook, NOTEBOOK)  # type: ignore[no-untyped-call]
    drawing = b64decode(cells["draw"].outputs[0].data["image/png"])
    (PICTURES / "cartpole-tree.png").write_bytes(drawing)

    [saved] = Path(environ["GRAYBOX_STORAGE"]).glob("default/CartPole*.safetensors")
    page.set_viewport_size({"width": 1280, "height": 720})  # The plots then fit beside the tree.
    open_viewer(page, f"default/{saved.stem}", 40)
    save(page, "cartpole-viewer", "#workspace")


def battery(page: Page) -> None:
    page.set_viewport_size({**WINDOW, "height": 830})
    open_viewer(page, "gallery/battery-tree", 0)
    open_tab(page, "Rules")
    page.get_by_label("A rule to check").fill("never Charge when soc > 90")
    page.keyboard.press("Enter")
    page.wait_for_selector("#breach")
    save(page, "battery-broken", "#workspace")

    tutorial = (ROOT / "docs/battery.md").read_text("utf-8")
    for command in re.findall(r"^\$ gray ((?:explain|audit) .*safe.*)", tutorial, re.M):
        subprocess.run([sys.executable, "-m", "graybox", *shlex.split(command)], check=True)
    page.set_viewport_size(WINDOW)
    open_viewer(page, "default/safe", 6)
    open_tab(page, "Rules")
    page.wait_for_selector("#rule-list li")
    save(page, "battery-proved", "#workspace", down_to="#timeline")


def open_viewer(page: Page, model: str, step: int) -> None:
    page.goto(f"/viewer?model={model}&seed={SEED}&step={step}")
    wait_for_step(page, step)
    wait_for_timeline(page)


def wait_for_step(page: Page, step: int) -> None:
    page.wait_for_selector(f"#step-count:text-is('{step}')")


def wait_for_timeline(page: Page) -> None:
    page.wait_for_selector("#course[aria-busy=false]")


def open_tab(page: Page, title: str) -> None:
    page.get_by_role("tab", name=title).click()


def photograph(page: Page, part: str) -> Image.Image:
    return Image.open(BytesIO(page.locator(part).screenshot())).convert("RGB")


def save(page: Page, name: str, part: str, down_to: str | None = None) -> None:
    """Save a picture of one part of the page, cut off just under the part `down_to`."""
    page.mouse.move(0, 0)
    page.wait_for_timeout(3_000)  # The plots are drawn after the rest of the page.
    picture = photograph(page, part)
    if down_to:
        whole, last = (page.locator(selector).bounding_box() for selector in (part, down_to))
        assert whole
        assert last
        height = round(last["y"] + last["height"] - whole["y"]) + MARGIN
        picture = picture.crop((0, 0, picture.width, min(height, picture.height)))
    picture.save(PICTURES / f"{name}.png", optimize=True)


def save_film(frames: list[Image.Image], name: str) -> None:
    """With one palette for all frames, a GIF holds only what changes between them."""
    sample = np.vstack([np.asarray(frame) for frame in frames[::10]])
    palette = Image.fromarray(sample).quantize(method=Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(PICTURES / f"{name}.gif", append_images=rest, duration=FRAME_MILLISECONDS, loop=0)


PAGES = {"readme": readme, "first-steps": first_steps, "own-agent": own_agent, "battery": battery}


def main(names: list[str]) -> None:
    if not set(names) <= set(PAGES):
        sys.exit(__doc__)
    with TemporaryDirectory() as storage, sync_playwright() as playwright:
        environ["GRAYBOX_STORAGE"] = storage
        viewer = graybox.serve(block=False, browser=False)
        assert viewer
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell")
        )
        for name in names or PAGES:
            with browser.new_page(
                base_url=viewer.url, viewport=WINDOW, color_scheme="dark"
            ) as page:
                page.set_default_timeout(600_000)
                PAGES[name](page)
        viewer.stop()


if __name__ == "__main__":
    main(sys.argv[1:])
