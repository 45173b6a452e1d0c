"""Rewinding, edits and outlines, over a real socket."""

import subprocess
import sys
from itertools import pairwise
from unittest.mock import patch

import gymnasium as gym
import numpy as np
import pytest
from helpers import ROOT, observation_in

import graybox
from graybox.replay.messages import LoadRequest, SeekRequest
from graybox.replay.session import Session
from graybox.store.storage import Storage

TAKEOVER = [{"step": 100, "action": 3}, {"step": 115, "action": 4}, {"step": 130, "action": None}]


def play(client, steps):
    return [client.call("step") for _ in range(steps)]


def outline_of(client, **survey):
    scores, differs = [], []
    while True:
        part = client.call("outline", {"step": len(scores), **survey})
        scores, differs = scores + part["scores"], differs + part["differs"]
        if part["over"] or len(scores) > survey.get("until", np.inf):
            return part | {"scores": scores, "differs": differs}


@pytest.mark.parametrize("edits", [[], TAKEOVER, [{"step": 90, "mode": "soft-stochastic"}]])
@pytest.mark.slow
def test_rewinding_a_sticky_game_and_playing_on_gives_the_same_frames(edits, client):
    start = {"ref": "gallery/mspacman-tree", "seed": 3, "step": 80, "edits": edits}
    first = [client.call("load", start)["frame"], *play(client, 80)]
    for step in (159, 120, 100, 85):
        # Another seed in between empties the cache, so that these frames are really played again.
        for other in (3, 4):
            client.call("reset", {"seed": other, "step": 0})
            again = client.call("reset", {"seed": 3, "step": step, "edits": edits})
            assert [again, *play(client, min(20, 160 - step))] == first[step - 80 :][:21]
    untouched = client.call("reset", {"seed": 3, "step": 160, "edits": []})
    assert (untouched["png"] != first[-1]["png"]) == bool(edits)


def test_a_takeover_made_after_a_rewind_is_gymnasiums_own_game(client):
    client.call("load", {"ref": "gallery/mspacman-tree", "seed": 3, "step": 150})
    frames = [client.call("reset", {"seed": 3, "step": 0, "edits": TAKEOVER}), *play(client, 150)]
    assert [frame["action"] for frame in frames[100:130]] == [3] * 15 + [4] * 15
    assert frames[110]["sentence"].startswith("You play Left. It would choose")
    env, score = gym.make("ALE/MsPacman-v5"), 0
    env.reset(seed=3)
    for frame, after in pairwise(frames):
        score += env.step(frame["action"])[1]
        assert score == after["score"]
    assert score > 0


def test_every_step_is_exact_when_the_cache_holds_only_a_few():
    with patch("graybox.replay.frame_cache.CACHE_BYTES", 60_000):
        session, frames = Session(Storage(), LoadRequest(ref="gallery/pong-tree")), []
        for _ in range(50):
            frames.append(session.frame())
            session.advance()
        for step in [*range(49, 30, -1), *np.random.default_rng(0).permutation(50)[:15].tolist()]:
            session.reset(SeekRequest(step=step))
            assert session.frame() == frames[step]


def test_erased_cells_take_their_usual_value_where_the_view_has_slid(client):
    tree = graybox.load("spaceinvaders-ant")
    plain = client.call("load", {"ref": "gallery/spaceinvaders-ant", "step": 130})["frame"]
    column = 20 + plain["slide"][1]
    cells = [row * 40 + column for row in range(43)]
    erased = client.call("reset", {"step": 130, "edits": [{"step": 130, "erased": cells}]})
    before, after = (observation_in(frame).reshape(4, 43, 40) for frame in (plain, erased))
    assert column != 20
    assert set(np.nonzero(before != after)[2]) == {20}
    assert np.array_equal(after[..., 20], np.rint(tree.centre).reshape(4, 43, 40)[..., 20])
    assert erased["route"]["margins"] == pytest.approx(tree.margins(after[None])[0])


