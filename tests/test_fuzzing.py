"""Whatever is done to an input, it works or gets one message. FUZZ_ROUNDS tries more."""

import json
import os
from base64 import b64decode, b64encode
from random import Random

import msgspec
import pytest
from helpers import SMALL_STUDY, gray, members_of, write_zip
from mutating import (
    ODD_VALUES,
    mutated_arrays,
    mutated_bytes,
    mutated_json,
    mutated_members,
    mutated_value,
)
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import graybox
from graybox import GrayboxError
from graybox.pipeline.importing.any_file import import_path
from graybox.pipeline.importing.options import ImportOptions
from graybox.replay.messages import LoadRequest
from graybox.replay.session import Session
from graybox.store.storage import Storage
from graybox.store.summaries import summarise
from graybox.store.versioned_json import content_id
from graybox.web.errands import Errand
from graybox.web.services import services_for
from graybox.web.socket_events import handlers_for

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
TREE_ARRAYS = (
    *("weights", "bias", "sharpness", "values", "centre", "spread"),
    *("example_observations", "example_actions", "children"),
)
ZOO_CONFIG = {
    "frame_stack": 1,
    "normalize": False,
    "env_kwargs": {"sutton_barto_reward": False},
    "env_wrapper": ["Monitor", {"TimeFeatureWrapper": {"max_steps": 9}}],
    "vec_env_wrapper": [{"VecFrameStack": {"n_stack": 1}}, {"HistoryWrapper": {"horizon": 1}}],
}
EDIT = {"step": 1, "action": 1, "mode": "soft", "forced": [[0, True]], "held": [[0, 1.5]]}
QUESTION = {"terms": [[0, 1.0], [1, -0.5]], "threshold": 0.1, "below": False}
REVISIONS = [
    {"do": "ask", "node": 0, "question": QUESTION},
    {"do": "collapse", "node": 0},
    {"do": "split", "node": 0, "question": QUESTION, "yes": {"ranking": [[1]]}},
    {"do": "move", "node": 1, "leaf": {"outputs": [{"terms": [[0, 2]], "offset": 1}] * 2}},
    {"do": "cut", "node": 2},
]
MESSAGES = {
    "load": {"ref": "default/rules", "seed": 1, "step": 2, "edits": [EDIT], "clip": False},
    "step": {},
    "reset": {"seed": 1, "step": 3, "edits": [EDIT | {"erased": []}]},
    "watch": {"rival": 1, "oracle": False},
    "outline": {"seed": 1, "step": 0, "until": 5, "plotted": [0], "edits": [EDIT]},
    "draw": {"side": 2, "ink": "AAAAAA=="},
    "place": {"kind": 1, "x": 0.5, "y": 0.5},
    "captions": {},
    "name": {"node": 0, "text": "Leaning?"},
    "bookmark": {"title": "Here", "node": 0},
    "unmark": {"title": "Here", "seed": 1, "step": 3, "edits": [EDIT], "node": 0},
    "save": {"title": "Here", "node": 0, "episode": False},
    "discard": {"ref": "default/Here"},
    "export": {"format": "svg", "node": 0, "overlay": "evidence", "plane": 0, "action": 0},
    "download": {"format": "text"},
    "check": {"rule": "never x"},
    "prove": {},
    "suppose": {"rule": "never x"},
    "propose": {"node": 1},
    "trial": {},
    "store": {"name": "Mine"},
}


def fuzz(attempt, rounds=ROUNDS):
    faults, refused = {}, 0
    for seed in range(rounds):
        try:
            attempt(Random(seed))
        except GrayboxError:
            refused += 1
        except Exception as error:
            error.add_note(f"With the seed {seed}.")
            faults.setdefault(repr(error)[:40], error)
    if faults:
        raise ExceptionGroup("Damage got past a reader.", list(faults.values()))
    assert 0 < refused < rounds


def watch(ref, **more):
    session = Session(Storage(), LoadRequest(ref=ref, **more))
    session.advance()
    msgspec.json.encode([session.model, session.frame()])


@pytest.mark.parametrize("name", ["rules", "maps"])
def test_a_tree(name, samples):
    path = samples / f"{name}.safetensors"
    with safe_open(path, "numpy") as file:
        whole, arrays, card = path.read_bytes(), load_file(path), file.metadata()["graybox.json"]

    def attempt(rng):
        if (how := rng.random()) < 0.1:
            path.write_bytes(mutated_bytes(whole, rng))
        elif how < 0.7:
            save_file(arrays, path, {"graybox.json": mutated_json(card, rng).decode()})
        else:
            odd = mutated_arrays(arrays, rng)
            true_id = content_id(odd[part].tobytes() for part in TREE_ARRAYS if part in odd)
            save_file(odd, path, {"graybox.json": json.dumps(json.loads(card) | {"id": true_id})})
        for form in ("text", "python", "json", "dot", "svg"):
            graybox.export(name, form)
        watch(f"default/{name}")

    fuzz(attempt)


