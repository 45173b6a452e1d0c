import os
import shutil
import subprocess

import pytest
from filelock import FileLock
from helpers import GRAY, SAMPLES, SMALL_STUDY, gray
from loky import cpu_count

from graybox.user_modules import imported_modules

# The tests fill the cores already. `with_workers` lifts this.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"


def pytest_itemcollected(item):
    """A test in a browser is slow without being marked."""
    if "browser" in item.fixturenames:
        item.add_marker("slow")


def pytest_collection_modifyitems(items):
    """The longest files run first, so that neither process is left alone with one at the end."""
    items.sort(
        key=lambda item: ("web" not in item.path.parts[-3:], item.path.stem != "test_install")
    )


@pytest.fixture(autouse=True)
def storage(tmp_path, monkeypatch):
    """Every test has its own empty storage."""
    monkeypatch.setenv("GRAYBOX_STORAGE", str(tmp_path / "storage"))
    return tmp_path / "storage"


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    """A test's `--import` ends with the test, as a command's ends with its process."""
    monkeypatch.setattr("graybox.user_modules._imported", [*imported_modules()])


@pytest.fixture
def with_workers(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    if cpu_count() < 2:
        pytest.skip("With one core there are no workers.")


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """This storage holds an oracle `boxer`, its dataset `bouts` and a tree `fighter`."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "made"
    with FileLock(f"{folder}.lock"):
        for command in (
            "train ALE/Boxing-v5 dqn 800 --name boxer",
            "generate boxer 900 --name bouts",
            "distill bouts sdt --depth 2 --rounds 0 --no-prune --name fighter",
        ):
            if not any(folder.glob(f"default/{command.split()[-1]}.*")):
                result = gray(*command.split(), "--storage", folder)
                assert result.code == 0, result.err
    return folder


@pytest.fixture(scope="session")
def studied_once(tmp_path_factory, worker_id):
    """This folder holds the experiment `small.toml`, and a `storage` in which it has run."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "studied"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            folder.mkdir()
            (folder / "small.toml").write_text(SMALL_STUDY)
            flags = ["--workers", "1", "--storage", folder / "storage"]
            subprocess.run([*GRAY, "run", folder / "small.toml", *flags], check=True)
    return folder


@pytest.fixture
def samples(storage):
    """The test's storage holds a small file of each kind in format 1."""
    return shutil.copytree(SAMPLES / "format-1", storage) / "default"


@pytest.fixture
def made(made_once, storage):
    """The test's storage holds a copy of what `made_once` does."""
    return shutil.copytree(made_once, storage)
