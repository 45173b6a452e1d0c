"""Names, bookmarks, clips and exported files."""

import shutil
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pytest
from helpers import ROOT, Client, gray, serving
from pages import blue_or_amber, node, open_paused, red_path, screen_of, step_to, tab
from playwright.sync_api import expect

import graybox

pytestmark = pytest.mark.usefixtures("without_plots")
HOSTILE = "</script><img src=x onerror=alert(1)>&amp;"


def downloaded(page, button, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def lit_in(svg):
    boxes = svg.findall(".//{*}rect[@stroke='#d81e2c']")
    return [int(box.get("data-node")) for box in boxes]


def own_copy(name, served_storage, profile):
    gray("profile-create", profile, "--storage", served_storage)
    shutil.copy(ROOT / f"models/{name}.safetensors", served_storage / profile)
    return f"{profile}/{name}"


@pytest.mark.parametrize("name", ["mspacman-ant", "mountaincar-tree"])
def test_a_name_with_html_stays_text_in_the_page_and_in_every_export(
    name, page, site, served_storage, tmp_path
):
    ref = own_copy(name, served_storage, f"named-{name}")
    open_paused(page, site, ref, 50, "&node=0")
    page.get_by_label("Name", exact=True).fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.locator("#sentence")).to_contain_text(f"“{HOSTILE}” says")
    tab(page, "Keep")
    page.get_by_label("Title").fill(HOSTILE)
    page.get_by_role("button", name="Add bookmark").click()
    expect(page.locator("#bookmarks")).to_contain_text(HOSTILE)
    page.reload()
    expect(page.locator("#sentence")).to_contain_text(HOSTILE)
    expect(page.locator("#jump")).to_contain_text(HOSTILE)
    shown, path = screen_of(page), red_path(page)

    tab(page, "Keep")
    figure = ElementTree.parse(downloaded(page, "SVG", tmp_path)).getroot()
    assert HOSTILE in " ".join(text.text for text in figure.findall(".//{*}text"))
    assert lit_in(figure) == path
    assert cv2.imread(str(downloaded(page, "PNG", tmp_path))).shape == (1350, 2400, 3)
    plain = ElementTree.fromstring(
        gray("export", ref, "--format", "svg", "--storage", served_storage).out
    )
    assert "</script>" in "".join(plain.itertext())

    page.get_by_role("button", name="Send…").click()
    page.keyboard.type("<b>Look")
    file = downloaded(page, "Page to send", tmp_path)
    assert str(served_storage) not in file.read_text()
    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect(page.locator("#step-count")).to_have_text("50")
    expect(page.locator("#sentence")).to_contain_text(HOSTILE)
    expect(page.locator("#moment-title")).to_have_text("<b>Look")
    expect(node(page, 0)).to_have_attribute("aria-pressed", "true")
    assert np.array_equal(screen_of(page), shown)
    assert red_path(page) == path
    node(page, 1).click()
    expect(page.locator("#chosen-title")).to_contain_text("Question 2")
    step_to(page, 51)
    page.get_by_label("Jump to a bookmark").select_option(label=f"{HOSTILE} · step 50")
    expect(page.locator("#step-count")).to_have_text("50")
    expect(page.locator("img[src=x]")).to_have_count(0)


@pytest.mark.parametrize("name", ["mspacman-ant", "mountaincar-tree"])
def test_a_saved_episode_reopens_as_it_was_even_without_its_model(name, page, site, served_storage):
    # A model of its own, so that no copy in the gallery stands in for it.
    tree = graybox.load(name)
    object.__setattr__(tree, "bias", tree.bias + 1e-4)
    ref = graybox.save(tree, f"kept-{name}", storage=served_storage)
    open_paused(page, site, ref, 80, '#edits=[{"step":70,"action":2}]')
    shown = screen_of(page)
    tab(page, "Keep")
    for title, button in ((f"../<b>{name}", "This episode"), (f"Still {name}", "This frame")):
        page.get_by_label("Title").fill(title)
        page.get_by_role("button", name=button).click()
        expect(page.locator("#clips")).to_contain_text(title)
    assert (served_storage / f"default/clips/b-{name}.clip").exists()

    page.locator("#clips").get_by_role("link", name="Still").click()
    page.get_by_role("link", name="Open it live").click()
    expect(page.get_by_role("button", name="Undo: You play")).to_be_enabled()
    assert np.array_equal(screen_of(page), shown)
    page.goto("about:blank")

    gray("remove", ref, "--yes", "--storage", served_storage)
    page.goto(f"{site}/viewer?clip=default/b-{name}")
    expect(page.locator("#step-count")).to_have_text("80")
    expect(page.locator("#recording-title")).to_have_text(f"../<b>{name}")
    expect(page.locator("#sentence")).to_contain_text("You play")
    assert np.array_equal(screen_of(page), shown)
    page.get_by_label("Moment of the game").fill("69")
    expect(page.locator("#sentence")).not_to_contain_text("You play")
    tab(page, "Keep")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove Still").click()
    expect(page.locator("#clips li")).to_have_count(1)


