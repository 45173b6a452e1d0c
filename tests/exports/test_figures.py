"""Figures show each leaf's share of play, keep their names as text, and keep to their size."""

import re
import subprocess
from dataclasses import replace
from io import BytesIO
from itertools import combinations, islice
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from helpers import gray, random_rule_tree
from PIL import Image
from pypdf import PdfReader
from shipped import ODD_ACTIONS, ODD_FEATURES, chain, oddly_named, tool, tree_of_shape

import graybox
from graybox.envs.episode_starts import Start
from graybox.exports.figure_files import as_png
from graybox.exports.tex_spelling import tex_text
from graybox.exports.tree_diagram import svg_document, svg_text
from graybox.play.rollout import play
from graybox.trees.tree_shape import TreeShape

WIDE_NAMES = ["电池荷电状态" * 5, "バッテリー残量", "배터리 충전 상태", "מהירות הרוח", "🔋" * 9]


def lines_of(svg):
    return [text.text or "" for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def boxes_of(svg):
    return [
        [float(box.get(key)) for key in ("x", "y", "width", "height")]
        for box in ElementTree.fromstring(svg).findall(".//{*}rect[@data-node]")
    ]


def page_of(pdf):
    [page] = PdfReader(BytesIO(pdf)).pages
    return page


def compiled(tex, folder):
    (folder / "main.tex").write_text(tex, "utf-8")
    command = [tool("pdflatex"), "-halt-on-error", "-interaction=batchmode", "main.tex"]
    code = subprocess.run(command, cwd=folder, capture_output=True).returncode
    log = (folder / "main.log").read_text("latin-1")
    assert code == 0, log[-2000:]
    assert "Missing character" not in log
    return page_of((folder / "main.pdf").read_bytes())


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.mark.slow
def test_each_leaf_shows_its_share_of_the_trees_own_play(tmp_path):
    tree = graybox.load("lunarlander-tree")
    moves = islice(play(tree, map(Start, range(100)), emulators=1), 1500)
    leaves = tree.hard_leaves(np.array([move.observations[0] for move in moves]))
    expected = [f"{share:.0f} %" for share in np.bincount(leaves) / 15]
    svg, tikz = (graybox.export(tree, name) for name in ("svg", "tikz"))
    step = gray("export", "lunarlander-tree", "--step", 3, "--format", "svg").out
    pages = page_of(graybox.export(tree, "pdf")), compiled(tikz, tmp_path)
    texts = ["\n".join(lines_of(own)) for own in (svg, step)] + [p.extract_text() for p in pages]
    for text in texts:
        assert re.findall(r"\b\d+ %", text) == expected
        assert "1,500movesofitsownplay" in squeezed(text)


def test_a_tree_without_a_game_says_what_its_shares_are_of(tmp_path):
    seen = np.arange(400.0)[:, None] % 4
    np.savez(tmp_path / "log.npz", observations=seen, actions=(seen[:, 0] > 2).astype(int))
    tree = graybox.distill(tmp_path / "log.npz", "cart", max_leaves=2)
    text = " ".join(lines_of(graybox.export(tree, "svg")))
    assert sorted(re.findall(r"\d+ %", text)) == ["25 %", "75 %"]
    assert "recorded steps that it was fitted to, not of its own play" in text
    assert "%" not in " ".join(lines_of(graybox.export(replace(tree, examples=None), "svg")))


def test_the_pdf_is_vector_and_every_figure_prints_the_trees_own_numbers(tmp_path):
    tree = random_rule_tree(0, "Pendulum-v1")
    tree = replace(tree, bias=tree.bias + 1234.56789, values=tree.values.round(3))
    graybox.export(tree, output=tmp_path / "tree.pdf")
    graybox.export(tree, output=tmp_path / "tree.tikz")
    pdf = page_of((tmp_path / "tree.pdf").read_bytes())
    assert not pdf.images
    arrays = tree.weights, tree.bias, tree.values, tree.slopes
    own = {repr(number) for array in arrays for number in abs(array).ravel().tolist() if number % 1}
    for page in (pdf, compiled((tmp_path / "tree.tikz").read_text("utf-8"), tmp_path)):
        assert set(re.findall(r"\d+\.\d+", page.extract_text())) == own


def test_names_stay_text_in_pdf_and_tikz(tmp_path):
    tree = oddly_named(random_rule_tree(2))
    tree = replace(tree, values=np.eye(4)[np.arange(8) % 4])
    plain = [*ODD_FEATURES[:4], *ODD_ACTIONS[:2], ODD_ACTIONS[3], "a--b ~|_#&"]
    in_pdf = squeezed(page_of(graybox.export(tree, "pdf")).extract_text())
    assert all(squeezed(name) in in_pdf for name in [*plain, "größe θ", "电池荷电状态"])
    tikz = graybox.export(tree, "tikz")
    in_tikz = squeezed(compiled(tikz, tmp_path).extract_text())
    assert all(squeezed(name) in in_tikz for name in [*plain, "[U+7535 6C60 8377 7535 72B6 6001]"])
    assert "{电池荷电状态}" in tikz


def test_a_document_takes_in_the_tikz_file_and_any_letter(tmp_path):
    gray("export", "cartpole-tree", "-o", tmp_path / "tree.tex")
    letters = "\n".join(tex_text(chr(code)) for code in [*range(0x400), *range(0x2000, 0x2270)])
    document = (
        "\\documentclass{article}\\usepackage{tikz}\\pagestyle{empty}\\begin{document}\n"
        "Before \\resizebox{3cm}{!}{\\input{tree}}\\par\\input{tree}\\par after\n"
        f"\\sbox0{{\\ttfamily {letters.replace(chr(10), '{}%' + chr(10))}}}\\end{{document}}"
    )
    text = squeezed(compiled(document, tmp_path).extract_text())
    assert re.fullmatch("Before.*after", text)
    assert text.count("itsownplay") == 2


def test_a_name_that_runs_leftwards_does_not_turn_its_formula_around():
    def ink(line):
        picture = Image.open(BytesIO(as_png(svg_document(200, 20, svg_text(line, 0, 15)), 1)))
        return np.array(picture.convert("L"))[:, 32:]

    assert np.array_equal(ink("سرعة > 5 - 30"), ink("abcd > 5 - 30"))
    assert ink("abcd > 5 - 30").min() < 128


@pytest.mark.parametrize("name", WIDE_NAMES)
def test_wide_scripts_stay_within_their_boxes(name):
    tree = tree_of_shape(TreeShape.full(0))
    actions = [f"{name}{number}" for number in range(4)]
    svg = graybox.export(replace(tree, env=tree.env.with_names(None, actions)), "svg")
    [(x, y, width, height)] = 1.5 * np.array(boxes_of(svg))
    rows = np.array(Image.open(BytesIO(as_png(svg))).convert("L"))[int(y) : int(y + height)]
    inked = np.flatnonzero((rows < 100).any(axis=0))
    assert x < inked[0] < x + width / 3 < inked[-1] < x + width


@pytest.mark.parametrize("shape", [TreeShape.full(4), chain(9), chain(5).split(0).split(2)])
def test_no_two_boxes_overlap(shape):
    boxes = boxes_of(graybox.export(tree_of_shape(shape, "Acrobot-v1"), "svg"))
    assert len(boxes) == shape.nodes
    for (x, y, width, height), (left, top, across, down) in combinations(boxes, 2):
        assert x + width < left or left + across < x or y + height < top or top + down < y


@pytest.mark.slow
@pytest.mark.parametrize("shape", [TreeShape.full(10), chain(64)])
def test_every_figure_of_a_huge_tree_keeps_to_its_size(shape, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graybox.save(tree_of_shape(shape, "CartPole-v1"), "huge")
    for words in ("t.svg", "t.png", "t.pdf", "step.png --step 2", "step.pdf --step 2"):
        assert gray("export", "huge", "-o", *words.split()).code == 0
    svg = ElementTree.parse("t.svg").getroot()
    assert 5000 < max(int(svg.get("width")), int(svg.get("height"))) <= 8000
    assert len(svg.findall("{*}rect[@data-node]")) == shape.nodes
    with Image.open("t.png") as whole, Image.open("step.png") as step:
        assert 1000 < max(whole.size) <= 8000
        assert whole.width * whole.height <= 24_000_000
        assert step.size == (2400, 1350)
    assert max(PdfReader("t.pdf").pages[0].mediabox) <= 6000
    assert list(PdfReader("step.pdf").pages[0].mediabox) == [0, 0, 1200, 675]
    gray("record", "huge", "-o", "huge.mp4", "--steps", 2, "--width", 640)
    with av.open("huge.mp4") as video:
        assert (video.streams.video[0].width, video.streams.video[0].height) == (640, 360)


@pytest.mark.slow
def test_tikz_compiles_a_tree_that_is_larger_than_tex_can_hold(tmp_path):
    tree = tree_of_shape(TreeShape.full(10), "CartPole-v1")
    tree = replace(tree, env=tree.env.with_names(None, ["left" * 100, "right" * 80]))
    page = compiled(graybox.export(tree, "tikz"), tmp_path)
    assert page.mediabox.width == pytest.approx(6000, abs=30)
    assert "branchesarefolded" in squeezed(page.extract_text())


def test_a_name_of_any_length_keeps_a_figure_to_its_size():
    tree = tree_of_shape(TreeShape.full(0), "CartPole-v1")
    tree = replace(tree, env=tree.env.with_names(None, ["left" * 40_000, "back" * 40_000]))
    assert ElementTree.fromstring(graybox.export(tree, "svg")).get("height") == "8000"
    with pytest.raises(graybox.GrayboxError, match="Export a pdf"):
        graybox.export(tree, "tikz")
