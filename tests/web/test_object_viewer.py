"""The viewer on objects, checked against plain colour matching on the game's own pixels."""

import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import av
import numpy as np
import pytest
from helpers import gray
from pages import check, node, open_paused, screen_of, step_to, tab
from planted_rules import ball_catcher, rule_list
from playwright.sync_api import expect

import graybox

RED = (200, 72, 72)
"""Breakout's paddle has this colour, and so has its ball below the bricks."""
OPEN_ROWS, PADDLE_ROWS, COLUMNS = (96, 187), (189, 193), (8, 152)
CHASER, CATCHER, ODD = "default/chaser", "default/catcher", "default/odd"
ODD_NAME = "<b>{it}&"

GEOMETRY = """(selector) => {
    const screen = document.getElementById("screen");
    const frame = screen.getBoundingClientRect();
    return [...document.querySelectorAll(selector)].map((shape) => {
        const { x, y, width, height } = shape.getBBox();
        return [[x, y], [x + width, y + height]].flatMap(([x, y]) => {
            const point = new DOMPoint(x, y).matrixTransform(shape.getScreenCTM());
            return [
                ((point.x - frame.left) / frame.width) * screen.width,
                ((point.y - frame.top) / frame.height) * screen.height,
            ];
        });
    });
}"""


@pytest.fixture(scope="module", autouse=True)
def trees(served_storage):
    chase, catcher = {"ball dx": 1, "last move x": -6}, ball_catcher()
    chaser = rule_list("Breakout", [(chase, 5, "RIGHT"), (chase, -5, "NOOP")], "LEFT")
    odd = replace(catcher, bias=catcher.bias + 1, view=catcher.view.renamed({"ball": ODD_NAME}))
    for ref, tree in ((CHASER, chaser), (CATCHER, catcher), (ODD, odd)):
        graybox.save(tree, ref.split("/")[1], storage=served_storage)


def red_box(screen, rows):
    """The left, top, right and bottom of what is red in these rows, or None."""
    ys, xs = np.nonzero((screen[slice(*rows), slice(*COLUMNS)] == RED).all(axis=2))
    if not len(xs) or (rows == OPEN_ROWS and (ys.min() == 0 or ys.max() == rows[1] - rows[0] - 1)):
        return None
    return np.array([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]) + [COLUMNS[0], rows[0]] * 2


def middle(box):
    return np.reshape(box, (2, 2)).mean(axis=0)


def drawn(page, selector):
    """The boxes of these shapes where they show on the page, in the game's pixels."""
    return np.array(page.evaluate(GEOMETRY, f".sketch {selector}"))


def said_offset(page):
    sentence = page.locator("#sentence").text_content()
    found = re.search(r"([\d.]+) px to the (left|right) of the paddle", sentence)
    assert found or "in line with the paddle" in sentence
    return float(found[1]) * (1 if found[2] == "right" else -1) if found else 0


@pytest.mark.usefixtures("without_extra_games")
def test_the_box_the_number_and_the_move_are_those_of_the_pixels(page, site):
    open_paused(page, site, CHASER, 4)
    moves = []
    for step in range(5, 70):
        last = {"Left": -1, "Right": 1, "Wait": 0}[page.locator("#action").text_content()[2:]]
        step_to(page, step)
        screen = screen_of(page)
        ball, paddle = red_box(screen, OPEN_ROWS), red_box(screen, PADDLE_ROWS)
        if ball is None or paddle[0] == COLUMNS[0] or paddle[2] == COLUMNS[1]:
            continue
        for role, box in (("object", ball), ("player", paddle)):
            [outline] = drawn(page, f".outline.{role}")
            assert middle(outline) == pytest.approx(middle(box), abs=0.3)
            assert outline == pytest.approx(box, abs=2.5)
        offset = middle(ball)[0] - middle(paddle)[0]
        assert said_offset(page) == offset
        limits = 6 * last + np.array([-5, 5])
        lines = np.sort(drawn(page, ".limit")[:, 0])
        assert lines == pytest.approx(middle(paddle)[0] + limits, abs=0.3)
        moves.append(move := ("Left", "Wait", "Right")[(offset > limits).sum()])
        expect(page.locator("#action")).to_contain_text(move)
        expect(page.locator("#sentence")).to_contain_text(f"{move}, because the ball is")
        expect(page.locator(".sketch .outcome.reached")).to_have_text(move)
    assert len(moves) > 20
    assert set(moves) == {"Left", "Wait", "Right"}


