"""Finds what overlaps, is cut off or is too small to read, on a page as the browser has drawn it.

Text is measured as it is rendered, with the scale of its SVG. A tree that can be panned may run
past the edge of its panel, but its text must be as large as any other. A part that floats, such as
a dialog, may cover the page, so it is compared only with itself.
"""

from pathlib import Path

LEAST_TEXT_PX = 10
WIDTHS = {390: 844, 820: 1180, 1024: 768, 1280: 720, 1920: 1080}
"""Each width has the height of a screen that is commonly that wide."""

FINDER = (Path(__file__).parent / "js/layout-faults.js").read_text().partition("export default ")[2]


# Plotly takes a moment to follow its box.
ARE_PLOTS_RESIZED = """() => [...document.querySelectorAll(".js-plotly-plot")].every((plot) => {
    const { width, height } = plot.querySelector(".main-svg").getBoundingClientRect();
    return Math.abs(width - plot.clientWidth) < 2 && Math.abs(height - plot.clientHeight) < 2;
})"""


def settle(page):
    """Wait until the page has been drawn, and has answered to its new sizes."""
    page.evaluate(
        "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }"
    )
    page.wait_for_function(ARE_PLOTS_RESIZED)


def resize(page, width):
    page.set_viewport_size({"width": width, "height": WIDTHS[width]})
    settle(page)


def layout_faults(page) -> list[str]:
    """Each fault starts with its kind: tiny, clipped, spills, overlap, broken or wide."""
    settle(page)
    return page.evaluate(FINDER, LEAST_TEXT_PX)
