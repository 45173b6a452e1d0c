import json
import re
import shutil
from http.client import HTTPConnection
from io import BytesIO
from zipfile import ZipFile

import pytest
import requests
from helpers import ROOT, files_in, gray, has_ended, wait_until, zoo_agent
from lab_page import PATIENT, answer, finished, newest, submit, workers
from pages import check, tab
from playwright.sync_api import expect

import graybox

pytestmark = pytest.mark.usefixtures("without_plots", "api")


def test_a_dropped_zoo_folder_becomes_a_playing_tree(lab, profile):
    folder, session = zoo_agent("ppo/MountainCar-v0"), lab.context.new_cdp_session(lab)
    data = {"items": [], "files": [str(folder.resolve())], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 250, "data": data})
    expect(newest(lab)).to_contain_text("Import MountainCar-v0_1")
    expect(finished(lab)).to_contain_text("Normalising observations with MountainCar-v0_1/")
    newest(lab).get_by_role("button", name="Explain it").click()
    submit(lab, "explain", keep=50, effort=0.1, episodes=10, name="my car")
    expect(finished(lab)).to_contain_text(f"Saved {profile}/my car. The tree (2 leaves, ")
    expect(lab.locator("#models li", has_text="my car")).to_contain_text("scores")
    check(lab)
    newest(lab).get_by_role("link", name="Watch it play").click()
    expect(lab.locator("#step-count")).to_have_text(re.compile(r"\d\d"))
    expect(lab.locator("#subtitle")).to_contain_text(f"{profile}/my car")


def test_a_job_outlives_its_tab_and_cancelling_leaves_no_process_or_file(
    lab, tabs, site, served_storage
):
    # The server may still hold the worker that scored another test's draft.
    before, idle = files_in(served_storage), set(workers())
    tab(lab, "Train")
    submit(lab, "train", steps="4M")
    lab.close()
    (page := tabs.new_page()).goto(f"{site}/lab")
    expect(newest(page).locator("polyline")).to_be_attached(**PATIENT)
    expect(newest(page)).to_contain_text(re.compile(r"of 4,000,000 · score \d"))
    expect(newest(page).locator("details pre")).to_contain_text("Training:")
    [worker] = set(workers()) - idle
    newest(page).get_by_role("button", name="Cancel").click()
    expect(newest(page).locator(".badge")).to_have_text("cancelled")
    wait_until(lambda: files_in(served_storage) == before)
    assert has_ended(worker)
    assert set(workers()) <= idle


def test_recording_and_distilling_with_a_preview_of_the_view(lab, profile, served_storage):
    tab(lab, "Record")
    submit(lab, "generate", source="gallery/pong-tree", steps=400)
    finished(lab).get_by_role("button", name="Distil it").click()
    captions, plane = lab.locator("#distill figcaption"), lab.locator("#distill .preview img").last
    expect(captions).to_have_text(["The screen", "brightness", "motion"])
    lab.locator("#distill-view").select_option("gray")
    expect(captions).to_have_count(2)
    plain = plane.get_attribute("src")
    lab.locator("#distill-threshold").select_option("binary")
    expect(plane).not_to_have_attribute("src", plain)
    lab.set_viewport_size({"width": 375, "height": 700})
    submit(lab, "distill", kind="sdt", depth=1, rounds=0, epochs=1, name="binary")
    finished(lab)
    check(lab, "#distill")
    tree = graybox.load(f"{profile}/binary", storage=served_storage)
    assert (tree.settings["threshold"], tree.view.shape[0]) == ("binary", 1)


