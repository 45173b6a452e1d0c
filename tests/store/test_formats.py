"""The samples are frozen. A new format adds a folder of its own, and these keep opening."""

import json

import numpy as np
import pytest
import safetensors.numpy
from helpers import gray, members_of, write_zip
from safetensors.numpy import save_file

import graybox
from graybox import GrayboxError
from graybox.replay.messages import LoadRequest
from graybox.replay.session import Session
from graybox.store.checkpoints import Checkpoint
from graybox.store.dataset_file import read_dataset
from graybox.store.image_dataset_file import read_images
from graybox.store.node_names_and_bookmarks import MarksFile
from graybox.store.small_tensors import as_safetensors
from graybox.store.storage import Storage
from graybox.store.study_results import read_study

EXPERIMENT = """
episodes = 3
choice_episodes = 2
oracles = [{ use = "oracle" }]
datasets = [{ steps = 60 }]
trees = [{ type = "cart", depth = 1, rounds = 0 }]
"""


def recordings(name):
    entry = Storage().resolve(name)
    return list(read_dataset(entry.path, entry.card, range(entry.card.episodes)))


def clip():
    return Session(Storage(), LoadRequest(ref="default/The-serve", clip=True)).frame()


def marks():
    return MarksFile(Storage(), Storage().resolve("maps")).read()


def checkpoint():
    return Checkpoint(Storage().profile().folder, {"run": "sample"}).load()


OPENERS = {
    "oracle.zip": lambda: graybox.load("oracle"),
    "play.dataset": lambda: recordings("play"),
    "images.dataset": lambda: read_images(Storage().resolve("images"), "train"),
    "maps.safetensors": lambda: graybox.load("maps"),
    "rules.safetensors.json": lambda: Storage().resolve("rules").notes(),
    "maps.safetensors.marks.json": marks,
    "clips/The-serve.clip": clip,
    "checkpoints/b84d0573540160ba.pt": checkpoint,
    "../study/study.json": lambda: read_study(Storage().profile("study")),
    "profile.json": lambda: Storage().profile().prepare(),
}


@pytest.mark.parametrize(
    ("name", "actions"),
    [("oracle", "100010111111"), ("rules", "001010101010"), ("maps", "522255522222")],
)
def test_a_model_acts_as_it_did(name, actions, samples):
    model = graybox.load(name)
    numbers = np.arange(12 * np.prod(model.view.shape)) * 37 % 101
    seen = (2.5 * numbers if name == "maps" else 0.02 * numbers - 1).astype(model.view.dtype)
    assert "".join(map(str, model.predict(seen.reshape(12, *model.view.shape))[0])) == actions


def test_datasets_hold_what_they_did(samples):
    for name, steps, total in (("play", 120, -60.940519), ("screens", 12, 117_374_664)):
        frames = [frame for recording in recordings(name) for frame in recording.frames()]
        assert (len(frames), np.sum(frames, dtype=float)) == pytest.approx((steps, total))
    images = Storage().resolve("images")
    assert read_images(images, "test").labels.tolist() == [0, 0, 1, 2, 1, 1]
    assert read_images(images, "train").images.sum() == 181_579


def test_notes_marks_a_clip_and_a_checkpoint_hold_what_they_did(samples):
    shown = gray("show", "rules", "--json").json
    assert (shown["score"]["mean"], shown["audit"]["badge"]) == (27.8, "No better than blind")
    assert shown["oracle"] == "default/oracle"
    assert (marks().texts, marks().bookmarks[0].edits[0].action) == ({0: "Ball above?"}, 2)
    (samples / "maps.safetensors").unlink()
    assert (clip().step, clip().checksum, clip().interventions.action) == (30, 824_654_858, 2)
    assert checkpoint()["parameters"]["policy"].tolist() == [0, 1, 2]


