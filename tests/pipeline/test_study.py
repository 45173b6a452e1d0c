import json
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import psutil
import pytest
from helpers import (
    GRAY,
    ROOT,
    SMALL_STUDY,
    TASK,
    files_in,
    gray,
    has_ended,
    wait_until,
    write_bars,
    zoo_agent,
)

import graybox
from graybox.analysis.scoring import returns_of
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.pipeline.importing.options import ImportOptions
from graybox.pipeline.study.input_files import _fingerprint
from graybox.pipeline.study.ray_executor import private_cluster
from graybox.pipeline.study.step_cache import StepCache
from graybox.progress import no_progress
from graybox.store.storage import Storage


@pytest.fixture
def experiment(tmp_path):
    (file := tmp_path / "small.toml").write_text(SMALL_STUDY)
    return file


@pytest.fixture
def studied(studied_once, storage):
    return shutil.copytree(studied_once / "storage", storage)


def results_in(storage, name="small"):
    return json.loads((storage / name / "study.json").read_text("utf-8"))["tasks"]


def assert_same_as_unbroken(storage, studied_once):
    def facts(folder):
        [task] = results_in(folder)
        models = [(m["id"], m.get("scores")) for k in ("oracles", "trees") for m in task[k]]
        return models, sorted(path.name for path in (folder / "small").glob("[!.]*"))

    assert facts(storage) == facts(studied_once / "storage")


def finished_steps(storage):
    return len(list(storage.glob("small/steps/*.json")))


def test_the_best_oracle_and_datasets_teach_a_grid_that_is_scored_on_fresh_games(studied):
    [task] = results_in(studied)
    assert task["name"] == TASK
    for size in (300, 900):
        rivals = [dataset for dataset in task["datasets"] if dataset["steps"] == size]
        assert [d["is_kept"] for d in sorted(rivals, key=lambda d: d["mean_return"])] == [0, 1]
    kept = {dataset["id"] for dataset in task["datasets"] if dataset["is_kept"]}
    assert [(tree["type"], tree["depth"], tree["samples"]) for tree in task["trees"]] == [
        *(("cart", depth, size) for size in (300, 900) for depth in (1, 3)),
        ("sdt", 1, 900),
    ]
    for tree in task["trees"]:
        shown = gray("show", tree["ref"], "--json").json
        assert shown["oracle"] == "gallery/mountaincar-rules"
        assert graybox.load(tree["ref"]).lineage.dataset in kept
        fresh = graybox.evaluate(tree["ref"], episodes=12)
        assert (tree["scores"]["returns"], shown["score"]["mean"]) == (fresh.returns, fresh.mean)


def test_models_are_chosen_on_other_games_than_they_are_scored_on(studied):

    seeds = [
        start.seed for start in islice(training_starts(0, Purpose.SELECTION, scrambled=False), 5)
    ]
    rules = results_in(studied)[0]["oracles"][1]
    assert min(seeds) > 2**32
    chosen_by = returns_of(graybox.load(rules["ref"]), seeds, no_progress, "")
    assert rules["scores"]["choice"] == fmean(chosen_by) != fmean(rules["scores"]["returns"])


def test_a_second_run_reuses_every_step_even_after_a_rename(studied, experiment):
    storage = Storage()
    storage.rename(storage.resolve(results_in(studied)[0]["oracles"][0]["ref"]), "mine")
    assert all(
        x["done"] == x["models"] for x in gray("run", experiment, "--dry-run", "--json").json
    )
    again = gray("run", experiment, "--json").json
    assert (again["ran"], again["reused"]) == (0, finished_steps(studied))
    assert results_in(studied)[0]["oracles"][0]["ref"] == "small/mine"
    [task] = again["tasks"]
    assert task["best"]["mean"] >= task["best_small"]["mean"] > -200


@pytest.mark.slow
def test_a_wider_grid_runs_only_what_is_new_and_a_failed_step_stops_no_other(studied, experiment):
    more = """
        [[datasets]]
        steps = 1
        [[trees]]
        type = "cart"
        samples = 300
        min_return = [-1000, 1000]
        rounds = 0
    """
    narrowed = SMALL_STUDY.replace("round_steps = 300", "round_steps = 300\nsamples = [300, 900]")
    experiment.write_text(narrowed + more)
    plan = gray("run", experiment, "--dry-run").out
    assert plan.endswith("14 models: 11 are done, and 3 are to do.\n")
    result = gray("run", experiment, "--workers", 1)
    assert result.code == 1
    assert "3 run" in result.out
    assert result.err.count("Failed: ") == result.err.count("No finished episode") == 1
    assert len(results_in(studied)[0]["trees"]) == 6


