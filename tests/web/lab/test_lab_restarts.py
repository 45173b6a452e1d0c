"""Jobs are on record in the storage, so they outlast the server."""

import json
import re
from urllib.parse import urlsplit

import psutil
import pytest
import torch
from helpers import ROOT, files_in, has_ended, serving, wait_until
from lab_page import PATIENT, answer, session_at, submit, workers
from pages import check, tab
from playwright.sync_api import expect

from graybox.store.catalogue import Catalogue
from graybox.store.storage import Storage
from graybox.web.lab.job_forms import JobForm
from graybox.web.lab.job_queue import JobQueue
from graybox.web.lab.routes import lab_routes

STUDY = """
episodes = 3
choice_episodes = 1
[[oracles]]
use = "pole"
[[datasets]]
steps = [200, 900000000]
"""


def kill(site):
    port, started = urlsplit(site).port, workers()
    for process in psutil.Process().children():
        if any(own.laddr.port == port and not own.raddr for own in process.net_connections()):
            started = [own for own in started if process in own.parents()]
            process.kill()
    wait_until(lambda: all(map(has_ended, started)))


def test_a_killed_servers_jobs_are_on_record_and_resume(page, storage, excused):
    excused += ["ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "status of 400"]
    (profile := Storage().profile()).prepare()
    profile.add_copy("tree", "pole", ROOT / "models/cartpole-tree.safetensors")
    score, training, study, recording = (
        page.locator(".job", has=page.get_by_role("heading", name=title))
        for title in ("Score", "Train", "Run the study", "Record")
    )
    with serving(storage) as site:
        page.goto(f"{site}/lab#evaluate")
        submit(page, "evaluate", source="default/pole", episodes=2)
        tab(page, "Train")
        submit(page, "train", steps="40M")
        expect(score.locator(".badge")).to_have_text("done", **PATIENT)
        [checkpoint] = wait_until(lambda: [*storage.glob(".jobs/*/made/checkpoints/*.pt")])
        tab(page, "Study")
        file = {"name": "long.toml", "mimeType": "text/plain", "buffer": STUDY.encode()}
        page.locator("#study input").set_input_files(file)
        [step] = wait_until(lambda: [*storage.glob("long/*.dataset")])
        tab(page, "Record")
        submit(page, "generate", source="default/pole", steps="900M")

        # A second server on the storage sees the jobs run, and leaves them to the first.
        (other := JobQueue(Storage())).sweep()
        assert [record.job.state for record in other.records()] == ["done", *["running"] * 3]
        kill(site)
    steps_done, step_written = torch.load(checkpoint)["steps"], step.stat().st_mtime_ns
    Storage().rename(profile.get("pole"), "kept")
    profile.add_copy("tree", "pole", ROOT / "models/mountaincar-tree.safetensors")

    with serving(storage, urlsplit(site).port), session_at(site) as api:
        expect(page.locator(".badge", has_text="interrupted")).to_have_count(3)
        expect(training).to_contain_text("Resume goes on from its last checkpoint.")
        expect(study).to_contain_text("Resume keeps the steps that it has finished")
        expect(recording).to_contain_text("It has no checkpoint, so Resume starts it again.")
        page.reload()
        expect(score).to_contain_text(re.compile("Score default/kept.*It scores 500.0 over 2"))
        check(page)

        for card, words in ((recording, "Started again."), (study, "after its finished steps")):
            card.get_by_role("button", name="Resume").dblclick()
            expect(card).to_contain_text(words)
            expect(card.locator("p.muted")).to_contain_text(" of ", **PATIENT)
            expect(card.locator(".badge")).to_have_text("running")
            card.get_by_role("button", name="Cancel").dblclick()
            expect(card.locator(".badge")).to_have_text("cancelled")
        expect(recording.locator("h3")).to_have_text("Record default/kept")
        assert [path.stat().st_mtime_ns for path in storage.glob("long/*.dataset")] == [
            step_written
        ]

        training.get_by_role("button", name="Resume").click()
        expect(training).to_contain_text("Resumed from its checkpoint.")
        wait_until(lambda: api.get(f"{site}/api/jobs").json()[1]["done"])
        log = api.get(f"{site}/api/jobs").json()[1]["log"]
        first, resumed = (int(n.replace(",", "")) for n in re.findall(r"Training: ([\d,]+)/", log))
        assert first < steps_done < resumed

        # A worker that is killed by itself, as for want of memory, keeps its checkpoint too.
        [worker] = (own for own in workers() if own.open_files() and is_of(own, checkpoint))
        worker.kill()
        expect(training).to_contain_text(re.compile("ended early.*goes on from its last check"))
        training.get_by_role("button", name="Discard…").click()
        answer(page, "Discard")
        expect(training).to_have_count(0)
    assert sorted(path.suffix for path in files_in(storage / ".jobs")) == [".json", ".lock"]


def is_of(worker, checkpoint):
    return any(file.path.startswith(str(checkpoint.parents[2])) for file in worker.open_files())


@pytest.fixture
def left_behind(storage):
    """A running job's record, a damaged one, and an upload that had not yet become a job."""
    (storage / ".jobs/upload/upload").mkdir(parents=True)
    record = {"job": {"id": "job", "title": "Score", "state": "running"}, "format": 1}
    texts = {"job.json": json.dumps(record), "torn.json": "{", "upload.lock": ""}
    for name, text in texts.items():
        (storage / ".jobs" / name).write_text(text)
    return storage / ".jobs"


def test_a_read_only_server_touches_no_job(left_behind):
    before = sorted(left_behind.rglob("*")), files_in(left_behind)
    lab_routes(Storage(), Catalogue(Storage()), read_only=True)
    assert (sorted(left_behind.rglob("*")), files_in(left_behind)) == before


def test_a_damaged_record_is_named_and_hides_no_other(left_behind):
    (jobs := JobQueue(Storage())).sweep()
    torn, job = (record.job for record in jobs.records())
    assert (job.state, "torn.json is damaged" in torn.message) == ("interrupted", True)
    jobs.end(torn.id)
    assert sorted(path.name for path in left_behind.iterdir()) == ["job.json", "job.lock"]


@pytest.mark.slow
def test_an_oracle_that_cannot_be_saved_waits_for_resume_and_is_not_trained_again(storage):
    def ended():
        return wait_until(lambda: [own.job for own in jobs.records() if own.job.is_over])[0]

    Storage().profile().prepare()
    (marker := storage / "default/profile.json").write_text("{")
    jobs = JobQueue(Storage())
    job = jobs.add_form(JobForm("train", "CartPole-v1", "A2C", 16))
    assert ended().resume == "Its training is finished, so Resume only saves the oracle."
    [trained] = (path.read_bytes() for path in storage.glob(".jobs/*/made/*.zip"))
    marker.unlink()
    jobs.resume(job.id)
    assert Storage().resolve(ended().ref).path.read_bytes() == trained