@pytest.mark.parametrize(
    ("file", "use"),
    [
        ("play.dataset", lambda: graybox.distill("play", "cart", depth=1, rounds=0)),
        ("screens.dataset", lambda: graybox.distill("screens", "sdt", preset="thesis", epochs=1)),
        ("images.dataset", lambda: graybox.distill("images", "sdt", depth=1, epochs=1)),
        ("oracle.zip", lambda: watch("default/oracle")),
        ("clips/The-serve.clip", lambda: watch("default/The-serve", clip=True)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_stored_zip(file, use, samples):
    path = samples / file
    whole, members = path.read_bytes(), members_of(path)
    ours = {name: members[name] for name in members if name.endswith((".json", ".pth", "s", "k"))}

    def attempt(rng):
        if rng.random() < 0.2:
            path.write_bytes(mutated_bytes(whole, rng))
        else:
            write_zip(path, mutated_members(ours, rng))
        if path.parent == samples:
            summarise(Storage(), Storage().resolve(path.stem))
        use()

    fuzz(attempt)


def test_an_agent_and_its_zoo_settings(samples, tmp_path):
    members = members_of(samples / "oracle.zip")
    members = {name: members[name] for name in ("data", "policy.pth")}
    (tmp_path / "agent").mkdir()

    def attempt(rng):
        data, config, changed = json.loads(members["data"]), {}, members
        if (how := rng.random()) < 0.3:
            config = mutated_value(dict([rng.choice(list(ZOO_CONFIG.items()))]), rng)
        elif how < 0.6:
            pickled = data[rng.choice(["policy_class", "observation_space", "action_space"])]
            damaged = mutated_bytes(b64decode(pickled[":serialized:"]), rng)
            pickled[":serialized:"] = b64encode(damaged).decode()
            changed = members | {"data": json.dumps(data)}
        else:
            changed = mutated_members(members, rng)
        (tmp_path / "agent/config.yml").write_text(json.dumps(config))
        path = write_zip(tmp_path / "agent.zip", changed)
        entry = import_path(Storage().profile(), path, ImportOptions("CartPole-v1"), "new", print)
        try:
            graybox.evaluate(entry.ref, episodes=1)
        except GrayboxError as error:
            raise AssertionError("It was imported, and does not open.") from error
        finally:
            Storage().remove(entry)

    fuzz(attempt)


def test_an_experiment(tmp_path):
    path = tmp_path / "study.toml"

    def attempt(rng):
        lines = SMALL_STUDY.splitlines()
        if rng.random() < 0.2:
            path.write_bytes(mutated_bytes(SMALL_STUDY.encode(), rng))
        else:
            keys = [line.split()[0] for line in lines if "=" in line]
            key = rng.choice([*keys, "name", "env_kwargs", "view", "teacher", "start", "keep"])
            value = json.dumps(rng.choice(ODD_VALUES)).replace('":', '" =')
            lines[rng.randrange(len(lines))] = f"{key} = {value}" * (rng.random() < 0.9)
            path.write_text("\n".join(lines))
        if (result := gray("run", path, "--dry-run")).code:
            raise GrayboxError(result.refusal)

    fuzz(attempt)


def test_the_sockets_messages(samples):
    handlers = handlers_for(services_for(Storage()))
    assert set(handlers) == set(MESSAGES)

    def attempt(rng):
        event = rng.choice(list(MESSAGES))
        reply = handlers[event]("tab", mutated_value(MESSAGES[event], rng))
        msgspec.json.encode(reply.job() if isinstance(reply, Errand) else reply)

    gallery = (f"gallery/{name}" for name in ("mnist-ant", "pendulum-tree", "breakout-objects"))
    for ref in ("default/rules", "default/oracle", *gallery):
        handlers["load"]("tab", {"ref": ref})
        fuzz(attempt, 2 * ROUNDS)
        assert handlers["reset"]("tab", {"step": 1, "edits": []}).step == 1


def test_the_revisions_of_a_draft(samples):
    load = handlers_for(services_for(Storage()))["load"]
    assert load("tab", {"ref": "default/rules", "revisions": REVISIONS}).model.summary.leaves == 1

    def attempt(rng):
        request = {"ref": "default/rules", "revisions": mutated_value(REVISIONS, rng)}
        msgspec.json.encode(load("tab", request))

    fuzz(attempt, 4 * ROUNDS)
