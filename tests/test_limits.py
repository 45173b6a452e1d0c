"""Input past a limit is refused by a process that has little memory and time."""

import json
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
import torch
from helpers import ROOT, SAMPLES, members_of, random_tree, write_zip, zip_bomb
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from graybox.store.tree_file import write_tree
from graybox.trees.tree_shape import TreeShape

CAPPED = """
import json, resource, sys
import graybox.pipeline.importing.agent, graybox.pipeline.distill, psutil
from helpers import gray

room = psutil.Process().memory_info().vms + 300_000_000
resource.setrlimit(resource.RLIMIT_AS, (room, room))
seconds = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 20
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
print(json.dumps([gray(*words).refusal for words in json.loads(sys.argv[1])]))
"""
OWN = SAMPLES / "format-1/default"


def chain_tree(path, leaves):
    shape, tree = TreeShape.full(1), random_tree(0)
    while shape.leaves < leaves:
        shape = shape.split(shape.leaves - 1)
    arrays = {
        name: np.resize(getattr(tree, name), (rows, *getattr(tree, name).shape[1:]))
        for name, rows in (
            ("weights", leaves - 1),
            ("bias", leaves - 1),
            ("sharpness", leaves - 1),
            ("values", leaves),
        )
    }
    write_tree(path, replace(tree, shape=shape, **arrays))
    return path


def stacking_tree(path, name, step):
    with safe_open(OWN / name, "numpy") as file:
        card = json.loads(file.metadata()["graybox.json"])
    card["view"]["steps"] = [step] * 16
    save_file(load_file(OWN / name), path, {"graybox.json": json.dumps(card)})
    return path


def agent(path, weights=None, method=ZIP_DEFLATED, config=None):
    members = {name: members_of(OWN / "oracle.zip")[name] for name in ("data", "policy.pth")}
    if config:
        path.with_suffix("").mkdir()
        (path.with_suffix("") / "config.yml").write_text(config)
    return write_zip(path, members | ({"policy.pth": weights} if weights else {}), method)


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


@pytest.mark.slow
def test_each_is_refused_and_nothing_is_stored(tmp_path, storage):
    at, wide = tmp_path.joinpath, BytesIO()
    torch.save({"action_net.weight": torch.zeros(1).expand(10**5, 10**5)}, wide)
    laughs = "a0: &a0 [x, x]\n" + "".join(
        f"{'normalize' if n == 39 else f'a{n}'}: &a{n} [*a{n - 1}, *a{n - 1}]\n"
        for n in range(1, 40)
    )
    with ZipFile(at("wide.npz"), "w") as log:
        for name in ("observations", "actions"):
            with log.open(f"{name}.npy", "w") as member:
                header = {"descr": "<f8", "fortran_order": False, "shape": (10**10,)}
                np.lib.format.write_array_header_1_0(member, header)
    at("grid.toml").write_text(
        '[[oracles]]\nenv = "x"\nalgo = "PPO"\nsteps = 9\nseeds = 1000000000'
    )
    causes = {
        zip_bomb(at("bomb.dataset"), "graybox.json"): "may grow by at most",
        zip_bomb(at("bomb.zip"), "data"): "may grow by at most",
        zip_bomb(at("bomb.npz"), "actions.npy"): "may grow by at most",
        zip_bomb(at("card.dataset"), "graybox.json", 500): "over the limit",
        zip_bomb(at("liar.dataset"), "graybox.json", declared=1000): "damaged",
        agent(at("nested.zip"), zip_bomb(at("inner"), "archive/data.pkl").read_bytes()): "may grow",
        agent(at("wide.zip"), wide.getvalue()): "at most 125,000,000 weights",
        agent(at("bzip.zip"), method=ZIP_BZIP2): "Deflate",
        agent(at("laughs.zip"), config=laughs): "not the RL Zoo's YAML",
        agent(at("stacked.zip"), config="frame_stack: 1000000000"): "the limit of 64",
        at("wide.npz"): "damaged",
        sparse(at("large.zip"), 10**10): "over the limit",
        sparse(at("large.csv"), 10**10): "over the limit",
        sparse(at("large.safetensors"), 10**10): "over the limit",
        chain_tree(at("deep.safetensors"), 66): "a depth of 64",
        chain_tree(at("leafy.safetensors"), 1025): "1,024 leaves",
        stacking_tree(
            at("planes.safetensors"), "maps.safetensors", {"step": "stack", "frames": 16}
        ): "64 planes",
        stacking_tree(
            at("numbers.safetensors"), "rules.safetensors", {"step": "recent", "frames": 64}
        ): "100,000 numbers",
    }
    commands = [["import", str(path), "--env", "CartPole-v1"] for path in causes]
    commands += [["run", str(at("grid.toml"))], ["run", str(sparse(at("large.toml"), 10**10))]]
    printed = subprocess.check_output(
        [sys.executable, "-c", CAPPED, json.dumps(commands)], cwd=ROOT / "tests"
    )
    wanted = [*causes.values(), "at most 5,000", "over 100,000 bytes"]
    for refusal, cause in zip(json.loads(printed), wanted, strict=True):
        assert cause in refusal
    assert not storage.exists()
