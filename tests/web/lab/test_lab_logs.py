"""The Lab shows a log's columns before it imports the log."""

import gzip
import re
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import requests
from helpers import files_in, gray, wait_until
from logged_play import ACTIONS, POS, STEPS, VEL, frame
from pages import check, open_paused
from playwright.sync_api import expect

import graybox

PATIENT = {"timeout": 120_000}
ODD = "<img src=x onerror=alert(1)>"


@pytest.fixture
def lab(page, site, served_storage, request):
    gray("profile-create", name := f"logs{len(request.node.name)}", "--storage", served_storage)
    page.goto(f"{site}/lab")
    page.get_by_label("Profile").select_option(name)
    yield page
    with requests.Session() as api:
        api.headers["X-CSRF-Token"] = api.get(f"{site}/api/csrf").json()["token"]
        for job in api.get(f"{site}/api/jobs").json() * 2:
            api.delete(f"{site}/api/jobs/{job['id']}")
        api.delete(f"{site}/api/profiles/{name}").raise_for_status()


def choose(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("#import input[multiple]").set_input_files(file)


def test_a_logs_roles_are_shown_changed_and_imported(lab, served_storage):
    table = frame(action=None, u=ACTIONS - 1, step=np.arange(STEPS), **{ODD: POS[::-1]})
    before = files_in(served_storage).keys()
    choose(lab, "my play.csv.gz", gzip.compress(table.to_csv(index=False).encode()))
    problem, accept = lab.locator("#import .problem"), lab.get_by_role("button", name="Import the")
    expect(problem).to_contain_text("Name the action with its menu in the table", **PATIENT)
    expect(accept).to_be_disabled()
    expect(lab.get_by_label("Role of step")).to_have_value("left out")
    expect(lab.get_by_role("row", name="step")).to_contain_text("it counts the steps")
    assert files_in(served_storage).keys() == before
    lab.get_by_label("Role of u").select_option("action")
    lab.get_by_label(f"Role of {ODD}").select_option("left out")
    expect(lab.locator("#log-remarks")).to_contain_text("Features: pos, vel.", **PATIENT)
    expect(lab.locator("#log-remarks")).to_contain_text("Action -1, Action 0, Action 1")
    for width in (375, 1280):
        lab.set_viewport_size({"width": width, "height": 800})
        check(lab, "#import")
    accept.click()
    card = lab.locator(".job").first
    expect(card).to_contain_text(re.compile(r"Saved logs\d+/my play\. 300 steps"), **PATIENT)
    expect(lab.locator("#log")).to_be_hidden()
    card.get_by_role("button", name="Explain it").click()
    lab.locator("#explain > button").click()
    expect(card).to_contain_text("Always choosing the commonest action matches", **PATIENT)
    expect(card).to_contain_text("By action, it matches Action -1 100 %")


def test_a_workbooks_sheet_and_the_environment_are_chosen_before_the_import(lab):
    with pd.ExcelWriter(content := BytesIO()) as book:
        frame(pos=None).to_excel(book, sheet_name="Monday", index=False)
        frame()[["vel", "pos", "action"]].to_excel(book, sheet_name="Tuesday", index=False)
    choose(lab, "week.xlsx", content.getvalue())
    problem = lab.locator("#import .problem")
    expect(problem).to_have_text(re.compile("^week.xlsx has a table .* the field Sheet"), **PATIENT)
    lab.get_by_label("Sheet").select_option("Tuesday")
    lab.locator("#import-env").fill("MountainCar-v0")
    lab.locator("#import-env").blur()
    expect(lab.locator("#log-rows tr").first).to_contain_text("velocity of MountainCar", **PATIENT)
    expect(problem).to_be_hidden()
    lab.locator("#log-cancel").click()
    expect(lab.get_by_text("Drop your agent here")).to_be_visible()
    expect(lab.locator(".job")).to_have_count(0)


def test_a_program_may_upload_a_log_without_looking_at_it(lab, site):
    with requests.Session() as api:
        api.headers["X-CSRF-Token"] = api.get(f"{site}/api/csrf").json()["token"]
        files, form = (
            {"files": ("a.csv", frame().to_csv())},
            {"profile": lab.get_by_label("Profile").input_value()},
        )
        api.post(f"{site}/api/uploads", form, files=files).raise_for_status()
        job = wait_until(lambda: (job := api.get(f"{site}/api/jobs").json()[-1])["ref"] and job)
        assert "it has no title" in job["log"]
        wrong = api.post(f"{site}/api/columns", {"columns": '{"roles": {"a": "x"}}'}, files=files)
        assert (wrong.status_code, "columns cannot be read" in wrong.text) == (400, True)
        assert api.post(f"{site}/api/columns", files={"files": ("a.zip", b"")}).json() is None


def test_the_viewer_shows_a_logs_words_and_keeps_its_scale_beside_a_wild_reading(
    page, site, served_storage
):
    table = frame(pos=np.where(VEL < -1.8, -999_999, POS), light=np.where(VEL > 0, "green", "red"))
    tree = graybox.distill(table, "cart", ignore="vel")
    ref = graybox.save(tree, "from-log", storage=served_storage)
    open_paused(page, site, ref)
    expect(page.locator("body")).to_contain_text(re.compile("light is (red|green)"))
    [(low, high), *_] = requests.get(f"{site}/api/states/{ref}").json()["oracle"]["extents"]
    assert -7 < low < high <= 2
    gray("remove", ref, "--storage", served_storage, typed="y\n")


def test_a_text_of_rules_is_no_log_and_borrows_the_objects_of_a_tree(lab):
    lab.get_by_label("Rules like").select_option("gallery/pong-objects")
    choose(lab, "mine.txt", b"if ball landing > 4 px:\n  Down\nelse:\n  Up\n")
    job = lab.locator(".job").first
    expect(job).to_contain_text("/mine.", **PATIENT)
    expect(job.get_by_role("link", name="Watch it play")).to_be_visible()
    expect(lab.locator("#models")).to_contain_text("2 leaves, 4 numbers")