def test_a_dry_run_writes_nothing(experiment, storage):
    assert "11 models: 0 are done" in gray("run", experiment, "--dry-run").out
    assert not storage.exists()


@pytest.mark.slow
def test_a_killed_run_and_a_killed_worker_give_the_trees_of_an_unbroken_one(
    experiment, storage, studied_once
):
    command = [*GRAY, "run", experiment, "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
        wait_until(lambda: finished_steps(storage) >= 8)
        workers = psutil.Process(run.pid).children()
        run.kill()
    wait_until(lambda: all(map(has_ended, workers)))
    assert workers
    assert not (storage / "small/study.json").exists()
    # As if the kill had come between a step's record and its model.
    min(storage.glob("small/*.dataset")).unlink()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as run:
        wait_until(psutil.Process(run.pid).children)[0].kill()
    assert run.returncode == 0
    assert_same_as_unbroken(storage, studied_once)


@contextmanager
def ray_cluster():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    # Ray's sockets need a short path.
    with TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("ray"), "start", "--head", "--block"]
        command += ["--node-ip-address=127.0.0.1", f"--port={address.partition(':')[2]}"]
        command += ["--num-cpus=1", "--include-dashboard=false", "--disable-usage-stats"]
        command += [f"--temp-dir={folder}", "--object-store-memory=100000000"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, cwd=folder, **pipes) as head:
            try:
                assert any("Ray runtime started" in line for line in head.stdout)
                yield address, psutil.Process(head.pid)
            finally:
                for process in psutil.Process(head.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                head.kill()


@pytest.mark.slow
def test_ray_gives_the_same_trees_also_when_a_worker_is_killed(
    experiment, storage, studied_once, monkeypatch
):
    for name, value in (private_cluster(experiment.parent) | {"PYTHONUNBUFFERED": "1"}).items():
        monkeypatch.setenv(name, value)

    def busy(head):
        for process in head.children(recursive=True):
            with suppress(psutil.Error):
                if "run_packed" in " ".join(process.cmdline()):
                    return process
        return None

    with ray_cluster() as (address, head):
        command = [*GRAY, "run", experiment, "--engine", "RAY", "--address", address]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
            wait_until(lambda: busy(head)).kill()
    assert run.returncode == 0
    assert_same_as_unbroken(storage, studied_once)


def test_an_address_without_a_cluster_is_refused(experiment):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        command = [*GRAY, "run", experiment, "--address", f"127.0.0.1:{deaf.getsockname()[1]}"]
        result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr[:29]) == (2, "Error: No Ray cluster answers")


@pytest.mark.slow
def test_images_beside_the_file_are_imported_once_and_scored_on_their_test_set(tmp_path, storage):
    write_bars(tmp_path / "bars")
    (file := tmp_path / "read.toml").write_text(
        '[Datasets]\nUse = "bars"\n[[TREES]]\ntype = "SDT"\ndepth = [1, 2]\nbatch-size = 32'
    )
    assert gray("run", file, "--workers", 1, "--json").json["ran"] == 4
    before = files_in(storage / "read")
    assert gray("run", file, "--json").json["ran"] == 0
    assert files_in(storage / "read").keys() == before.keys()
    deep = results_in(storage, "read")[0]["trees"][1]
    accuracy = gray("evaluate", deep["ref"], "--json").json["accuracy"]
    assert deep["scores"]["returns"] == [100 * accuracy]
    assert accuracy > 0.9
    assert gray("report", "-o", tmp_path / "read.html").code == 0
    assert "Accuracy %,From,To" in (tmp_path / "read-tables/comparison.csv").read_text("utf-8")


