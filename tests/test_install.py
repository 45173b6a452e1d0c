import shutil
import subprocess
import sys
from urllib.request import urlopen

import pytest
from helpers import ROOT, Client, serving


@pytest.mark.slow
def test_a_wheel_in_a_fresh_environment_serves_the_gallery_from_an_empty_folder(
    tmp_path, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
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
    shutil.rmtree(home)  # It is over a gigabyte, and pytest keeps its last three runs.
