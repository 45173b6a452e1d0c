"""Kills, a full disk and two writers. KILLS=200 is the long form."""

import json
import multiprocessing
import os
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random
from unittest.mock import patch

import pytest
from busy import COMMANDS, work_for_ever
from helpers import files_in, gray, random_tree

import graybox
from graybox.replay.messages import LoadRequest
from graybox.replay.session import Session
from graybox.store.checkpoints import Checkpoint
from graybox.store.clips import clips_in
from graybox.store.dataset_file import read_dataset
from graybox.store.entries import Score
from graybox.store.image_dataset_file import read_images
from graybox.store.node_names_and_bookmarks import MarksFile
from graybox.store.safe_files import DRAFT
from graybox.store.storage import Storage

KILLS = int(os.environ.get("KILLS", 10))


def open_whole(entry):
    if entry.path.suffix != ".dataset":
        graybox.load(entry.ref)
    elif entry.card.env.test_image_size:
        read_images(entry, "train")
    else:
        recordings = read_dataset(entry.path, entry.card, range(entry.card.episodes))
        assert sum(len(list(each.frames())) for each in recordings) == entry.card.steps


def kept_files(storage):
    """Without what is hidden or unfinished, and the notes and marks that `save` writes anew."""
    changing = (".", "rules.safetensors.")
    return {
        path: content
        for path, content in files_in(storage).items()
        if not path.name.startswith(changing) and path.parent.name != "checkpoints"
    }


@pytest.mark.slow
def test_after_a_kill_at_any_moment_all_that_is_listed_opens_and_nothing_is_lost(samples, storage):
    context, rng, jobs = multiprocessing.get_context("forkserver"), Random(0), [*COMMANDS, "saving"]
    context.set_forkserver_preload(
        [
            "helpers",
            "graybox.replay.session",
            "graybox.pipeline.train",
            "graybox.pipeline.distill",
            "graybox.fitters.tabular.cart_growth",
            "torch._dynamo",
        ]
    )
    before, mid_write = kept_files(storage), 0
    for kill in range(KILLS):
        begun, drafts = context.Event(), set(samples.rglob(f"{DRAFT}*"))
        worker = context.Process(target=work_for_ever, args=(jobs[kill % 4], storage, begun))
        worker.start()
        assert begun.wait(120)
        time.sleep(rng.uniform(0, 1))
        # Writing is brief, so half of the kills wait for it.
        while kill // 4 % 2 and worker.is_alive() and set(samples.rglob(f"{DRAFT}*")) == drafts:
            pass
        worker.kill()
        worker.join()
        assert worker.exitcode == -9
        mid_write += set(samples.rglob(f"{DRAFT}*")) != drafts

        after, listing = kept_files(storage), gray("list", "--json")
        assert before.items() <= after.items()
        assert listing.err == ""
        for entry in Storage().profile().entries():
            if entry.path not in before:
                open_whole(entry)
        for clip in clips_in(Storage().profile()):
            if clip.path not in before:
                Session(Storage(), LoadRequest(ref=clip.ref, clip=True))
        for path in samples.glob("checkpoints/*.pt"):
            (checkpoint := Checkpoint(samples, {})).path = path
            assert checkpoint.load()["steps"]
        MarksFile(Storage(), rules := Storage().resolve("rules")).read()
        assert rules.notes().audit
        before = after
    print(f"{KILLS} kills, {mid_write} while writing, {len(before)} files")
    assert mid_write


@pytest.fixture
def full_disk(monkeypatch):
    """No file can grow past 1,000 bytes."""
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # Python would keep half a module.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def run(*words):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            return gray(*words)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return run


@pytest.mark.parametrize(
    "command",
    [
        "train CartPole-v1 A2C 256",
        "generate oracle 300",
        "distill play cart --rounds 0",
        "evaluate rules --episodes 6",
        "export rules --format svg --force --output {}/oracle.zip",
    ],
)
def test_a_full_disk_gets_one_message_and_leaves_the_old_state(command, samples, full_disk):
    before = files_in(samples)
    result = full_disk(*command.format(samples).split())
    assert (result.code, "free space" in result.err.splitlines()[-1]) == (2, True)
    assert {p: c for p, c in files_in(samples).items() if not p.name.endswith(".lock")} == before


def test_a_full_disk_does_not_cost_the_score(samples, full_disk):
    result = full_disk("evaluate", "rules", "--episodes", "6", "--json")
    assert len(json.loads(result.out)["returns"]) == 6
    assert "The score could not be kept" in result.err


def test_writers_of_the_same_notes_and_marks_lose_none_of_each_other(samples):
    def write(number):
        entry = Storage().resolve("maps")
        entry.record_result(score=Score(0, 0, 1 + number * 5 % 16, 0, "hard"))
        MarksFile(Storage(), entry).name(number, "Named")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(16)))
    entry = Storage().resolve("maps")
    assert (entry.notes().score.episodes, len(MarksFile(Storage(), entry).read().names)) == (16, 16)


def test_a_rename_that_is_cut_off_leaves_the_marks_with_their_model(samples):
    with (
        patch("pathlib.Path.unlink", side_effect=[None, KeyboardInterrupt]),
        pytest.raises(KeyboardInterrupt),
    ):
        Storage().rename(Storage().resolve("maps"), "other")
    assert MarksFile(Storage(), Storage().resolve("other")).read().texts == {0: "Ball above?"}


def test_the_draft_of_a_killed_process_is_swept_after_a_day(samples):
    for name, hours in (("old", 25), ("busy", 1)):
        (draft := samples / f"{DRAFT}{name}").touch()
        os.utime(draft, (time.time() - 3600 * hours,) * 2)
    graybox.save(random_tree(1), "new")
    assert [path.name for path in samples.glob(f"{DRAFT}*")] == [f"{DRAFT}busy"]
