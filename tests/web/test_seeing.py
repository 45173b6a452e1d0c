"""What a user works with stays in sight, and stays still."""

import pytest
from layout_faults import layout_faults, resize, settle
from pages import node, open_paused, outlined, tab
from playwright.sync_api import expect

without_plots = pytest.mark.usefixtures("without_plots")


def box(page, selector):
    return page.locator(selector).bounding_box()


def bottom(page, selector):
    return box(page, selector)["y"] + box(page, selector)["height"]


def scale(page):
    settle(page)
    return page.locator("#nodes").evaluate("nodes => nodes.getScreenCTM().a")


def touch(page, *strokes):
    """Each finger goes from one point to another."""
    screen = page.context.new_cdp_session(page)
    for step in range(9):
        points = [
            {"id": finger, "x": x + (to_x - x) * step / 8, "y": y + (to_y - y) * step / 8}
            for finger, (x, y, to_x, to_y) in enumerate(strokes)
        ]
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@without_plots
def test_the_state_space_stands_clear_of_the_timeline_on_a_small_laptop(page, site):
    open_paused(page, site, "gallery/lunarlander-tree")
    for _ in ("without the plots against time", "and with them"):
        for width, height in ((960, 600), (1100, 700), (1279, 900)):
            page.set_viewport_size({"width": width, "height": height})
            assert layout_faults(page) == []
            assert bottom(page, "#course") < bottom(page, "#timeline") < box(page, "#states")["y"]
        page.get_by_role("button", name="Plots").click()


def test_the_state_spaces_axes_stay_with_its_dots_when_its_panel_shrinks(page, site):
    open_paused(page, site, "gallery/cartpole-tree")
    expect(page.locator("#tree-plot .xtitle")).to_be_visible()
    before = box(page, "#tree-dots")["height"]
    page.get_by_role("button", name="Plots").click()
    settle(page)
    axes, dots = box(page, "#tree-plot .nsewdrag"), box(page, "#tree-dots")
    assert dots["height"] < before - 20
    assert axes == pytest.approx(dots, abs=2)


def test_on_a_phone_the_game_stays_in_view_and_one_finger_scrolls_the_page(browser, site):
    with browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True) as phone:
        open_paused(page := phone.new_page(), site, "gallery/breakout-ant")
        for part in ("#screen", "#tree", "#play"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        fitted = page.locator("#nodes").get_attribute("transform")
        touch(page, (200, 650, 200, 450))
        page.wait_for_function("scrollY > 130")
        assert page.locator("#nodes").get_attribute("transform") == fitted
        page.locator("#timeline").scroll_into_view_if_needed()
        expect(page.locator("#screen")).to_be_in_viewport(ratio=0.99)

        page.evaluate("scrollTo(0, 0)")
        before = scale(page)
        touch(page, (170, 500, 100, 500), (220, 500, 290, 500))
        assert scale(page) > 2 * before


def test_a_click_on_a_leaf_shows_its_plot_whichever_tab_is_open(page, site):
    open_paused(page, site, "gallery/lunarlander-tree")
    for number, title in enumerate(["What if", "Oracle", "Edit", "Rules", "Keep", "Why"]):
        if title == "Keep":
            resize(page, 390)
        tab(page, title)
        node(page, 3 + number % 2).click()
        expect(page.locator("#leaf-plot-title")).to_contain_text(f"leaf {1 + number % 2} ranks")
        expect(page.locator("#leaf-plot .point")).to_have_count(4)
        expect(page.locator("#leaf-plot .main-svg").first).to_be_in_viewport(ratio=0.98)
        expect(page.get_by_role("tab", name=title)).to_have_attribute("aria-selected", "true")


@without_plots
@pytest.mark.parametrize("name", ["breakout-ant", "breakout-objects"])
def test_a_small_tree_fills_its_panel_whole(name, page, site):
    open_paused(page, site, f"gallery/{name}")
    settle(page)
    tree, panel = box(page, "#nodes"), box(page, "#tree")
    assert tree["width"] * tree["height"] > 0.65 * panel["width"] * panel["height"]
    expect(page.locator("#beneath")).to_be_hidden()
    expect(node(page, 0)).to_contain_text("paddle")
    assert layout_faults(page) == []


@without_plots
def test_a_tree_folds_to_suit_its_panel_until_the_user_unfolds_it(page, site):
    nodes = page.locator("#tree .node")
    open_paused(page, site)
    expect(nodes).to_have_count(31)
    resize(page, 390)
    expect(nodes).not_to_have_count(31)
    expect(page.locator(".ring.on-path, #strip .shown")).to_have_count(5)
    page.get_by_role("button", name="Show all").click()
    page.set_viewport_size({"width": 380, "height": 800})
    settle(page)
    expect(nodes).to_have_count(31)


@without_plots
@pytest.mark.parametrize("height", [768, 1200], ids=["scrolling", "roomy"])
def test_a_slider_stays_under_the_pointer_and_its_value_on_one_line(height, page, site):
    page.set_viewport_size({"width": 1366, "height": height})
    open_paused(page, site, "gallery/mountaincar-tree", 2)
    tab(page, "What if")
    slider = page.locator("#held input").last
    slider.hover()
    grabbed = slider.bounding_box()
    page.mouse.down()
    page.mouse.move(grabbed["x"] + 0.3 * grabbed["width"], grabbed["y"] + grabbed["height"] / 2)
    expect(page.locator("#branches tbody tr")).to_have_count(2)
    expect(page.locator("#changes button")).to_have_count(1)
    assert slider.bounding_box() == pytest.approx(grabbed, abs=1)
    page.mouse.up()
    expect(page.locator("#held .held")).to_contain_text("\N{MINUS SIGN}0.0")
    assert layout_faults(page) == []


@without_plots
def test_no_caption_covers_the_game(page, site):
    open_paused(page, site, "gallery/cartpole-tree", 5)
    outlined(page)
    page.keyboard.press("b")
    for caption in ("#moment", "#game-over"):
        expect(page.locator(caption)).to_be_visible()
        for width in (390, 1280):
            resize(page, width)
            assert box(page, caption)["y"] >= bottom(page, "#stage")
            assert layout_faults(page) == []
        page.locator("#scrub").press("End")


@without_plots
def test_an_open_tour_turns_to_the_model_that_is_loaded(page, site):
    def load(ref):
        page.get_by_label("Model", exact=True).select_option(ref)
        page.get_by_role("button", name="Load session").click()

    open_paused(page, site, "gallery/cartpole-tree", 5)
    page.get_by_role("button", name="Take the tour").click()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#tour-text")).to_contain_text("2 leaves")
    load("gallery/mountaincar-tree")
    expect(page.locator("#tour-title")).to_contain_text("Mountain car")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#tour-text")).to_contain_text("4 leaves")
    page.get_by_label("Oracle or tree").select_option("oracle")
    load("gallery/cartpole-oracle")
    expect(page.locator("#title")).to_contain_text("oracle")
    expect(page.locator("#tour")).to_be_hidden()
    expect(page.locator(".toured")).to_have_count(0)