def test_agents_deep_in_folders_are_told_apart_and_a_changed_one_is_imported_again(tmp_path):
    def fingerprints():
        return {_fingerprint(tmp_path / name, ImportOptions()) for name in "ab"}

    for name in "ab":
        shutil.copytree(zoo_agent("ppo/MountainCar-v0"), tmp_path / name / "ppo/MountainCar-v0_1")
    before = fingerprints()
    next(tmp_path.glob("a/**/vecnormalize.pkl")).write_bytes(b"new")
    assert (len(before), len(before & fingerprints())) == (2, 1)


def test_a_used_dataset_whose_oracle_is_gone_is_refused_for_dagger(made, experiment):
    gray("remove", "boxer")
    experiment.write_text('[[datasets]]\nuse = "bouts"\n[[trees]]\ntype = "sdt"')
    assert "DAgger needs the oracle" in gray("run", experiment).refusal


def test_overlapping_grids_count_a_tree_once(studied, experiment):
    experiment.write_text(SMALL_STUDY + SMALL_STUDY[SMALL_STUDY.index("[[trees]]") :])
    assert gray("run", experiment, "--json").json["ran"] == 0
    assert len(results_in(studied)[0]["trees"]) == 5


def test_an_oracle_that_did_not_learn_has_no_share_to_keep(studied, tmp_path):
    study = json.loads((file := studied / "small/study.json").read_text("utf-8"))
    for oracle in study["tasks"][0]["oracles"]:
        oracle["scores"] = study["tasks"][0]["chance"]
    file.write_text(json.dumps(study | {"checksum": None}))
    gray("report", "-o", tmp_path / "flat.html")
    assert "Kept" not in (tmp_path / "flat-tables/by-type.csv").read_text("utf-8")
    assert not (tmp_path / "flat-tables/samples-needed.csv").exists()


def test_one_study_runs_once_at_a_time(studied, experiment):
    with StepCache(Storage().profile("small")).claimed():
        assert "Another process is running" in gray("run", experiment).refusal


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("depth = 1", "dept = 1", "[[trees]] number 2: Unknown key 'dept'."),
        ("depth = 1", "dept = 1", "The nearest valid key is depth."),
        ("max_nodes", "node_limit", "at the top: Unknown key 'node_limit'. The nearest"),
        ("[[datasets]]", "[[dataset]]", "nearest valid key is datasets"),
        ("depth = 1", "depth = [1, 11]", "number 2: depth must be a whole number from 1 to 10"),
        ("depth = 1", "depth = []", "empty list"),
        ("depth = 1", "depth = 1\nDepth = 2", "twice"),
        ("depth = 1", "depth: 1", "line 28"),
        ("depth = 1", "seeds = 9_000_000_000", "at most 5,000"),
        ("depth = 1", 'seeds = 3000\n[[datasets]]\nsteps = 900\n[[trees]]\ntype = "sdt"', "5,000"),
        ("depth = 1", "seeds = [1, 2]", "seed = [3, 7]"),
        ("depth = 1", 'view = "gray"', "Views are of Atari"),
        ("depth = 1", 'task = "other"', "Unknown task 'other'"),
        ("samples = 900", "samples = 1e3", "no dataset of 1,000 steps"),
        ('algo = "PPO"', "", "[[oracles]] number 1: It needs algo"),
        ('"7k"', '"many"', "such as 100000 or 2M"),
        ("MountainCar-v0", "CartPole-v1", "another environment"),
        ("MountainCar-v0", "os:MountainCar-v0", "Unknown environment"),
        ("mountaincar-rules", "absent/agent.zip", "There is no file"),
        ('"mountaincar-rules"', '"mountaincar-rules"\nsteps = 5', "leave steps out"),
        ("episodes = 12", 'name = "../up"', "cannot name a profile"),
        ("episodes = 12", 'name = "Gallery"', "read-only"),
        (SMALL_STUDY, "", "nothing to study"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_experiment_is_refused_before_anything_runs(old, new, message, experiment, storage):
    experiment.write_text(SMALL_STUDY.replace(old, new))
    assert message in gray("run", experiment).refusal
    assert not storage.exists()


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("examples/*.toml")))
def test_each_example_has_a_plan(name, tmp_path):
    write_bars(tmp_path / "bars")
    gray("import", tmp_path / "bars", "--name", "mnist")
    assert len(gray("run", ROOT / f"examples/{name}.toml", "--dry-run", "--json").json) > 10