def test_a_study_opens_and_its_steps_are_reused(samples, tmp_path):
    [tree] = read_study(Storage().profile("study")).tasks[0].trees
    assert tree.scores.returns == [49, 23, 27]
    assert tree.complexity.numbers == 4
    (tmp_path / "study.toml").write_text(EXPERIMENT)
    assert "0 run, 5 reused" in gray("run", tmp_path / "study.toml", "--workers", 1).out


def test_a_study_without_numbers_is_reported_after_its_tree_is_gone(samples, tmp_path):
    [file] = (samples.parent / "study").glob("*.safetensors")
    file.unlink()
    assert read_study(Storage().profile("study")).tasks[0].trees[0].complexity.numbers is None
    assert gray("report", "study", "--output", tmp_path / "out.html").code == 0
    assert "Numbers" not in (tmp_path / "out-tables/trees.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("file", "after"),
    [
        ("oracle.zip", b'"max_noops":'),
        ("oracle.zip", b"action_net."),
        ("play.dataset", b'"actions":{"dtype":"U8","shape":['),
        ("images.dataset", b"train.safetensors"),
        ("maps.safetensors", b'\\"max_noops\\":'),
        ("rules.safetensors.json", b'"mean": '),
        ("maps.safetensors.marks.json", b'"seed": '),
        ("clips/The-serve.clip", b"moments.msgpack"),
        ("checkpoints/b84d0573540160ba.pt", b"stepsq\x02K"),
        ("../study/study.json", b'"choice": '),
    ],
)
def test_one_changed_bit_is_noticed_and_the_file_named(file, after, samples):
    content = bytearray((samples / file).read_bytes())
    is_packed = file.startswith(("images", "clips"))
    content[content.index(after) + len(after) + 200 * is_packed] ^= 1
    (samples / file).write_bytes(content)
    with pytest.raises(GrayboxError, match=f"{file.rpartition('/')[2]} is damaged"):
        OPENERS[file]()


@pytest.mark.parametrize("file", OPENERS)
def test_a_file_of_a_newer_format_says_so(file, samples):
    path, newer = samples / file, json.dumps({"format": 2, "all else": "differs"})
    if path.suffix == ".json":
        path.write_text(newer)
    elif path.suffix == ".pt":
        Checkpoint(samples, {"run": "sample"}).save({"format": 2})
    elif path.suffix == ".safetensors":
        save_file({}, path, {"graybox.json": newer})
    else:
        write_zip(path, members_of(path) | {"graybox.json": newer})
    with pytest.raises(GrayboxError, match=rf"{path.name}: It has format 2.*Upgrade Graybox"):
        OPENERS[file]()


def test_a_model_with_damaged_notes_still_lists_and_can_be_scored_again(samples):
    (samples / "rules.safetensors.json").write_text("{")
    listing = gray("list", "--json")
    assert "rules.safetensors.json is damaged" in listing.err
    assert {item["name"]: item.get("score") for item in listing.json}["rules"] is None
    assert gray("evaluate", "rules", "--episodes", 2).code == 0
    assert gray("show", "rules", "--json").json["score"]["episodes"] == 2


def test_marks_may_be_saved_by_an_editor_and_edited_without_their_checksum(samples):
    path = samples / "maps.safetensors.marks.json"
    fields = json.loads(path.read_text())
    path.write_text(json.dumps(fields, indent=8, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert marks().texts == {0: "Ball above?"}
    del fields["checksum"]
    path.write_text(json.dumps(fields | {"names": {"1": {"text": "Mine"}}}))
    assert marks().texts == {1: "Mine"}


@pytest.mark.parametrize("steps", [1, 7])
def test_an_episode_is_the_very_bytes_that_the_safetensors_library_writes(steps):
    kinds = {"frames": "u1", "start": "i8", "legal": "?", "score": "f8", "rewards": "f4", "a": "i8"}
    arrays = {name: np.arange(3 * steps).reshape(-1, 3).astype(own) for name, own in kinds.items()}
    assert as_safetensors(arrays) == safetensors.numpy.save(arrays)
