"""Routes find a model by its exact name, and a report finds its models by their content."""

import shutil

import pytest
import requests
from helpers import SAMPLES, gray
from playwright.sync_api import expect

from graybox.store.storage import Storage
from graybox.store.study_results import read_study


@pytest.fixture
def small(studied_once, served_storage):
    shutil.copytree(studied_once / "storage/small", served_storage / "small", dirs_exist_ok=True)
    yield Storage(served_storage).profile("small")
    shutil.rmtree(served_storage / "small")


def test_download_rename_and_remove_take_the_model_of_that_very_name(site, small):
    oracle, dataset = (SAMPLES / "format-1/default" / f for f in ("oracle.zip", "play.dataset"))
    small.add_copy("oracle", "agent", oracle)
    small.add_copy("dataset", "agent.zip", dataset)
    url = f"{site}/api/models/small/agent.zip"
    with requests.Session() as api:
        api.headers["X-CSRF-Token"] = api.get(f"{site}/api/csrf").json()["token"]
        assert api.get(url).content == dataset.read_bytes()
        assert api.patch(url, json={"name": "play"}).ok
        assert api.get(url).content == oracle.read_bytes()
        assert api.patch(f"{site}/api/models/small/play", json={"name": "agent.zip"}).ok
        assert api.delete(url).ok
    assert [path.name for path in small.folder.glob("agent*")] == ["agent.zip"]


@pytest.mark.usefixtures("without_plots")
def test_a_reports_links_follow_a_rename_and_never_lead_to_another_model(
    site, small, served_storage, page, tmp_path
):
    storage, trees = Storage(served_storage), read_study(small).tasks[0].trees
    moved, replaced = (storage.resolve_stored(tree.ref) for tree in (trees[1], trees[-1]))

    def open_report():
        page.goto(f"{site}/reports/small")
        page.get_by_text("All trees").click()

    def link(name):
        return page.get_by_role("link", name=name, exact=True)

    open_report()
    old_links = [link(entry.name).get_attribute("href") for entry in (moved, replaced)]
    storage.rename(moved, "mine")
    storage.remove(replaced)
    for entry in (moved, replaced):
        small.add_copy("tree", entry.name, SAMPLES / "format-1/default/rules.safetensors")

    open_report()
    expect(link("mine")).to_be_visible()
    expect(page.get_by_role("cell", name=f"{replaced.name} (removed)")).to_be_visible()
    expect(link(moved.name).or_(link(replaced.name))).to_have_count(0)
    assert replaced.card.id not in page.content()
    page.goto(site + old_links[0])
    expect(page.locator("#subtitle")).to_contain_text("small/mine")
    page.goto(site + old_links[1])
    expect(page.get_by_text("replaced")).to_be_visible()

    gray("report", "small", "-o", tmp_path / "out.html", "--storage", served_storage)
    table = (tmp_path / "out-tables/trees.csv").read_text("utf-8")
    assert (",mine," in table, table.count("(removed)")) == (True, 1)
    served = requests.get(f"{site}/api/studies/small", timeout=60).json()["tasks"][0]["trees"]
    assert (served[1]["ref"], served[-1]["is_gone"]) == ("small/mine", True)
