import csv
import json
import re
import shutil
from statistics import fmean
from urllib.request import urlopen

import pytest
from helpers import TASK, gray
from pages import check
from playwright.sync_api import expect

FIGURES = {"nodes", "phi", "samples", "returns", "quantiles", "actions", "oracles", "training"}
FIGURES |= {"rounds", "fitting", "numbers"}


@pytest.fixture
def studied(studied_once, served_storage):
    shutil.copytree(studied_once / "storage/small", served_storage / "small", dirs_exist_ok=True)
    yield json.loads((served_storage / "small/study.json").read_text("utf-8"))["tasks"][0]
    shutil.rmtree(served_storage / "small")


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_tables_hold_the_studys_numbers_and_no_formula(studied, served_storage, tmp_path, site):
    words = ["report", "--storage", served_storage, "--output", tmp_path / "out.html"]
    assert gray(*words).code == 0
    assert "--force" in gray(*words).refusal
    oracle, chance = (
        fmean(s["returns"]) for s in (studied["oracles"][1]["scores"], studied["chance"])
    )
    carts = fmean(fmean(t["scores"]["returns"]) for t in studied["trees"] if t["type"] == "cart")
    row = rows_in(tmp_path / "out-tables/by-type.csv")[0]
    assert (row["Task"], row["Type"], row["Trees"]) == (f"'{TASK}", "cart", "4")
    expected = [carts, 100 * (carts - chance) / (oracle - chance)]
    assert [float(row["Score"]), float(row["Kept %"])] == pytest.approx(expected, rel=1e-5)
    final = rows_in(tmp_path / "out-tables/comparison.csv")
    assert float(final[0]["From"]) < oracle < float(final[0]["To"])
    assert int(final[-2]["Nodes"]) <= 3
    listed = [int(row["Numbers"]) for row in rows_in(tmp_path / "out-tables/trees.csv")]
    assert listed == [tree["complexity"]["numbers"] for tree in studied["trees"]]
    with urlopen(f"{site}/reports/small/by-type.csv") as served:
        assert served.read() == (tmp_path / "out-tables/by-type.csv").read_bytes()


def test_the_file_draws_every_figure_offline_and_a_point_opens_its_tree(
    studied, served_storage, tmp_path, site, page
):
    flags = ["--storage", served_storage, "--port", site.rpartition(":")[2]]
    gray("report", "small", "-o", tmp_path / "out.html", *flags)
    page.context.set_offline(True)
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(len(FIGURES))
    assert set(page.locator(".plot").evaluate_all("a => a.map(p => p.dataset.figure)")) == FIGURES
    expect(page.locator("h2")).to_have_text(TASK)
    expect(page.locator("img[src=x]")).to_have_count(0)
    page.context.set_offline(False)
    with page.expect_popup() as opened:
        page.locator("[data-figure=nodes] .point").last.click(force=True)
    expect(opened.value.locator("#subtitle")).to_contain_text("small/")
    opened.value.close()


@pytest.mark.usefixtures("without_plots")
def test_the_reports_page_shows_the_same_and_the_gallery_only_the_chosen(studied, site, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{site}/reports")
    page.get_by_role("link", name=TASK).click()
    expect(page.locator("h2")).to_have_text(TASK)
    expect(page.locator(".plot")).to_have_count(len(FIGURES))
    check(page)
    page.get_by_role("link", name="Gallery").click()
    page.get_by_role("link", name=re.compile(r"for Mountain car$")).last.click()
    expect(page.locator(".glossary")).to_be_visible()
    assert 1 <= page.locator('.card[href*="model=small"]').count() <= 2
    page.close()  # Its pictures may still be loading when the study is removed.


def test_no_study_and_a_damaged_one_name_the_remedy(storage):
    assert "`gray run` makes one" in gray("report").refusal
    gray("profile-create", "cut")
    (storage / "cut/study.json").write_text('{"format": 1, "name"')
    assert "Run its experiment again" in gray("report").refusal