def test_marks_on_the_gallery_lie_in_the_storage_and_damage_is_named(storage):
    with serving(storage) as site, Client(site) as client:
        shipped = client.call("load", {"ref": "gallery/cartpole-tree"})["model"]["marks"]["names"]
        assert shipped["0"]["by"] == "model"
        named = client.call("name", {"node": 0, "text": " Tips\nover\x00 "})
        assert named["marks"]["names"] == {"0": {"text": "Tips over", "by": "user"}}
        [bookmark] = client.call("bookmark", {})["marks"]["bookmarks"]
        assert client.call("load", {"ref": "gallery/cartpole-tree"})["frame"] == named["frame"]
        assert client.call("name", {"node": 0, "text": ""})["marks"]["names"] == shipped
        assert client.call("unmark", bookmark)["marks"]["bookmarks"] == []

        ref = client.call("save", {"title": "CON"})["ref"]
        [clip], [marks] = storage.glob("default/clips/*"), storage.glob(".gallery/*.json")
        clip.write_bytes(clip.read_bytes()[:-40])
        assert "damaged" in client.call("load", {"ref": ref, "clip": True})["error"]
        marks.write_text('{"format": 2}')
        assert "Upgrade Graybox" in client.call("name", {"node": 0, "text": "x"})["error"]
        assert marks.read_text() == '{"format": 2}'


@pytest.mark.usefixtures("without_extra_games")
def test_a_figure_from_the_command_line_has_the_pages_path_and_overlay(page, site, tmp_path):
    open_paused(page, site, "gallery/spaceinvaders-ant", 130, "&node=1&overlay=evidence")
    hues = blue_or_amber(screen_of(page))
    flags = ["spaceinvaders-ant", "--step", 130, "--question", 2, "--overlay", "evidence"]
    figure = ElementTree.fromstring(gray("export", *flags, "--format", "svg").out)
    assert lit_in(figure) == red_path(page)
    assert page.locator("#sentence").inner_text()[:60] in "".join(figure.itertext())
    gray("export", *flags, "-o", tmp_path / "figure.png")
    game = cv2.imread(str(tmp_path / "figure.png"))[114:676, 1620:2370, ::-1]
    drawn = blue_or_amber(cv2.resize(game, (160, 210), interpolation=cv2.INTER_AREA).astype(int))
    assert (hues != 0).sum() > 300
    assert (drawn == hues)[hues != 0].mean() > 0.9


@pytest.mark.parametrize(
    ("name", "suffix"), [("pong-tree", "mp4"), ("pendulum-tree", "GIF"), ("mnist-ant", "gif")]
)
def test_a_video_shows_the_game_the_tree_and_its_path(name, suffix, tmp_path):
    file = tmp_path / f"game.{suffix}"
    made = gray("record", name, "-o", file, "--step", 20, "--steps", 6, "--width", 641, "--json")
    with av.open(str(file)) as video:
        frames = np.array([f.to_ndarray(format="rgb24") for f in video.decode(video=0)], int)
    assert len(frames) == made.json["frames"] == 6
    tree, game = frames[:, 30:310, :425], frames[:, 30:180, 435:]
    assert ((abs(tree - [216, 30, 44]) < 60).all(axis=3).sum(axis=(1, 2)) > 60).all()
    assert abs(game[0] - game[-1]).max() > 60


def test_a_tree_that_is_not_stored_is_exported_as_a_page(page, tmp_path):
    tree = graybox.distill(graybox.generate("mountaincar-rules", steps=400), "cart", rounds=0)
    graybox.export(tree, output=tmp_path / "tree.html")
    page.goto((tmp_path / "tree.html").as_uri())
    page.get_by_label("Speed").select_option("60")
    page.get_by_role("button", name="Play").click()
    score = f"{graybox.evaluate(tree, episodes=1).mean:.0f}".replace("-", "\N{MINUS SIGN}")
    expect(page.locator("#game-over")).to_contain_text(score)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("record pong-oracle", "Only a tree"),
        ("record cartpole-tree -o game.avi", "mp4, gif"),
        ("record mountaincar-tree --step 500", "earlier --step"),
        ("record cartpole-tree --question 2", "1 questions"),
        ("record cartpole-tree --steps 10001", "1 to 10,000"),
        ("export cartpole-tree -o game.mp4", "gray record"),
        ("export cartpole-tree --format png", "--output"),
        ("export cartpole-tree --step 3", "svg, png and html"),
    ],
)
def test_a_wrong_export_names_the_remedy_and_leaves_no_file(words, remedy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert remedy in gray(*words.split()).refusal
    assert not list(tmp_path.iterdir())
