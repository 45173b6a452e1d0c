"""The notebook of the second tutorial, in a real Jupyter kernel."""

import re
import runpy
from base64 import b64decode
from io import BytesIO

import nbformat
import pytest
from helpers import ROOT
from nbclient import NotebookClient
from PIL import Image

import graybox

NOTEBOOK = ROOT / "examples/own-agent.ipynb"


def code_cells(notebook):
    return {cell.id: cell for cell in notebook.cells if cell.cell_type == "code"}


def printed(cell):
    return "".join(output.text for output in cell.outputs if output.get("name") == "stdout")


def picture(cell):
    [output] = cell.outputs
    return b64decode(output.data["image/png"])


def test_the_tutorial_shows_the_notebooks_code_and_its_stored_outputs():
    page = (ROOT / "docs/own-agent.md").read_text("utf-8")
    shown = re.findall(r"```python\n(.*?)\n```\n(?:\n```text\n(.*?)\n```)?", page, re.S)
    cells = code_cells(nbformat.read(NOTEBOOK, 4))
    assert shown == [(cell.source, printed(cell).strip()) for cell in cells.values()]
    assert picture(cells["draw"]) == (ROOT / "docs/pictures/cartpole-tree.png").read_bytes()


@pytest.mark.slow
def test_the_notebook_makes_a_tree_that_balances_the_pole(tmp_path, storage):
    notebook = nbformat.read(NOTEBOOK, 4)
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
    cells = code_cells(notebook)
    outputs = [output for cell in cells.values() for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []

    [saved] = storage.glob("default/*.safetensors")
    tree = graybox.load(saved.stem)
    assert tree.leaves == 2
    assert "faithful" in tree.front
    assert printed(cells["explain"]).strip() == graybox.export(tree, "text").strip()
    assert Image.open(BytesIO(picture(cells["draw"]))).width > 300
    assert f"/viewer?model=default/{saved.stem}" in cells["watch"].outputs[0].data["text/html"]

    # Another processor trains another agent, so the floors lie well under the page's figures.
    score, agent_score, fidelity = map(int, re.findall(r"\d+", printed(cells["audit"]))[:3])
    assert min(score, agent_score) > 200
    assert fidelity > 60
    act = runpy.run_path(str(tmp_path / "pole_policy.py"))["act"]
    assert graybox.evaluate(act, "CartPole-v1", episodes=10).mean == pytest.approx(score, abs=0.5)
