import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from itertools import count

import psutil
import pytest
from helpers import gray, has_ended, wait_until

import graybox
from graybox import GrayboxError
from graybox.play.parallel import cores, interleave
from graybox.play.worker_process import Worker

pytestmark = pytest.mark.usefixtures("with_workers")


@pytest.mark.parametrize("apart", [False, True])
def test_items_come_in_turn_wherever_the_jobs_run(apart):
    jobs = [partial(iter, "abcd"), partial(iter, "XY")]
    assert "".join(interleave(jobs, apart=apart)) == "aXbYcd"


def test_a_workers_refusal_and_its_death_each_give_one_message_and_leave_no_process():
    def refusing():
        raise GrayboxError("No.")

    endless, before = partial(iter, int, 1), psutil.Process().children()
    for job, message in ((refusing, r"No\."), (partial(os._exit, 1), "ended early")):
        with pytest.raises(GrayboxError, match=message):
            list(interleave([endless, job]))
        assert set(psutil.Process().children()) <= set(before)


def test_a_worker_reports_progress_logs_what_is_printed_and_outlives_a_failed_job(tmp_path):
    def counting(progress):
        print(f"Read {sys.stdin.read()!r}.", flush=True)
        for done in range(1, 1001):
            progress("Counting", done, 1000)
        return os.getpid()

    reports = []
    with (tmp_path / "log").open("wb") as log, closing(Worker(log)) as worker:
        first = worker.call(counting, lambda *report: reports.append(report))
        with pytest.raises(GrayboxError, match="ZeroDivisionError"):
            worker.call(lambda _: 1 / 0, print)
        assert worker.call(lambda _: os.getpid(), print) == first != os.getpid()
    assert (reports[0], reports[-1]) == (("Counting", 1, 1000, ""), ("Counting", 1000, 1000, ""))
    assert len(reports) < 100
    assert (tmp_path / "log").read_text().startswith("Read ''.\nTraceback")


def test_a_worker_runs_a_few_large_items_ahead_of_its_parent_and_then_waits(tmp_path):
    def large_items():
        for number in count():
            (tmp_path / f"item-{number}").touch()
            yield bytes(2_000_000)

    with closing(Worker()) as worker:
        worker.stream(large_items)
        wait_until((tmp_path / "item-8").exists)
        time.sleep(0.2)
        assert not (tmp_path / "item-12").exists()


def test_the_users_modules_are_imported_before_a_job_is_unpickled(tmp_path, monkeypatch):
    class Registered:
        def __reduce__(self):
            return os.getenv, ("REGISTERED",)

    (tmp_path / "plugin.py").write_text("import os\nos.environ['REGISTERED'] = 'yes'")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("graybox.play.worker_process.imported_modules", lambda: ("plugin",))
    assert list(interleave([partial(iter, [Registered()])] * 2)) == ["yes", "yes"]


def test_busy_workers_end_with_a_parent_that_is_killed():
    script = (
        "import time\n"
        "from graybox.play.parallel import interleave\n"
        "for item in interleave([lambda: map(time.sleep, [0, 600])] * 2): print(item, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(workers) == 2
    wait_until(lambda: all(map(has_ended, workers)), 30)


@pytest.mark.slow
def test_one_core_records_what_two_do(monkeypatch):
    monkeypatch.setattr("graybox.pipeline.generate._WORTH_A_WORKER", 2_000)
    words = ["generate", "mspacman-tree", 4_001, "--json"]
    on_two = gray(*words).json
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert cores() == 1
    assert gray(*words).json["id"] == on_two["id"]


@pytest.mark.slow
def test_one_core_plays_the_dagger_rounds_that_two_do(monkeypatch):
    monkeypatch.setattr("graybox.fitters.improve.pixel_rounds._WORTH_A_WORKER", 1)
    recording = graybox.generate("breakout-oracle", steps=300)

    def tree():
        return graybox.distill(recording, "sdt", depth=1, rounds=1, round_steps=2, epochs=1)

    on_two = tree()
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert tree().lineage.round_scores == on_two.lineage.round_scores


@pytest.mark.slow
def test_a_script_without_a_main_guard_runs_once_and_scores_each_seed_in_order(tmp_path):
    (script := tmp_path / "score.py").write_text(
        "import graybox\nprint(graybox.evaluate('mspacman-tree', episodes=8).returns[4:7])"
    )
    printed = subprocess.check_output([sys.executable, script], text=True)
    alone = gray("evaluate", "mspacman-tree", "--episodes", 3, "--seed", 4, "--json").json
    assert printed == f"{alone['returns']}\n"
