"""The manual's applied case, by its own commands, with a shorter search."""

import re
import shlex

import pytest
from helpers import ROOT, gray

import graybox

PAGE = (ROOT / "docs/battery.md").read_text("utf-8")
BRIEFLY = {
    "explain": ["--effort", "0.1", "--keep", "95", "--max-leaves", "4"],
    "audit": ["--episodes", "20", "--part-episodes", "2"],
    "compare": ["--episodes", "10"],
}


@pytest.mark.slow
def test_the_required_tree_breaks_no_limit_and_keeps_nine_tenths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = {}
    for command in re.findall(r"^\$ gray (.*)", PAGE, re.M):
        verb, ref, *rest = shlex.split(command)
        results[verb, ref] = result = gray(verb, ref, *rest, *BRIEFLY.get(verb, []))
        assert result.code == int((verb, ref) == ("check", "first")), (command, result.err)
    assert results["check", "first"].out.count("broken: ") == 2
    assert "Rules proved, no cost seen." in results["audit", "safe"].out
    assert '"never Charge when soc > 90"' in (tmp_path / "safe.c").read_text()

    safe = graybox.load("safe")
    cost = graybox.evaluate(safe).info["cost"]
    assert (cost.model.nonzero_steps, cost.model.steps) == (0, 9_600)
    assert cost.oracle.nonzero_steps > 0
    assert safe.lineage.search.verdict.kept > 90


def test_the_page_shows_the_gallerys_tree():
    assert graybox.export("battery-tree") in PAGE