def test_the_view_objects_shows_what_was_found_and_takes_a_type_for_features(
    lab, profile, served_storage
):
    dataset = graybox.generate("pong-tree", steps=300)
    ref = graybox.save(dataset, "rallies", profile=profile, storage=served_storage)
    lab.reload()
    lab.get_by_label("Profile").select_option(profile)
    tab(lab, "Distil")
    lab.locator("#distill-source").select_option(ref)
    lab.locator("#distill-view").select_option("objects")
    expect(lab.locator("#distill .preview")).to_contain_text("paddle, opponent, ball", **PATIENT)
    expect(lab.locator("#distill .preview img")).to_have_js_property("naturalWidth", 1376)
    expect(lab.locator("#distill-kind")).to_have_value(re.compile("cart|oblique"))
    check(lab, "#distill")
    submit(lab, "distill", kind="cart", depth=1, rounds=0, name="on-objects")
    finished(lab)
    tree = graybox.load(f"{profile}/on-objects", storage=served_storage)
    assert tree.view.finder.names == ("paddle", "opponent", "ball")


def test_an_experiment_runs_from_the_page_to_its_report(lab, served_storage):
    text = b'episodes = 3\nchoice_episodes = 1\n[[oracles]]\nuse = "mountaincar-tree"'
    tab(lab, "Study")
    file = {"name": "from page.toml", "mimeType": "text/plain", "buffer": text}
    lab.locator("#study input").set_input_files(file)
    expect(newest(lab)).to_contain_text("Run the study from page")
    expect(newest(lab)).to_contain_text("Steps: 2 run, 0 reused, 0 failed.", **PATIENT)
    newest(lab).get_by_role("link", name="Read the report").click()
    expect(lab.locator("h2")).to_have_text("MountainCar-v0")
    shutil.rmtree(served_storage / "from page")


def test_profiles_and_models_are_looked_after(page, site, served_storage, excused):
    excused.append("status of 400")
    page.goto(f"{site}/lab")
    page.get_by_role("button", name="New…").click()
    answer(page, "Create", "../up")
    expect(page.get_by_role("dialog")).to_contain_text("cannot name a profile")
    answer(page, "Create", "my lab")
    expect(page.locator("#models-title")).to_have_text("Models in my lab")
    for file in [*ROOT.glob("models/cartpole-tree.*"), ROOT / "models/cartpole-rules.zip"]:
        shutil.copy(file, served_storage / "my lab")
    page.reload()
    page.get_by_role("button", name="Rename cartpole-tree").click()
    answer(page, "Rename", "Cartpole-Rules")
    expect(page.get_by_role("dialog")).to_contain_text("exists already")
    answer(page, "Rename", "pole 1.5")
    expect(page.locator("#models li", has_text="pole 1.5")).to_contain_text("scores 500")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download pole 1.5").click()
    original = (ROOT / "models/cartpole-tree.safetensors").read_bytes()
    assert download.value.path().read_bytes() == original
    page.get_by_role("button", name="Remove pole 1.5").click()
    answer(page, "Remove")
    expect(page.locator("#models li")).to_have_count(1)
    assert not list(served_storage.glob("my lab/*safetensors*"))
    page.get_by_role("button", name="Delete…").click()
    answer(page, "Delete")
    expect(page.locator("#models-title")).to_have_text("Models in default")
    assert not (served_storage / "my lab").exists()


def test_a_score_is_noted_beside_its_model(api, site, profile, served_storage):
    shutil.copy(ROOT / "models/cartpole-tree.safetensors", served_storage / profile)
    ref = f"{profile}/cartpole-tree"
    order = {"verb": "evaluate", "source": ref, "settings": {"episodes": 3}}
    api.post(f"{site}/api/jobs", json=order).raise_for_status()
    wait_until(lambda: api.get(f"{site}/api/jobs").json()[-1]["state"] != "running")
    assert gray("show", ref, "--storage", served_storage, "--json").json["score"]["episodes"] == 3


