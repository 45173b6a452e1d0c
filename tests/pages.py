"""Driving the viewer in a browser."""

import base64

import cv2
import numpy as np
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def open_paused(page, site, model="gallery/pong-tree", step=60, more=""):
    page.goto(f"{site}/viewer?model={model}&step={step}{more}")
    expect(page.locator("#step-count")).to_have_text(str(step))


def step_to(page, step):
    page.get_by_role("button", name="Step", exact=True).click()
    expect(page.locator("#step-count")).to_have_text(str(step))


def screen_of(page, canvas="screen"):
    url = page.evaluate(
        """async (canvas) => {
            await new Promise(requestAnimationFrame);
            return document.getElementById(canvas).toDataURL();
        }""",
        canvas,
    )
    png = np.frombuffer(base64.b64decode(url.split(",")[1]), np.uint8)
    return cv2.imdecode(png, cv2.IMREAD_COLOR)[..., ::-1].astype(int)


def blue_or_amber(screen):
    """For each pixel: -1 where it leans to blue, 1 to amber, and 0 where it is gray."""
    lean = screen[..., 0] - screen[..., 2]
    return np.sign(lean) * (abs(lean) > 4)


def red_path(page):
    return page.locator(".ring.on-path").evaluate_all("all => all.map(e => +e.dataset.node)")


def whole_path(page):
    """The red path goes on beneath the tree, where a fold hides its end."""
    beneath = page.locator("#strip .shown .node")
    return red_path(page) + beneath.evaluate_all("all => all.map(e => +e.dataset.node)")


def node(page, number):
    return page.locator(f'.node[data-node="{number}"]')


def tab(page, title):
    page.get_by_role("tab", name=title).click()


def outlined(page):
    """Wait until the timeline holds the whole game."""
    expect(page.locator("#course")).to_have_attribute("aria-busy", "false", timeout=60_000)


def number_in(locator):
    return float(locator.text_content().replace("\N{MINUS SIGN}", "-").replace(",", ""))


OVERFLOWS = """() => [...document.querySelectorAll("body, .panel, .box, [role=tabpanel], .row")]
    .filter((part) => part.checkVisibility() && part.scrollWidth > part.clientWidth + 1)
    .map((part) => part.id || part.className || part.tagName)"""


def check(page, part="html"):
    """No serious barrier, light or dark, and nothing wider than its place."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        options["resultTypes"] = ["violations"]
        found = page.evaluate("([part, options]) => axe.run(part, options)", [part, options])
        serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"][:200]) for v in serious] == []
    assert not (too_wide := page.evaluate(OVERFLOWS)), too_wide


def check_rule(page, rule):
    tab(page, "Rules")
    page.get_by_label("A rule to check").fill(rule)
    page.keyboard.press("Enter")
    return page.locator("#rule-list li", has_text=rule)


def draft_has(page, changes):
    words = f"Draft, {changes} change{'s' * (changes > 1)}" if changes else "No changes"
    expect(page.locator("#draft-title")).to_have_text(words)


def scored(page):
    """Wait for the draft's last game, and return each measure's cell."""
    expect(page.locator("#trial-progress")).to_contain_text("mode", timeout=90_000)
    return page.locator("#trial li")
