import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest
from helpers import ROOT, gray, observation_in, record, serving

import graybox
from graybox.envs.episode_starts import Start
from graybox.play.rollout import play
from graybox.store.tree_file import write_tree


def status_of(request):
    try:
        with urlopen(request) as response:
            return response.status
    except HTTPError as error:
        with error:
            return error.code


@pytest.mark.slow
def test_a_seed_gives_the_same_observations_in_recording_evaluation_and_the_viewer(client):
    ref = "gallery/mspacman-tree"
    model = graybox.load(ref)
    [recording] = record(model.env, play(model, [Start(11)]))
    recorded = [seen.tobytes() for seen in map(model.view.start(), recording.frames())]

    moves = play(model, map(Start, (10, 11)))
    evaluated = [move.observations[0].tobytes() for move in moves if move.episode.start.seed == 11]

    frame, viewed = client.call("load", {"ref": ref, "seed": 11})["frame"], []
    while not frame["over"]:
        viewed.append(observation_in(frame).tobytes())
        frame = client.call("step")

    assert len(set(viewed)) > 200
    assert recorded == evaluated == viewed
    returns = gray("evaluate", ref, "--seed", 11, "--episodes", 1, "--json").json["returns"]
    assert returns == [frame["score"]] == [recording.score]
    assert client.call("step") == frame


def test_reset_reaches_the_same_instant_as_playing(client):
    client.call("load", {"ref": "gallery/pong-tree", "seed": 4})
    played = [client.call("step") for _ in range(80)][-1]
    assert client.call("reset", {"seed": 4, "step": 80}) == played
    for seed, step in ((4, 30), (5, 30)):
        client.call("reset", {"seed": seed, "step": step})
        assert client.call("reset", {"seed": 4, "step": 80}) == played
    moves = play(graybox.load("gallery/pong-tree"), [Start(4)])
    assert np.array_equal(next(islice(moves, 80, None)).scores, played["scores"])


def test_a_bad_message_is_refused_and_the_game_goes_on(client, served_storage, made_once):
    assert "No model is loaded" in client.call("step")["error"]
    gray("profile-create", "faulty", "--storage", served_storage)
    tree = (made_once / "default/fighter.safetensors").read_bytes()
    (served_storage / "faulty/cut.safetensors").write_bytes(tree[:-9])
    moved = graybox.load(made_once / "default/fighter.safetensors")
    moved = replace(moved, env=replace(moved.env, id="ALE/Enduro-v5"))
    write_tree(served_storage / "faulty/moved.safetensors", moved)
    shutil.copy(made_once / "default/bouts.dataset", served_storage / "faulty")

    client.call("load", {"ref": "gallery/pong-tree"})
    for message, cause in [
        ({"ref": "nowhere/tree"}, "no profile"),
        ({"ref": "gallery/pang-tree"}, "Did you mean pong-tree"),
        ({"ref": "faulty/../faulty/cut"}, "names no stored model"),
        ({"ref": str(made_once / "default/fighter.safetensors")}, "names no stored model"),
        ({"ref": "faulty/cut"}, "damaged or incomplete"),
        ({"ref": "faulty/moved"}, "another game"),
        ({"ref": "faulty/bouts"}, "cannot play"),
        ({"ref": "gallery/pong-tree", "seed": -1}, "A seed is"),
        ({"ref": "gallery/pong-tree", "step": 10**9}, "100,000"),
        ("gallery/pong-tree", "cannot be read"),
        (None, "cannot be read"),
    ]:
        assert cause in client.call("load", message)["error"]
    assert client.call("step")["step"] == 1


@pytest.mark.parametrize(
    ("path", "status"),
    [("/healthz", 200), ("/nothing", 404), ("/api/nothing", 404), ("/pictures/scene/x.png", 404)],
)
def test_routes_answer(path, status, site):
    assert status_of(site + path) == status


@pytest.mark.parametrize("path", ["/api/profiles", "/socket.io/?EIO=4&transport=polling"])
def test_only_local_host_names_are_served(path, site):
    assert status_of(Request(site + path, headers={"Host": "example.test"})) == 403


@pytest.mark.slow
def test_a_new_server_draws_every_card_at_once(tmp_path):
    def drawn(address):
        with urlopen(address) as response:
            return response.headers["Content-Type"]

    refs = [model["ref"] for model in gray("list", "gallery", "--json").json if "leaves" in model]
    with serving(tmp_path) as site, ThreadPoolExecutor(len(refs)) as pool:
        kinds = set(pool.map(drawn, [f"{site}/pictures/moment/{ref}.png" for ref in refs]))
    assert kinds == {"image/png"}


def test_the_gallery_sets_each_tree_beside_its_oracle(site):
    with urlopen(site + "/api/gallery") as response:
        pairs = {(e["tree"]["name"], (e["oracle"] or {}).get("name")) for e in json.load(response)}
    assert {("pong-tree", "pong-oracle"), ("mspacman-tree", "mspacman-oracle")} <= pairs


def test_the_browsers_types_match_the_messages():
    fresh = subprocess.check_output([sys.executable, ROOT / "tools/message_types.py"], text=True)
    assert (ROOT / "static/js/shared/messages.d.ts").read_text() == fresh, "Run `make types`."


@pytest.mark.slow
def test_a_server_ends_in_silence_while_a_tab_holds_an_emulator():
    script = (
        "import graybox, socketio; viewer = graybox.serve(browser=False, block=False); "
        "tab = socketio.Client(); tab.connect(viewer.url + '?bytes=base64'); "
        "assert 'frame' in tab.call('load', {'ref': 'gallery/pong-tree'})"
    )
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, check=True, timeout=120
    )
    assert ended.stderr == b""