@pytest.mark.slow
def test_the_outline_is_the_game_and_marks_the_step_at_which_a_life_is_lost(client):
    end = client.call("load", {"ref": "gallery/mspacman-tree", "step": 100_000})["frame"]
    outline = outline_of(client)
    assert (len(outline["scores"]) - 1, outline["scores"][-1]) == (end["step"], end["score"])
    marks = outline["highlights"]
    assert {mark["kind"] for mark in marks} == {"life", "reward", "close", "differs"}
    lives = [mark["step"] for mark in marks if mark["kind"] == "life"]
    assert len(lives) == 3
    # She is caught at step 476, and the game counts it only after its dying scene.
    assert lives[0] == pytest.approx(476, abs=2)
    client.call("watch", {"oracle": True})
    for mark in marks:
        frame = client.call("reset", {"step": mark["step"]})
        assert frame["oracle"]["agrees"] != outline["differs"][mark["step"]]
        if mark["kind"] == "differs":
            assert frame["oracle"]["action"] != frame["action"]
        if mark["kind"] == "reward":
            assert frame["score"] > outline["scores"][mark["step"] - 1]


def test_the_outline_follows_edits_to_the_past(client):
    client.call("load", {"ref": "gallery/lunarlander-tree"})
    for edits in ([], [{"step": 30, "forced": [[0, False]]}], [{"step": 9, "held": [[4, 1]]}]):
        end = client.call("reset", {"step": 100_000, "edits": edits})
        assert outline_of(client)["scores"][-1] == end["score"]
        assert (end["score"] > 200) == (not edits)


def test_saliency_points_at_what_a_known_oracle_reads(client, served_storage):
    play = graybox.generate("mountaincar-rules", steps=600)
    ref = graybox.save(graybox.distill(play, "cart", rounds=0), "rules", storage=served_storage)
    client.call("load", {"ref": ref, "step": 5})
    client.call("watch", {"oracle": True})
    maps = np.array(
        [client.call("reset", {"step": s})["oracle"]["saliency"] for s in range(5, 90, 5)]
    )
    assert not maps[:, 0].any()
    assert maps[:, 1].max() == 1


@pytest.mark.parametrize(
    ("event", "message", "cause"),
    [
        ("reset", {"edits": "none"}, "cannot be read"),
        ("reset", {"edits": [{"step": 1, "speed": 2}]}, "unknown field"),
        ("reset", {"edits": [{"step": 1}] * 5001}, "5000"),
        ("reset", {"edits": [{"step": 1, "action": 4}]}, "names action 4"),
        ("reset", {"edits": [{"step": 1, "action": [0.5]}]}, "sets 1 controls"),
        ("reset", {"edits": [{"step": 1, "action": []}]}, "sets 0 controls"),
        ("reset", {"edits": [{"step": 1, "forced": [[3, True]]}]}, "names question 3"),
        ("reset", {"edits": [{"step": 1, "erased": [0]}]}, "names cell 0"),
        ("reset", {"edits": [{"step": 1, "held": [[8, 0]]}]}, "names feature 8"),
        ("reset", {"edits": [{"step": 1, "held": [[0, float("nan")]]}]}, "cannot be read"),
        ("reset", {"edits": [{"step": 1, "mode": "wild"}]}, "Unknown mode"),
        ("outline", {"edits": [{"step": 1, "action": 9}]}, "names action 9"),
        ("watch", {"rival": 4}, "4 choices"),
        ("watch", [1], "cannot be read"),
        ("name", {"node": 7, "text": "x"}, "7 nodes"),
        ("name", {"node": 0, "text": "x" * 81}, "80"),
        ("export", {"format": "exe"}, "cannot be read"),
        ("export", {"format": "svg", "node": 7}, "7 nodes"),
        ("export", {"format": "svg", "plane": 1}, "1 planes"),
        ("load", {"ref": "default/../x", "clip": True}, "Nothing is saved"),
        ("discard", {"ref": "gallery/pong-tree"}, "Nothing is saved"),
        ("dance", {}, "no such event"),
    ],
)
def test_a_malformed_message_is_refused_and_the_session_goes_on(event, message, cause, client):
    shown = client.call("load", {"ref": "gallery/lunarlander-tree", "step": 1})["frame"]
    assert cause in client.call(event, message, timeout=20)["error"]
    assert client.call("watch") == shown
    assert client.call("step")["step"] == 2


def test_the_example_client_plays_a_game(site):
    said = subprocess.check_output([sys.executable, ROOT / "examples/client.py", site], text=True)
    score = graybox.evaluate("mountaincar-tree", episodes=1).mean
    assert said.startswith("0 It chooses Push")
    assert f"Score: {score}\nForced: -200" in said
