"""A tab's draft, over the socket: its game, its score, its proposals and what is stored of it."""

from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest
import requests
from helpers import Client, gray, needs_gallery_taxi, serving, wait_until
from scipy import stats

import graybox
from graybox.replay.draft_trials import FIRST_SEED

CAR = "gallery/mountaincar-tree"
RULE = "never Push right when position > 0.4"
QUESTION = {"terms": [[1, 1], [0, -0.016]], "threshold": 0.02}
LATE = [{"do": "ask", "node": 1, "question": QUESTION}]
"""The car waits for more speed before it pushes on."""


def late_car():
    tree = graybox.load(CAR)
    return replace(tree, bias=np.where(np.arange(3) == 1, -0.02, tree.bias))


def load(client, revisions, ref=CAR, **more):
    return client.call("load", {"ref": ref, "revisions": revisions, **more})


def finished_trial(client):
    def ask():
        trial = client.call("trial")
        assert not trial["refusal"]
        return trial["games"] == trial["planned"] and trial

    return wait_until(ask)


def test_a_draft_plays_in_its_own_tab_and_claims_nothing_of_the_stored_tree(client, site):
    opened = load(client, LATE, step=1_000)
    with Client(site) as other:
        stored = load(other, [], step=1_000)
    assert opened["frame"]["score"] == graybox.evaluate(late_car(), episodes=1).mean
    assert stored["frame"]["score"] == graybox.evaluate(graybox.load(CAR), episodes=1).mean
    assert opened["frame"]["score"] != stored["frame"]["score"]
    summary = opened["model"]["summary"]
    assert summary["score"] is None
    assert not {"audit", "search"} & set(summary)
    assert set(stored["model"]["marks"]["names"]) - set(opened["model"]["marks"]["names"]) == {"1"}
    for event in ("bookmark", "save"):
        assert "this is a draft" in client.call(event, {})["error"]
    file = client.call("download", {"format": "text"})
    assert file["name"] == "mountaincar-tree-draft.txt"
    assert "> 0.02:" in b64decode(file["content"]).decode()
    visits = requests.post(f"{site}/api/drafts/states/{CAR}", json={"revisions": LATE}).json()
    states, actions = (np.array(visits["tree"][key]) for key in ("states", "actions"))
    assert (late_car().decide(states, []).actions == actions[:, 0]).all()


@pytest.mark.slow
def test_the_newest_draft_is_scored_against_the_stored_tree_on_the_same_seeds(client):
    load(client, [{"do": "cut", "node": 1}])
    client.call("trial")
    load(client, LATE)
    [row] = finished_trial(client)["rows"]
    before, after = (
        graybox.evaluate(tree, episodes=100, seed=FIRST_SEED).returns
        for tree in (graybox.load(CAR), late_car())
    )
    assert (row["original"], row["draft"]) == pytest.approx((np.mean(before), np.mean(after)))
    interval = stats.ttest_rel(after, before).confidence_interval()
    assert (row["difference"]["low"], row["difference"]["high"]) == pytest.approx(tuple(interval))


def test_saving_makes_a_new_tree_with_its_parent_and_its_rules(client, served_storage):
    assert "Nothing has been changed" in (load(client, []) and client.call("store", {}))["error"]
    parent = load(client, [*LATE, {"do": "add rule", "rule": RULE}])["model"]["draft"]["parent"]
    assert client.call("store", {"name": "late"}) == {"ref": "default/late"}
    assert "exists already" in client.call("store", {"name": "late"})["error"]
    assert "not a path" in client.call("store", {"name": "../late"})["error"]
    saved = graybox.load(served_storage / "default/late.safetensors")
    assert (saved.lineage.parent, saved.lineage.requirements) == (parent, (RULE,))
    assert (saved.lineage.search, saved.settings) == (None, {"edited": "mountaincar-tree"})
    assert (saved.bias == late_car().bias).all()
    model = load(client, [], "default/late")["model"]
    assert (model["summary"]["score"], model["summary"]["parent"]) == (None, CAR)
    assert {name["by"] for name in model["marks"]["names"].values()} == {"model"}
    assert "1" not in model["marks"]["names"]

    stored = load(client, [{"do": "add rule", "rule": RULE}])["model"]["summary"]
    ref = client.call("store", {})["ref"]
    model = load(client, [], ref)["model"]
    assert (model["requirements"], model["summary"]["score"]) == ([RULE], stored["score"])
    for name in ("default/late", ref):
        gray("remove", name, "--yes", "--storage", served_storage)


@pytest.mark.slow
def test_a_proposal_says_what_it_rests_on(client, served_storage):
    collapsed = [{"do": "collapse", "node": 0}]
    load(client, collapsed)
    proposal = client.call("propose", {"node": 0})
    assert "the oracle's moves in this tree's own play" in proposal["basis"]
    assert load(client, [*collapsed, proposal["split"]])["model"]["summary"]["leaves"] == 2

    tree = graybox.load(CAR)
    orphan = replace(tree, lineage=type(tree.lineage)(), settings={"ignore": ["velocity"]})
    load(client, collapsed, ref := graybox.save(orphan, "orphan", storage=served_storage))
    proposal = client.call("propose", {"node": 0})
    gray("remove", ref, "--yes", "--storage", served_storage)
    assert "stored examples" in proposal["basis"]
    assert proposal["split"]["question"]["terms"] == [[0, 1]]


@needs_gallery_taxi
def test_a_counterexample_keeps_its_mask_and_leaves_the_game_as_it_was(client):
    before = load(client, [], "gallery/taxi-tree", step=2)["frame"]
    rule = {"rule": "never Drive down when taxi row > 3"}
    proof = client.call("check", rule)["proof"]
    frame = client.call("suppose", rule)
    assert (frame["supposed"], frame["png"], proof["seed"]) == (True, None, None)
    assert (frame["state"], frame["legal"], frame["action"]) == (proof["state"], proof["legal"], 0)
    assert client.call("watch", {}) == before


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"ref": "gallery/mnist-sdt"}, "named features"),
        ({"ref": "gallery/mountaincar-rules"}, "Only a tree"),
        ({"parent": "0123"}, "made of another tree"),
        ({"clip": True}, "Open it live"),
        ({"revisions": LATE * 201}, "at most 200 changes"),
        ({"revisions": [{"do": "cut", "node": 99}]}, "no branch"),
        (
            {"revisions": [LATE[0] | {"question": QUESTION | {"threshold": "nan"}}]},
            "cannot be read",
        ),
    ],
)
def test_a_draft_that_cannot_be_made_is_refused_and_the_last_one_stays(client, request_, words):
    before = load(client, LATE, step=50)["frame"]
    assert words in client.call("load", {"ref": CAR, "revisions": LATE} | request_)["error"]
    assert client.call("watch", {}) == before


@pytest.mark.slow
def test_a_read_only_server_plays_a_draft_and_stores_none(storage):
    with serving(storage, 0, "--read-only") as site, Client(site) as client:
        assert load(client, LATE)["model"]["draft"]["changed"] == [1]
        assert "read-only" in client.call("store", {})["error"]
        assert "content" in client.call("download", {"format": "c"})
    assert not list(storage.rglob("*.safetensors"))
