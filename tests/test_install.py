import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.request import urlopen

import pytest
from helpers import ROOT, Client, serving
from stand_in_hub import BALANCE

NEEDING_EXTRAS = {
    "hub": ("import hf:own/balance", "huggingface_hub"),
    "mujoco": ("import rules.txt --env Hopper-v5", "'gymnasium[mujoco]'"),
    "onnx": ("import policy.onnx --env CartPole-v1", "onnx onnxruntime"),
    "ray": ("run study.toml --engine ray", "ray"),
}
"""Each message names the package itself, as the name Graybox is another project's on PyPI."""


def test_the_gallery_stays_under_fifty_megabytes():
    assert sum(path.stat().st_size for path in (ROOT / "models").rglob("*")) < 50_000_000


def test_every_extra_for_users_is_tried_without_its_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert set(project["optional-dependencies"]) == {*NEEDING_EXTRAS, "lint", "test"}


@pytest.mark.slow
def test_a_wheel_in_a_fresh_environment_serves_the_gallery_and_names_each_missing_extra(
    tmp_path, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Five commands share the work.
    home, pip = tmp_path / "venv", [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    [wheel] = tmp_path.glob("*.whl")
    install = ["install", "--no-compile", "-c", ROOT / "constraints.txt", wheel]
    subprocess.run([*pip, "--python", home / "bin/python", *install], check=True)

    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    with serving("storage", gray=[home / "bin/gray"]) as site, Client(site) as client:
        loaded = client.call("load", {"ref": "gallery/pong-tree"})
        assert loaded["model"]["summary"]["path"].startswith(str(home))
        assert client.call("step")["step"] == 1
        for path in ("/", "/viewer", "/lab", "/static/js/viewer/main.js", "/plotly.js"):
            with urlopen(site + path) as page:
                assert page.read()

    Path("rules.txt").write_text("Wait")
    Path("policy.onnx").write_bytes(BALANCE)
    Path("study.toml").write_text('[[oracles]]\nuse = "mountaincar-tree"')
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for words, packages in NEEDING_EXTRAS.values():
        result = subprocess.run([home / "bin/gray", *words.split()], capture_output=True, text=True)
        assert result.returncode == 2, result.stderr
        assert result.stderr.endswith(f"run: pip install {packages}\n")
    shutil.rmtree(home)  # It is over a gigabyte, and pytest keeps its last three runs.
