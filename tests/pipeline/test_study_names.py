"""A report is replaced only by its own experiment, and `use` means what it meant when given."""

import pickle
import shutil
from functools import partial

import pytest
from helpers import SMALL_STUDY, gray, random_rule_tree

import graybox
from graybox.errors import GrayboxError
from graybox.pipeline.study.experiment_file import read_experiment
from graybox.pipeline.study.input_files import stored_file_finder
from graybox.pipeline.study.local_executor import local_executor
from graybox.pipeline.study.plan import plan_tasks
from graybox.pipeline.study.run_study import run_study
from graybox.pipeline.study.step_cache import StepCache
from graybox.pipeline.study.study_name import study_name, under_free_name
from graybox.store.storage import Storage
from graybox.store.study_results import read_study

NARROWER = SMALL_STUDY.replace("depth = [1, 3]", "depth = 1")


@pytest.fixture
def studied(studied_once, storage):
    return shutil.copytree(studied_once / "storage", storage)


@pytest.fixture
def file(tmp_path):
    """It has the name of the experiment that has run, and lies in another folder."""
    return tmp_path / "small.toml"


def free_name_of(file, text):
    file.write_text(text)
    storage, experiment = Storage(), read_experiment(file)
    tasks = plan_tasks(storage, experiment, stored_file_finder(storage))
    return study_name(under_free_name(storage, experiment, tasks))


def reported_trees(name="small"):
    return len(read_study(Storage().profile(name)).tasks[0].trees)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("episodes = 12", "episodes = 20", "small"),
        ("depth = [1, 3]", "depth = [3, 2, 1]", "small"),
        ('algo = "PPO"', 'algo = ["a2c", "ppo"]\nseeds = 2', "small"),
        ("[[datasets]]", "[[datasets]]\nsteps = 300\nseed = 9\n[[datasets]]", "small"),
        ("[[datasets]]", '[[oracles]]\nuse = "cartpole-oracle"\n[[datasets]]', "small"),
        ("depth = [1, 3]", "depth = [1, 2]", "small-2"),
        ("seeds = 2", "seeds = 1", "small-2"),
        ('"7k"', '"8k"', "small-2"),
        ('"mountaincar-rules"', '"mountaincar-tree"', "small-2"),
        ("=1+1", "other", "small-2"),
        ("[[oracles]]", "[[oracles]]\nenv_kwargs = { goal_velocity = 0.01 }", "small-2"),
    ],
)
def test_only_an_experiment_that_keeps_the_reports_models_shares_its_name(
    old, new, name, studied, file
):
    assert old in SMALL_STUDY
    assert free_name_of(file, SMALL_STUDY.replace(old, new)) == name


def test_another_file_of_the_same_name_replaces_a_report_only_by_force(studied, file):
    file.write_text(NARROWER)
    refusal = gray("run", file).refusal
    assert 'write name = "small-2" at the top of small.toml' in refusal
    assert "--force" in refusal
    assert "is of another experiment" in gray("run", file, "--dry-run").err
    assert reported_trees() == 5
    assert gray("run", file, "--force", "--json").json["ran"] == 0
    assert reported_trees() == 3


def test_the_file_that_made_a_report_may_be_edited_while_it_keeps_its_tasks(studied, file):
    for text, trees in ((SMALL_STUDY, 5), (NARROWER, 3)):
        file.write_text(text)
        assert gray("run", file).code == 0
        assert reported_trees() == trees
    file.write_text('[[oracles]]\nuse = "cartpole-oracle"')
    assert "another experiment" in gray("run", file).refusal


def test_the_second_experiment_finds_its_own_name_again(studied, file):
    file.write_text(NARROWER)
    shutil.copytree(studied / "small", studied / "first")
    gray("run", file, "--force")
    (studied / "small").rename(studied / "small-2")
    (studied / "first").rename(studied / "small")
    upload = studied / "small.toml"
    assert free_name_of(upload, NARROWER) == "small-2"
    assert free_name_of(upload, SMALL_STUDY.replace("[1, 3]", "2")) == "small-3"


def test_use_means_the_model_of_the_chosen_profile_even_after_a_rename(file):
    storage, chosen = Storage(), Storage().create_profile("chosen")
    for seed, profile in enumerate(("default", "chosen")):
        graybox.save(random_rule_tree(seed), "ppo", profile=profile)
    file.write_text('[[oracles]]\nuse = ["ppo"]')

    def used(find):
        return plan_tasks(storage, read_experiment(file), find)[0].oracles[0].file.ref

    assert used(find := stored_file_finder(storage, chosen)) == "chosen/ppo"
    storage.rename(chosen.get("ppo"), "old")
    with pytest.raises(GrayboxError, match="Profile chosen has no model or dataset 'ppo'"):
        used(stored_file_finder(storage, chosen))
    graybox.save(random_rule_tree(2), "ppo", profile="chosen")
    assert used(pickle.loads(pickle.dumps(find))) == "chosen/old"


def test_the_profile_of_a_running_study_is_not_deleted(studied):
    with StepCache(Storage().profile("small")).claimed():
        assert "The study small is running" in gray("profile-delete", "small", "--yes").refusal
    assert gray("profile-delete", "small", "--yes").code == 0


@pytest.mark.slow
def test_a_study_follows_a_rename_in_mid_run_and_spares_a_model_that_took_a_steps_name(
    studied, file
):
    storage, small = Storage(), Storage().profile("small")
    task = read_study(small).tasks[0]
    storage.remove(lost := storage.resolve(task.trees[0].ref))
    other = graybox.save(random_rule_tree(0), lost.name, profile="small")
    datasets = [storage.resolve(dataset.ref) for dataset in task.datasets]

    def rename_datasets(_, __, ___, note=""):
        while note and datasets:
            storage.rename(datasets.pop(), f"moved-{len(datasets)}")

    file.write_text(SMALL_STUDY.replace("depth = [1, 3]", "depth = [1, 2, 3]"))
    run = run_study(
        storage, read_experiment(file), partial(local_executor, 1), rename_datasets, print
    )
    assert (datasets, run.study.failures, reported_trees()) == ([], [], 7)
    assert graybox.load(other).env.id == "LunarLander-v3"
    assert run.study.tasks[0].trees[0].ref == f"{other}-2"
