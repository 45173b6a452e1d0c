"""One module of a user's own is all that a new fitter needs. It stays out of this process."""

import re
import subprocess

import pytest
from helpers import GRAY, ROOT, gray, serving
from pages import open_paused, red_path, step_to, tab
from playwright.sync_api import expect

import graybox

IMPORT = ["--import", str(ROOT / "tests/fitters/stump_fitter.py")]
RULES = "if velocity > 0:  # question 1\n    Push right  # leaf 2\nelse:\n    Push left  # leaf 1\n"
STUDY = """
episodes = 3
choice_episodes = 2
oracles = [{ use = "mountaincar-rules" }]
datasets = [{ steps = 400 }]
trees = [{ type = ["stump", "cart"], column = 1, rounds = 1, round_steps = 200 }]
"""


def run(*words):
    done = subprocess.run([*GRAY, *map(str, words)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def dataset():
    return gray("generate", "mountaincar-rules", 400, "--name", "play", "--json").json["ref"]


def test_it_shows_in_help_with_its_own_flag():
    shown = " ".join(run("help", "distill", *IMPORT).stdout.split())
    assert "stump It asks whether one feature is above zero." in shown
    assert re.search(
        r"--column \S+ For stump. The feature whose sign is asked. \[default: 0\]", shown
    )


@pytest.mark.slow
def test_it_distils_and_its_tree_exports_and_scores_without_it(dataset):
    done = run("distill", dataset, "stump", "--column", 1, "--epochs", 2, "--rounds", 1, *IMPORT)
    assert "Warning: --epochs is for sdt and ant, so stump ignores it." in done.stderr
    shown = gray("show", "MountainCar-v0_stump_2", "--json").json
    assert (shown["type"], shown["settings"]["column"]) == ("stump", 1)
    assert graybox.export(shown["ref"], "text") == RULES
    assert graybox.evaluate(shown["ref"], episodes=5).mean > -150


@pytest.mark.usefixtures("without_plots", "without_extra_games")
def test_the_lab_offers_it_and_its_tree_plays_in_the_viewer(dataset, storage, page):
    with serving(storage, 0, *IMPORT) as site:
        page.goto(f"{site}/lab")
        tab(page, "Distil")
        page.locator("#distill summary").click()
        expect(page.locator("#distill-kind")).to_have_value("oblique")
        expect(page.locator("#distill-column")).to_be_hidden()
        page.locator("#distill-kind").select_option("stump")
        expect(page.locator("#distill-sparsity")).to_be_hidden()
        for field, value in (("column", "1"), ("rounds", "0"), ("name", "mine")):
            page.locator(f"#distill-{field}").fill(value)
        page.locator("#distill > button").click()
        expect(page.locator(".job .badge")).to_have_text("done", timeout=120_000)
        expect(page.locator(".job")).not_to_contain_text("Warning")
        assert graybox.export("mine", "text") == RULES

        open_paused(page, site, "default/mine", step=5)
        step_to(page, 6)
        expect(page.locator('.node[data-node="0"]')).to_contain_text("velocity")
        assert len(red_path(page)) == 2
        page.close()


@pytest.mark.slow
def test_it_runs_in_a_study_whose_report_does_not_need_it(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    done = run("run", tmp_path / "study.toml", "--workers", 1, *IMPORT)
    assert "column is for stump, so cart ignores it." in done.stderr
    assert gray("report", "study", "--output", tmp_path / "report.html").code == 0
    assert "stump, rounds 1, round_steps 200, column 1" in (tmp_path / "report.html").read_text(
        "utf-8"
    )
    by_type = (tmp_path / "report-tables/by-type.csv").read_text("utf-8")
    assert re.findall(r"(?m)^MountainCar-v0,(\w+),", by_type) == ["cart", "stump"]