@pytest.mark.usefixtures("without_extra_games")
def test_the_ball_comes_down_where_the_sentence_and_the_marker_said(page, site):
    open_paused(page, site, CATCHER, 2)
    forecasts, places = [], []
    for step in range(3, 60):
        step_to(page, step)
        screen = screen_of(page)
        if (ball := red_box(screen, OPEN_ROWS)) is None:
            break
        places.append(middle(ball))
        [marker], [paddle] = drawn(page, ".marker"), drawn(page, ".outline.player")
        assert middle(marker)[0] == pytest.approx(middle(paddle)[0] + said_offset(page), abs=0.3)
        forecasts.append(middle(marker)[0])
    (x, y), (across, down) = places[-1], places[-1] - places[-2]
    assert len(forecasts) > 8
    assert abs(places[0][0] - x) > 15
    crossing = x + across * (np.mean(PADDLE_ROWS) - y) / down
    assert forecasts == pytest.approx([crossing] * len(forecasts), abs=4)


def test_a_chosen_question_is_drawn_alone_and_only_asked_features_are_listed(page, site):
    open_paused(page, site, CATCHER, 12)
    expect(page.locator(".sketch .limit")).to_have_count(2)
    expect(page.locator("#features tbody th:visible")).to_have_text(
        ["last move x", "ball landing (px)"]
    )
    expect(page.locator("#states")).to_be_hidden()
    expect(page.locator("#marks .life")).to_have_count(5)
    check(page)
    page.get_by_role("button", name="that it never asks about").click()
    expect(page.locator("#features tbody th:visible")).to_have_count(len(ball_catcher().features))
    expect(node(page, 0)).to_contain_text("Will the ball land more than")
    node(page, 0).click()
    expect(page.locator(".sketch .limit")).to_have_count(1)
    assert sorted(page.locator(".sketch .answer").all_text_contents()) == ["no", "yes"]
    page.keyboard.press("Escape")
    expect(page.locator(".sketch .limit")).to_have_count(2)


def test_a_dragged_object_turns_the_move_and_stays_in_the_link(page, site):
    open_paused(page, site, CHASER, 12)
    screen, sentence = screen_of(page), page.locator("#sentence")
    before, paddle = sentence.text_content(), middle(red_box(screen, PADDLE_ROWS))[0]
    stage, grip = page.locator("#stage").bounding_box(), page.get_by_label("Move ball")
    grip.hover()
    page.mouse.down()
    for x, move in ((155, "Right"), (4, "Left")):
        page.mouse.move(stage["x"] + x / 160 * stage["width"], stage["y"] + 250, steps=3)
        expect(sentence).to_contain_text(f"{move}, because")
    page.mouse.up()
    expect(sentence).to_contain_text(
        re.compile(f"is ({paddle - 4.5:g}|{paddle - 3.5:g}|{paddle - 4:g}) px")
    )
    dropped = said_offset(page)
    page.keyboard.press("ArrowRight")
    expect(sentence).to_contain_text(f"is {-dropped - 4:g} px to the left")
    assert (screen_of(page) == screen).all()
    expect(page).to_have_url(re.compile("held"))
    expect(page).to_have_url(re.compile(rf"(,|%2C){re.escape(f'{dropped + 4:g}')}(\]|%5D)"))
    page.reload()
    expect(sentence).to_contain_text(f"is {-dropped - 4:g} px to the left")
    expect(page.locator(".sketch .name.moved")).to_have_text("ball (what if)")
    page.get_by_role("button", name="Undo: ball is moved").click()
    expect(sentence).to_have_text(before)


