"""The Lab beside other tabs, the terminal and a hasty hand: nothing goes to the wrong model."""

import re
import shutil

import gymnasium as gym
import pytest
from helpers import ROOT, gray, random_rule_tree, zoo_agent
from lab_page import PATIENT, answer, newest, submit
from pages import check, tab
from playwright.sync_api import expect
from stable_baselines3 import DQN

import graybox
from graybox.store.storage import Storage

pytestmark = pytest.mark.usefixtures("without_plots", "api")
POLE, CAR = (ROOT / f"models/{game}-tree.safetensors" for game in ("cartpole", "mountaincar"))


@pytest.fixture(autouse=True)
def refusals_are_expected(excused):
    excused.append("status of 400")


@pytest.fixture
def home(served_storage, profile):
    return served_storage / profile


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, f"Download {name}", "link")
    return download.value.path().read_bytes()


def choose(page, *files):
    page.locator("#import input[multiple]").set_input_files(files)


def test_each_button_reaches_the_model_that_its_row_shows(lab, home, profile):
    rules = ROOT / "models/cartpole-rules.zip"
    shutil.copy(rules, home / "agent.zip")
    shutil.copy(CAR, home / "agent.zip.safetensors")
    lab.reload()
    assert downloaded(lab, "agent.zip") == CAR.read_bytes()
    press(lab, "Remove agent.zip")
    answer(lab, "Remove")
    expect(lab.locator("#models b")).to_have_text(["agent"])
    assert (home / "agent.zip").read_bytes() == rules.read_bytes()

    # The name passes to another model while the list stands still.
    (home / "agent.zip").rename(home / "old.zip")
    shutil.copy(CAR, home / "agent.safetensors")
    watch = lab.get_by_role("link", name="Watch agent").evaluate("link => link.href")
    press(lab, "Rename agent")
    answer(lab, "Rename", "lost")
    expect(lab.get_by_role("dialog")).to_contain_text("renamed, replaced or removed since")
    answer(lab, "Cancel")
    expect(lab.locator("#models b")).to_have_count(2)

    (home / "agent.safetensors").rename(home / "car.safetensors")
    shutil.copy(POLE, home / "agent.safetensors")
    assert downloaded(lab, "agent") == CAR.read_bytes()
    expect(lab.locator("#models b")).to_have_count(3)
    shutil.copy(POLE, home / "car.safetensors")
    press(lab, "Remove car")
    expect(lab.get_by_role("dialog")).to_contain_text("renamed, replaced or removed since")
    expect(lab.get_by_role("dialog").get_by_role("button", name="Remove")).to_be_disabled()
    assert sorted(path.stem for path in home.glob("*.safetensors")) == ["agent", "car"]
    lab.goto(watch)
    expect(lab.locator("#subtitle")).to_contain_text(f"{profile}/old")


def test_jobs_follow_a_rename_and_say_what_is_gone(lab, api, site, home, profile, served_storage):
    storage, dialog = ("--storage", served_storage), lab.get_by_role("dialog")
    # The gallery holds no copy of this tree, which would serve in its place.
    own = random_rule_tree(0, "CartPole-v1")
    graybox.save(own, "m", profile=profile, storage=served_storage)
    lab.reload()
    endless = {"verb": "generate", "source": "gallery/cartpole-tree", "steps": "900M"}
    blockers = [api.post(f"{site}/api/jobs", json=endless).json()["id"] for _ in range(4)]
    tab(lab, "Score")
    submit(lab, "evaluate", source=f"{profile}/m", episodes=2)
    tab(lab, "Record")
    submit(lab, "generate", source=f"{profile}/m", steps=50, name="play")
    recording, score = lab.locator(".job").nth(0), lab.locator(".job").nth(1)
    expect(score.locator(".badge")).to_have_text("waiting")

    for asking in ("Remove m", "Delete…"):
        press(lab, asking)
        expect(dialog).to_contain_text(f"The job “Score {profile}/m” uses")
        answer(lab, "Cancel")
    for route in (f"models/{profile}/m", f"profiles/{profile}"):
        assert "Wait for it, or cancel it" in api.delete(f"{site}/api/{route}").json()["error"]
    press(lab, "Rename m")
    answer(lab, "Rename", "kept")
    expect(score.locator("h3")).to_have_text(f"Score {profile}/kept")
    shutil.copy(CAR, home / "m.safetensors")
    for job in blockers:
        api.delete(f"{site}/api/jobs/{job}")
    expect(lab.locator(".badge.passed")).to_have_count(2, **PATIENT)
    assert gray("show", f"{profile}/kept", "--json", *storage).json["score"]["episodes"] == 2
    assert gray("show", f"{profile}/play", "--json", *storage).json["env"] == "CartPole-v1"
    assert [path.name for path in home.glob("*.safetensors.json")] == ["kept.safetensors.json"]

    press(lab, "Rename play")
    answer(lab, "Rename", "games")
    expect(recording).to_contain_text(f"Saved {profile}/games.")
    expect(score.get_by_role("link")).to_have_attribute("href", re.compile("%2Fkept&id="))
    press(lab, "Remove kept")
    expect(dialog).to_contain_text(f"It is needed by the dataset {profile}/games.")
    answer(lab, "Remove")
    expect(score).to_contain_text(f"{profile}/m has been removed or replaced since.")
    expect(score.get_by_role("link")).to_have_count(0)