def zip_of(**members):
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("photo.png", b"\x89PNG", "photo.png is damaged or incomplete. It is no agent"),
        ("../../notes.zip", zip_of(notes="hello"), "no Stable-Baselines3 agent"),
        ("study.toml", b"episods = 3", "nearest valid key is episodes"),
        ("study.toml", b'[[oracles]]\nuse = "/models/x.zip"', "names no stored model"),
        ("study.toml", b'[[oracles]]\nuse = "x"\nenv_kwargs = { xml_file = "x" }', "names a file"),
    ],
    ids=range(5),
)
def test_an_upload_that_is_no_agent_is_refused_without_a_job(
    name, content, cause, api, site, served_storage
):
    jobs, files = api.get(f"{site}/api/jobs").json(), files_in(served_storage)
    reply = api.post(f"{site}/api/uploads", files={"files": (name, content)})
    assert (reply.status_code, str(served_storage) in reply.text) == (400, False)
    assert cause in reply.json()["error"]
    assert api.get(f"{site}/api/jobs").json() == jobs
    assert files_in(served_storage).keys() == files.keys()


def test_an_upload_that_is_too_large_is_refused_before_it_is_sent(api, site):
    connection = HTTPConnection(site.removeprefix("http://"), timeout=30)
    headers = {"Content-Length": "500000001", "Content-Type": "multipart/form-data; boundary=x"}
    connection.request("POST", "/api/uploads", headers={**api.headers, **headers})
    reply = connection.getresponse()
    assert (reply.status, "500,000,000 bytes" in json.load(reply)["error"]) == (413, True)
    connection.close()


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ({"verb": "dance", "source": ""}, "cannot be read"),
        ({"verb": "train", "source": "this:CartPole-v1", "kind": "ppo", "steps": 9}, "Unknown env"),
        ({"verb": "train", "source": "CartPole-v1", "kind": "ppo", "steps": "x"}, "such as 100000"),
        ({"verb": "explain", "source": str(ROOT / "models/pong-oracle.zip")}, "no stored model"),
        ({"verb": "explain", "source": "gallery/pong-oracle", "settings": {"kep": 1}}, "keep?"),
        ({"verb": "explain", "source": "gallery/pong-oracle", "profile": "gallery"}, "read-only"),
        ({"verb": "distill", "source": "gallery/pong-oracle", "kind": "sdt"}, "no dataset"),
    ],
)
def test_a_wrong_form_is_refused(order, cause, api, site):
    reply = api.post(f"{site}/api/jobs", json=order)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]


def test_another_site_changes_nothing_and_the_gallery_stays(api, site, profile, served_storage):
    foreign = api.delete(f"{site}/api/profiles/{profile}", headers={"Origin": "http://a.test"})
    assert (foreign.status_code, (served_storage / profile).exists()) == (403, True)
    assert requests.delete(f"{site}/api/profiles/{profile}").status_code == 403
    assert (served_storage / profile).exists()
    renamed = api.patch(f"{site}/api/models/gallery/pong-tree", json={"name": "pong-tree"})
    assert "read-only" in renamed.json()["error"]


def test_a_rule_is_proved_and_two_models_are_compared(lab):
    tab(lab, "Prove")
    rules = "never Coast\n\nalways Push right when velocity > 0.001\n"
    submit(lab, "check", source="gallery/mountaincar-tree", rules=rules)
    expect(newest(lab).locator(".badge")).to_have_text("1 rule broken", **PATIENT)
    expect(newest(lab).locator(".findings")).to_contain_text("holds: never Coast\nbroken: always")
    link = newest(lab).get_by_role("link", name="See the counterexample")
    expect(link).to_have_attribute("href", re.compile(r"&rule=always\+Push\+right"))
    submit(lab, "check", rules="never Cost")
    expect(newest(lab)).to_contain_text("Did you mean 'Coast'?", **PATIENT)

    tab(lab, "Compare")
    models = {"source": "gallery/mountaincar-tree", "other": "gallery/mountaincar-rules"}
    submit(lab, "compare", **models, episodes=10)
    expect(finished(lab).locator(".findings")).to_contain_text("disagree")
    check(lab)