def test_only_an_object_of_the_tree_can_be_moved(client):
    for ref, kind in ((CATCHER, 0), (CATCHER, 2), ("gallery/cartpole-tree", 1)):
        client.call("load", {"ref": ref})
        assert "no such object" in client.call("place", {"kind": kind, "x": 0, "y": 0})["error"]


def test_a_sent_page_and_a_clip_draw_what_the_viewer_does(page, site, served_storage, tmp_path):
    def shown():
        expect(page.locator(".sketch .name.object")).to_have_text(ODD_NAME)
        return page.locator("#sentence").text_content(), drawn(page, "path").round().tolist()

    open_paused(page, site, ODD, 12)
    live = shown()
    assert f"the {ODD_NAME} will land" in live[0]
    tab(page, "Keep")
    page.get_by_label("Title", exact=True).fill("Odd ball")
    page.get_by_role("button", name="This frame").click()
    page.locator("#clips").get_by_role("link", name="Odd ball").click()
    expect(page.locator("#recording-title")).to_have_text("Odd ball")
    assert shown() == live
    expect(page.locator(".grip:visible")).to_have_count(0)

    flags = ["--step", "12", "--steps", "3", "--storage", served_storage]
    assert gray("export", ODD, "-o", tmp_path / "sent.html", *flags).code == 0
    page.goto((tmp_path / "sent.html").as_uri())
    assert shown() == live
    node(page, 1).click()
    expect(page.locator(".sketch .limit")).to_have_count(1)
    expect(page.locator("#notice")).to_be_hidden()


def test_figures_and_videos_show_the_drawing(client, served_storage, tmp_path):
    sketch = client.call("load", {"ref": ODD, "step": 12})["frame"]["sketch"]
    flags = ["--step", "12", "--storage", served_storage]
    assert gray("export", ODD, "-o", tmp_path / "step.svg", *flags).code == 0
    parts = list(ET.parse(tmp_path / "step.svg").iter())
    assert {stroke["path"] for stroke in sketch["strokes"]} <= {part.get("d") for part in parts}
    assert ODD_NAME in [part.text for part in parts]
    assert gray("record", ODD, "-o", tmp_path / "play.mp4", "--steps", "2", *flags).code == 0
    with av.open(tmp_path / "play.mp4") as video:
        picture = next(video.decode(video=0)).to_ndarray(format="rgb24").astype(int)
    assert (abs(picture - (0x8F, 0xF7, 0xE4)).max(axis=2) < 25).sum() > 100


def test_the_race_and_the_gallery_show_the_drawing(page, site):
    page.goto(f"{site}/race?left={CATCHER}&right={CHASER}")
    for side in ("left", "right"):
        expect(page.locator(f"#{side} .sketch .name.player")).to_have_text("paddle")
    page.goto(f"{site}/trees/{CATCHER}")
    card = page.locator(".card", has_text=CATCHER)
    expect(card).to_contain_text("on objects")
    cover = page.request.get(site + card.locator("img").get_attribute("src"))
    assert cover.body() != page.request.get(f"{site}/pictures/moment/{CATCHER}.png").body()
    page.wait_for_load_state("networkidle")


def test_no_gallery_tree_on_objects_opens_on_an_empty_overlay(client):
    refs = [model["ref"] for model in gray("list", "gallery", "--json").json if "objects" in model]
    for ref in [CATCHER, *refs]:
        sketch = client.call("load", {"ref": ref})["frame"]["sketch"]
        assert "outline player" in [stroke["role"] for stroke in sketch["strokes"]], ref
        assert len(sketch["tags"]) > 1, ref
