"""A name finds its own model, and work that holds a model stays with it whatever is renamed."""

import shutil
from dataclasses import replace

import pytest
from helpers import files_in, gray, random_rule_tree

import graybox
from graybox.errors import GrayboxError
from graybox.fitters.fit_request import FitRequest
from graybox.pipeline.audit import audit_entry
from graybox.pipeline.distill import distill
from graybox.pipeline.evaluate import evaluate
from graybox.progress import no_progress
from graybox.settings.verbs import AuditSettings, EvaluateSettings
from graybox.store.dependants import dependants_of
from graybox.store.entries import GoneError, Score
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.lineage import FaithfulTree, Lineage, Search, Verdict

SCORE = Score(7, 0, 1000, 0, "hard")


def save_tree(name, seed=0, mode="hard"):
    return Storage().resolve(graybox.save(random_rule_tree(seed, "CartPole-v1", mode), name))


def names():
    return [entry.name for entry in Storage().profile().entries()]


def scores():
    return {entry.name: entry.notes().score for entry in Storage().profile().entries()}


@pytest.fixture
def namesakes(samples):
    """The oracle `oracle` lies in oracle.zip, and a tree has the name `oracle.zip`."""
    (samples / "rules.safetensors").rename(samples / "oracle.zip.safetensors")
    shutil.copy(samples / "oracle.zip", samples / "agent.zip")
    shutil.copy(samples / "oracle.zip", samples / "agent.zip.zip")
    return samples


@pytest.mark.parametrize("ref", ["agent.zip", "AGENT.ZIP", "default/agent.zip"])
@pytest.mark.parametrize("folder", ["../..", "..", "."])
def test_a_name_wins_over_the_file_name_of_another_model(ref, folder, namesakes, monkeypatch):
    monkeypatch.chdir(namesakes / folder)
    assert gray("remove", ref).out == "Removed default/agent.zip\n"
    assert [path.name for path in namesakes.glob("agent*")] == ["agent.zip"]
    assert gray("show", ref, "--json").json["ref"] == "default/agent"


def test_python_and_a_whole_path_find_the_model_that_they_name(namesakes):
    assert graybox.load("oracle.zip").id == Storage().resolve("oracle.zip.safetensors").card.id
    assert graybox.load(namesakes / "oracle.zip").id == Storage().resolve("oracle").card.id


def test_a_file_name_does_not_take_a_name(samples):
    storage = Storage()
    assert save_tree("oracle.zip").name == "oracle.zip"
    assert storage.rename(storage.resolve("rules"), "play.dataset").name == "play.dataset"
    assert storage.profile().add_copy(
        "oracle", "maps.safetensors", samples / "oracle.zip"
    ).name == ("maps.safetensors")
    with pytest.raises(GrayboxError, match="exists already"):
        storage.rename(storage.resolve("oracle"), "Oracle.zip")


def test_two_files_of_one_name_are_not_chosen_between(samples):
    (samples / "play.dataset").rename(samples / "oracle.dataset")
    assert "default/oracle.dataset or default/oracle.zip" in gray("remove", "oracle").refusal
    assert gray("remove", "oracle.dataset").code == 0
    assert gray("show", "oracle", "--json").json["kind"] == "oracle"


def measure(verb, entry, meanwhile):
    """Run the verb, let `meanwhile` happen in mid-play, and return the result and the warnings."""
    pending, told = [meanwhile], []

    def progress(*_):
        while pending:
            pending.pop()()

    if verb == "score":
        settings = EvaluateSettings(episodes=3)
        return evaluate(Storage(), entry, settings, {}, progress, tell=told.append), told
    settings = AuditSettings(episodes=3)
    return audit_entry(Storage(), entry, None, settings, progress, tell=told.append), told


@pytest.mark.parametrize("verb", ["score", "audit"])
def test_a_result_follows_its_model_and_not_the_name(verb, storage):
    def swap():
        Storage().rename(Storage().resolve("first"), "second")
        save_tree("first", seed=1)

    result, told = measure(verb, save_tree("first"), swap)
    assert told == []
    assert getattr(Storage().resolve("second").notes(), verb).episodes == result.episodes
    assert [path.name for path in storage.glob("*/*.safetensors.json")] == [
        "second.safetensors.json"
    ]
    assert "model=default/second&" in result.worst_games[0].link


def test_a_score_follows_its_model_into_another_profile():
    entry, other = save_tree("tree"), Storage().create_profile("other")
    result, _ = measure("score", entry, lambda: shutil.move(entry.path, other.folder))
    assert other.get("tree").notes().score.mean == result.mean
    assert not entry.notes_path.exists()


@pytest.mark.parametrize("verb", ["score", "audit"])
@pytest.mark.parametrize("command", ["remove tree", "profile-delete default --yes"])
def test_the_result_of_a_model_that_vanished_is_given_and_not_kept(verb, command, storage):
    left = []
    result, told = measure(
        verb, save_tree("tree"), lambda: (gray(*command.split()), left.extend(storage.rglob("*")))
    )
    assert told == [
        f"Warning: The {verb} could not be kept, because default/tree was removed or replaced "
        "meanwhile."
    ]
    assert (result.episodes, result.worst_games[0].link) == (3, None)
    assert [*storage.rglob("*")] == left


