import os
import subprocess
import sys
from functools import partial
from multiprocessing import active_children

import pytest
from helpers import gray

import graybox
from graybox import GrayboxError
from graybox.play.parallel import cores, interleave

pytestmark = pytest.mark.usefixtures("with_workers")


@pytest.mark.parametrize("apart", [False, True])
def test_items_come_in_turn_wherever_the_jobs_run(apart):
    jobs = [partial(iter, "abcd"), partial(iter, "XY")]
    assert "".join(interleave(jobs, apart=apart)) == "aXbYcd"


def test_a_workers_refusal_and_its_death_each_give_one_message_and_leave_no_process():
    def refusing():
        raise GrayboxError("No.")

    endless = partial(iter, int, 1)
    for job, message in ((refusing, r"No\."), (partial(os._exit, 1), "ended early")):
        with pytest.raises(GrayboxError, match=message):
            list(interleave([endless, job]))
        assert not active_children()


def test_one_core_records_what_two_do(monkeypatch):
    monkeypatch.setattr("graybox.pipeline.generate._WORTH_A_WORKER", 2_000)
    words = ["generate", "mspacman-tree", 4_001, "--json"]
    on_two = gray(*words).json
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert cores() == 1
    assert gray(*words).json["id"] == on_two["id"]


def test_one_core_plays_the_dagger_rounds_that_two_do(monkeypatch):
    monkeypatch.setattr("graybox.fitters.improve.pixel_rounds._WORTH_A_WORKER", 1)
    recording = graybox.generate("breakout-oracle", steps=300)

    def tree():
        return graybox.distill(recording, "sdt", depth=1, rounds=1, round_steps=2, epochs=1)

    on_two = tree()
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert tree().lineage.round_scores == on_two.lineage.round_scores


def test_a_script_without_a_main_guard_runs_once_and_scores_each_seed_in_order(tmp_path):
    (script := tmp_path / "score.py").write_text(
        "import graybox\nprint(graybox.evaluate('mspacman-tree', episodes=8).returns[4:7])"
    )
    printed = subprocess.check_output([sys.executable, script], text=True)
    alone = gray("evaluate", "mspacman-tree", "--episodes", 3, "--seed", 4, "--json").json
    assert printed == f"{alone['returns']}\n"