def test_forms_and_experiments_keep_to_the_chosen_profile(lab, api, site, home, served_storage):
    other = Storage(served_storage).create_profile("other")
    shutil.copy(POLE, other.folder / "ppo.safetensors")
    shutil.copy(CAR, home / "ppo.safetensors")
    chooser = lab.get_by_label("Profile", exact=True)
    lab.reload()
    for name in (other.name, home.name):
        chooser.select_option(name)
        for verb in ("generate", "evaluate", "audit", "check", "compare"):
            expect(lab.locator(f"#{verb}-source")).to_have_value(f"{name}/ppo")

    tab(lab, "Study")
    text = b'episodes = 3\nchoice_episodes = 1\n[[oracles]]\nuse = "ppo"'
    file = {"name": "twice.toml", "mimeType": "text/plain", "buffer": text}
    games = {"twice": "MountainCar-v0", "twice-2": "CartPole-v1"}
    for name, study in zip((home.name, other.name), games, strict=True):
        chooser.select_option(name)
        lab.locator("#study input").set_input_files(file)
        expect(newest(lab).locator("h3")).to_have_text(f"Run the study {study}")
        expect(newest(lab).locator(".badge")).to_have_text("done", **PATIENT)
    expect(newest(lab)).to_contain_text("twice is the report of another experiment")
    for study, game in games.items():
        assert api.get(f"{site}/api/studies/{study}").json()["tasks"][0]["name"] == game
        shutil.rmtree(served_storage / study)
    expect(newest(lab)).to_contain_text("Its report has been deleted since.")
    expect(lab.get_by_role("link", name="Read the report")).to_have_count(0)

    # A form whose model is gone does not go on to the next one in its list.
    press(lab, "Remove ppo")
    answer(lab, "Remove")
    expect(lab.locator("#generate-source option:checked")).to_have_text("Choose another")
    shutil.rmtree(other.folder)


def test_deleting_a_profile_counts_what_it_holds_now(lab, home):
    expect(lab.locator("#no-models")).to_be_visible()
    shutil.copy(POLE, home / "new.safetensors")
    (home / "torn.zip").write_bytes(b"PK")
    press(lab, "Delete…")
    expect(lab.get_by_role("dialog")).to_contain_text("Models and datasets: 2 (new, torn).")
    shutil.copy(CAR, home / "newer.safetensors")
    answer(lab, "Delete")
    expect(lab.get_by_role("dialog")).to_contain_text("has changed meanwhile")
    assert (home / "newer.safetensors").exists()


def test_each_dropped_file_is_imported_or_named(lab, home, tmp_path):
    (tmp_path / "notes.pdf").write_bytes(b"%PDF")
    choose(lab, POLE, CAR, ROOT / "models/cartpole-rules.zip", tmp_path / "notes.pdf")
    expect(newest(lab).locator(".badge.failed")).to_have_text("3 of 4 imported", **PATIENT)
    expect(newest(lab).locator(".doubt")).to_contain_text("notes.pdf was not imported.")
    expect(newest(lab)).to_contain_text(
        f"Saved {home.name}/cartpole-rules, {home.name}/cartpole-tree and {home.name}/mountaincar"
    )
    expect(lab.locator("#models li")).to_have_count(3)
    check(lab)


def test_a_double_click_or_a_second_enter_starts_one_job(lab, api, site):
    tab(lab, "Record")
    lab.locator("#generate-source").select_option("gallery/cartpole-tree")
    lab.locator("#generate-steps").fill("900M")
    lab.locator("#generate > button").dblclick()
    expect(newest(lab)).to_be_visible()
    lab.locator("#generate-steps").press("Enter")
    expect(lab.locator("#generate .problem")).to_have_text("That very job is under way already.")
    assert len(api.get(f"{site}/api/jobs").json()) == 1


def test_an_agent_without_its_statistics_does_not_end_in_done(lab, tmp_path):
    folder = zoo_agent("ppo/MountainCar-v0")
    agent = folder / "MountainCar-v0.zip"
    lab.locator("#import summary").click()
    lab.get_by_label("Statistics").select_option("none")
    choose(lab, agent)
    expect(newest(lab).locator(".badge.failed")).to_have_text("warning", **PATIENT)
    expect(newest(lab).locator(".doubt")).to_contain_text("It scores -200.0")
    expect(newest(lab)).not_to_contain_text("--")
    lab.get_by_label("Statistics").select_option("")
    choose(lab, agent, shutil.copy(folder / "MountainCar-v0/vecnormalize.pkl", tmp_path / "a.pkl"))
    expect(newest(lab).locator(".badge.passed")).to_have_text("done", **PATIENT)
    expect(newest(lab)).to_contain_text("Normalising observations with a.pkl.")


@pytest.mark.slow
def test_an_agent_that_records_no_score_is_measured_against_random_play(tmp_path):
    DQN("MlpPolicy", gym.make("MountainCar-v0"), seed=0).learn(20).save(tmp_path / "agent.zip")
    imported = gray("import", tmp_path / "agent.zip", "--env", "MountainCar-v0")
    assert re.search("Warning: It scores -200.* no better than random play", imported.err)


def test_blank_and_bad_values_and_a_proxys_page_get_plain_words(lab, api, site, excused):
    tab(lab, "Record")
    problem = lab.locator("#generate .problem")
    lab.locator("#generate-steps").fill(" ")
    lab.locator("#generate > button").click()
    expect(problem).to_contain_text("“Steps” must be a whole number")
    submit(lab, "generate", source="gallery/cartpole-tree", steps=50, seed="")
    expect(problem).to_be_hidden()
    tab(lab, "Import")
    lab.locator("#import summary").click()
    lab.get_by_label("Frame stack").press_sequentially("1e")
    choose(lab, POLE)
    expect(lab.locator("#import .problem")).to_contain_text("“Frame stack” must be a whole number")

    excused.append("status of 403")
    lab.route("**/api/**", lambda route: route.fulfill(status=403, body="<html>Forbidden"))
    expect(lab.locator("#notice")).to_contain_text("This browser has lost its access.")