def test_a_tree_with_the_same_numbers_in_another_mode_is_another_model():
    held = save_tree("tree")
    assert held.card.id == save_tree("soft", mode="soft").card.id
    Storage().remove(held)
    Storage().rename(Storage().resolve("soft"), "tree")
    with pytest.raises(GoneError):
        held.record_result(score=SCORE)
    assert scores() == {"tree": None}


def test_among_equal_copies_the_old_name_comes_first_and_a_renamed_one_is_not_missed():
    storage, held = Storage(), save_tree("b")
    save_tree("a")
    assert storage.find_again("default/b", held.card.id).name == "b"
    held.record_result(score=SCORE)
    assert scores() == {"a": None, "b": SCORE}
    storage.rename(held, "c")
    held.record_result(score=(better := Score(8, 0, 2000, 0, "hard")))
    assert scores()["c"] == better


def test_a_tree_on_a_curve_is_found_again_in_its_renamed_file(storage):
    gallery = Storage().profile("gallery")
    source = next(entry for entry in gallery.entries() if len(entry.front) > 1)
    whole = Storage().profile().add_copy("tree", "car", source.path)
    held = next(own for point in whole.front if (own := whole.at(point.names[0])).point)
    content_id = held.card.id
    Storage().rename(whole, "cab")
    held.record_result(score=SCORE)
    found = Storage().find_again(held.ref, content_id)
    assert (found.ref, found.notes().score) == (f"default/cab@{held.point}", SCORE)


def test_what_is_read_late_is_read_from_the_renamed_file_or_said_to_be_gone(samples):
    storage, request = Storage(), FitRequest.parse("cart", {"rounds": 0})
    dataset, oracle = map(storage.resolve, ("play", "oracle"))
    ids = dataset.card.id, oracle.card.id
    renamed = storage.rename(dataset, "recording"), storage.rename(oracle, "agent")
    storage.rename(storage.resolve("screens"), "play")
    assert (
        distill(dataset, None, request, no_progress).lineage.dataset,
        load_model(oracle).id,
    ) == ids
    for entry in renamed:
        storage.remove(entry)
    with pytest.raises(GoneError, match="default/play has been removed or replaced"):
        distill(dataset, None, request, no_progress)
    with pytest.raises(GoneError, match="default/oracle has been removed or replaced"):
        load_model(oracle)


def test_a_model_that_took_the_name_is_not_removed_or_renamed_for_the_one_that_was_seen():
    storage, seen = Storage(), save_tree("tree")
    assert dependants_of(storage, seen) == []
    storage.rename(storage.resolve("tree"), "kept")
    save_tree("tree", seed=1)
    for change in (storage.remove, lambda entry: storage.rename(entry, "other")):
        with pytest.raises(GoneError, match="renamed, replaced or removed"):
            change(seen)
    assert names() == ["kept", "tree"]


def test_remove_names_what_relies_on_a_model_and_still_suits_a_script(samples):
    warning = gray("remove", "maps", "--json")
    assert warning.json == {"removed": "default/maps"}
    assert warning.err == "Warning: default/maps is used by the clip default/The-serve.\n"
    shutil.copy(samples / "oracle.zip", samples / "copy.zip")
    assert gray("remove", "copy").err == ""
    warning = gray("remove", "oracle").err
    for dependant in ("the report study", "the dataset default/play", "the tree default/rules"):
        assert dependant in warning


def test_an_edited_tree_a_search_and_a_classifier_rely_on_what_they_name(samples):
    storage, original = Storage(), save_tree("original")
    tree = random_rule_tree(1, "CartPole-v1")
    graybox.save(replace(tree, lineage=Lineage(parent=original.card.id)), "edited")
    assert dependants_of(storage, original) == ["the tree default/edited"]
    verdict = Verdict(3, 0, 0, 0, 0, None, 0)
    faithful = FaithfulTree(original.card.id, 8, 9, verdict, 0, 0)
    search = Search(95, True, (), verdict, faithful=faithful)
    graybox.save(replace(tree, lineage=Lineage(search=search)), "explained")
    assert "the tree default/explained" in dependants_of(storage, original)
    graybox.save(graybox.distill("images", "sdt", depth=1, epochs=1), "reader")
    assert dependants_of(storage, storage.resolve("images")) == ["the tree default/reader"]


def test_deleting_a_profile_names_all_that_goes_and_what_outside_relies_on_it(samples, storage):
    before = files_in(storage)
    asked = gray("profile-delete", "default", typed="n").err
    assert "What default holds is used by the report study, the dataset study/" in asked
    assert "the tree default/" not in asked
    assert "its 6 models and datasets and its 1 clip?" in asked
    assert "and its report?" in gray("profile-delete", "study", typed="n").err
    assert files_in(storage) == before
