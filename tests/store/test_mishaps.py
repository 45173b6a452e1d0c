"""A full disk, two writers at once, and what a killed writer leaves behind."""

import json
import os
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from helpers import files_in, gray, random_tree

import graybox
from graybox.store.entries import Score
from graybox.store.node_names_and_bookmarks import MarksFile
from graybox.store.safe_files import DRAFT
from graybox.store.storage import Storage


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


def test_the_drafts_of_a_killed_process_are_swept_after_a_day(samples):
    file, folder, busy = (samples / f"{DRAFT}{digit * 32}" for digit in "abc")
    (folder / "clips").mkdir(parents=True)
    for path, hours in ((file, 25), (folder, 25), (busy, 1), (users := samples / f"{DRAFT}1", 25)):
        path.touch()
        os.utime(path, (time.time() - 3600 * hours,) * 2)
    graybox.save(random_tree(1), "new")
    assert set(samples.glob(f"{DRAFT}*")) == {busy, users}
