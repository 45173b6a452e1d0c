"""A tab outlives its model's name: the model is renamed, replaced or removed beside it."""

from base64 import b64decode
from dataclasses import replace
from itertools import count

import pytest
from helpers import Client, files_in

import graybox
from graybox.replay.messages import LoadRequest, SaveRequest
from graybox.replay.saving_marks import save_session_clip
from graybox.replay.session import Session
from graybox.store.clips import find_clip
from graybox.store.storage import Storage

RULE = [{"do": "add rule", "rule": "never Push left when spin > 9 and angle > 0.4"}]
_numbers = count(1)


@pytest.fixture
def home(served_storage):
    """A profile of the test's own."""
    return Storage(served_storage).create_profile(f"stale-{next(_numbers)}")


def remove(home, name):
    Storage(home.folder.parent).remove(home.get(name))


def new_tree(home, name="m"):
    """Store a tree that no other file equals."""
    tree = graybox.load("cartpole-tree")
    own = replace(tree, bias=tree.bias + 1e-4 * next(_numbers))
    return graybox.save(own, name, profile=home.name, storage=home.folder.parent)


def opened(client, ref, **more):
    return client.call("load", {"ref": ref, **more})["model"]


def texts_of(model):
    return [name["text"] for name in model["marks"]["names"].values()]


def test_a_tab_on_a_replaced_model_keeps_nothing_with_the_new_one(client, site, home):
    old = opened(client, ref := new_tree(home))
    [bookmark] = client.call("bookmark", {"title": "Old"})["marks"]["bookmarks"]
    exported = client.call("download", {"format": "text"})
    remove(home, "m")
    new_tree(home)
    with Client(site) as other:
        opened(other, ref)
        other.call("name", {"node": 0, "text": "New"})
    before = files_in(home.folder)
    for event, request in [
        ("bookmark", {}),
        ("unmark", bookmark),
        ("name", {"node": 0, "text": "Old"}),
        ("save", {}),
        ("save", {"episode": True}),
    ]:
        assert "removed or replaced" in client.call(event, request)["error"]
    assert files_in(home.folder) == before
    assert client.call("download", {"format": "text"}) == exported
    assert (
        "has been replaced"
        in client.call("load", {"ref": ref, "id": old["summary"]["id"]})["error"]
    )


def test_marks_and_clips_follow_a_renamed_model_past_one_that_took_its_name(client, home):
    own_id = opened(client, ref := new_tree(home))["summary"]["id"]
    client.call("name", {"node": 0, "text": "Before"})
    Storage(home.folder.parent).rename(home.get("m"), "moved")
    new_tree(home)
    assert texts_of(client.call("name", {"node": 1, "text": "After"})) == ["Before", "After"]
    client.call("bookmark", {"title": "Here"})
    clip = client.call("save", {})["ref"]

    assert opened(client, ref)["marks"]["names"] == {}
    moved = opened(client, ref, id=own_id)
    assert (moved["summary"]["ref"], texts_of(moved)) == (f"{home.name}/moved", ["Before", "After"])
    assert [mark["title"] for mark in moved["marks"]["bookmarks"]] == ["Here"]

    remove(home, "moved")
    kept = opened(client, clip, clip=True)
    assert (kept["summary"]["id"], texts_of(kept)) == (own_id, ["Before", "After"])
    assert "“Before”" in client.call("reset", {})["sentence"]
    assert b"Before" in b64decode(client.call("export", {"format": "svg"})["content"])


def test_a_draft_outlives_its_parents_profile_and_brings_no_folder_back(client, home):
    own_id = opened(client, ref := new_tree(home), revisions=RULE)["draft"]["parent"]
    Storage(home.folder.parent).delete_profile(home)
    assert "removed or replaced" in client.call("bookmark", {})["error"]
    assert "has been removed" in client.call("load", {"ref": ref, "id": own_id})["error"]
    saved = client.call("store", {"name": home.name})["ref"]
    assert (saved, home.folder.exists()) == (f"default/{home.name}", False)
    assert opened(client, saved)["requirements"] == [RULE[0]["rule"]]


def test_a_clip_keeps_its_names_when_only_a_nameless_copy_of_its_model_is_left(client, home):
    ref = graybox.save(
        graybox.load("cartpole-tree"), "copy", profile=home.name, storage=home.folder.parent
    )
    opened(client, ref)
    client.call("name", {"node": 0, "text": "Mine"})
    clip = client.call("save", {})["ref"]
    remove(home, "copy")
    assert texts_of(opened(client, clip, clip=True))[0] == "Mine"


def test_a_clip_of_a_tree_on_a_curve_holds_that_tree_and_not_the_files_first():
    whole = Storage().resolve("mountaincar-short")
    point = next(point for point in whole.front if point.id != whole.card.id)
    session = Session(Storage(), LoadRequest(ref=f"{whole.ref}@{point.names[0]}"))
    clip = find_clip(Storage(), save_session_clip(session, SaveRequest()))
    with clip.own_model() as copy:
        assert copy.card.id == point.id


def test_an_untitled_bookmark_adds_nothing_to_a_moment_that_has_one(client, home):
    opened(client, new_tree(home))
    for title in ("First", "", "Second"):
        marks = client.call("bookmark", {"title": title})["marks"]
    assert [mark["title"] for mark in marks["bookmarks"]] == ["First", "Second"]
