"""A figure, a page or a video of a what-if shows the change, and names it."""

from base64 import b64decode
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
from helpers import gray, needs_gallery_taxi

from graybox.exports.session_download import download_of
from graybox.play.edits import Edit
from graybox.replay.messages import ExportRequest, LoadRequest
from graybox.replay.pictures import decode_png
from graybox.replay.session import Session
from graybox.store.storage import Storage


def figure_of(name, step, *edits, overlay="weights"):
    session = Session(Storage(), LoadRequest(ref=f"gallery/{name}", step=step, edits=edits))
    content = download_of(session, ExportRequest(format="svg", overlay=overlay)).content
    return ElementTree.fromstring(content)


def words_in(figure):
    return " ".join(text.text for text in figure.findall(".//{*}text") if text.text)


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([Edit(9, held=((2, 0.15),))], "What if: angle is held at 0.15 rad."),
        ([Edit(9, forced=((0, True),))], "What if: question 1 must say yes."),
        ([Edit(9, action=0)], "What if: you play Push left."),
        (
            [Edit(4, action=0), Edit(5, action=None)],
            "What if: the game was first changed at step 4.",
        ),
        ([Edit(8, forced=((0, False),))], "must say no. The game was first changed at step 8."),
        ([Edit(10, action=0)], None),
        ([Edit(0, mode="hard")], None),
    ],
)
def test_a_figure_names_each_change_that_bears_on_its_step(edits, words):
    figure = figure_of("cartpole-tree", 9, *edits)
    assert (words in words_in(figure)) if words else ("What if" not in words_in(figure))
    is_tinted = figure.find(".//{*}rect[@data-node='0']").get("fill") != "#fff"
    assert is_tinted == ("must say" in (words or ""))


@needs_gallery_taxi
def test_a_held_category_is_named_once():
    features = Session(Storage(), LoadRequest(ref="gallery/taxi-tree")).model.features
    flags = [at for at, feature in enumerate(features) if feature.group == "destination"]
    held = tuple((at, float(at == flags[1])) for at in flags)
    words = words_in(figure_of("taxi-tree", 0, Edit(0, held=held)))
    assert f"What if: destination is held at {features[flags[1]].label}." in words


@pytest.mark.parametrize("overlay", ["none", "evidence"])
def test_erased_cells_are_chequered_on_the_picture(overlay):
    def picture_in(figure):
        url = figure.findall(".//{*}image")[-1].get("href")
        return decode_png(b64decode(url.split(",")[1]))

    top_rows = tuple(range(2 * 28))
    figure = figure_of("mnist-sdt", 3, Edit(0, erased=top_rows), overlay=overlay)
    assert "What if: the picture is erased in 56 cells." in words_in(figure)
    assert "first changed" not in words_in(figure)
    picture = picture_in(figure)
    edge = len(picture) * 2 // 28
    assert set(np.unique(picture[: edge - 1, :, :3])) == {128, 160}
    assert not np.isin(picture[edge + 2, :, 0], [128, 160]).any()


def test_the_command_line_draws_the_same_what_if_as_a_tab():
    edits = (Edit(3, action=1), Edit(5, action=None, held=((3, -0.5),)))
    flags = ["--step", 7, "--edits", msgspec.json.encode(edits).decode(), "--format", "svg"]
    exported = ElementTree.fromstring(gray("export", "cartpole-tree", *flags).out)
    shown = figure_of("cartpole-tree", 7, *edits)
    assert ElementTree.tostring(exported) == ElementTree.tostring(shown)


@pytest.mark.parametrize(
    ("edits", "remedy"),
    [("[{step:3}]", "with its quotes"), ('[{"step": 0, "held": [[9, 1]]}]', "another model")],
)
def test_wrong_edits_are_refused_and_leave_no_video(edits, remedy, tmp_path):
    assert (
        remedy
        in gray("record", "cartpole-tree", "--edits", edits, "-o", tmp_path / "a.gif").refusal
    )
    assert not list(tmp_path.glob("*.gif"))
