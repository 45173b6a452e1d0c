"""Each writer is killed in the middle of its writes. KILLS=1000 is the long form."""

import multiprocessing
import operator
import os
import shutil
import signal
import sys
from collections import Counter
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from random import Random

import pytest
from helpers import files_in
from killing import die_while, rehearse
from writers import WRITERS, furnish

import graybox
from graybox.play.worker_process import ONE_CORE
from graybox.replay.messages import LoadRequest
from graybox.replay.session import Session
from graybox.store.checkpoints import Checkpoint
from graybox.store.clips import clips_in
from graybox.store.dataset_file import read_dataset
from graybox.store.entries import Entry
from graybox.store.image_dataset_file import read_images
from graybox.store.node_names_and_bookmarks import MarksFile
from graybox.store.safe_files import DRAFT
from graybox.store.storage import Storage
from graybox.store.study_results import has_study, read_study
from graybox.store.versioned_json import Versioned, read_record
from graybox.web.lab.job_queue import JobQueue

KILLS = int(os.environ.get("KILLS", 0))
SHORT_FORM = (
    *("training, with checkpoints", "recording", "tree with its front", "imported log", "study"),
    *("edited tree", "renamed kinds", "renamed kinds in a copy", "score", "name of a node", "clip"),
    *("captions", "export in Python", "rename", "removal", "deleted profile", "room's token"),
)
"""Without KILLS, each of these is killed once. The other writers store their files as these do."""
IMPORTED_ONCE = [
    "writers",
    "graybox.pipeline.distill",
    "graybox.pipeline.importing.agent",
    "graybox.pipeline.train",
    "pydantic.main",  # Typer imports it for the first command.
    "sklearn.tree",
    "torch._dynamo",
]


def open_whole(path):
    if path.suffix in (".zip", ".safetensors"):
        graybox.load(path)
    elif path.suffix == ".json":
        read_record(path, Versioned, "")
    elif path.suffix == ".clip":
        Session(Storage(), LoadRequest(ref=f"{path.parts[1]}/{path.stem}", clip=True))
    elif path.suffix == ".pt":
        (checkpoint := Checkpoint(Path(), {})).path = path
        assert checkpoint.load()["steps"]
    elif path.suffix == ".dataset" and (entry := Entry(path, None)).card.env.test_image_size:
        read_images(entry, "train")
    elif path.suffix == ".dataset":
        recordings = read_dataset(path, entry.card, range(entry.card.episodes))
        assert sum(len(list(each.frames())) for each in recordings) == entry.card.steps


@dataclass
class State:
    files: dict[Path, bytes]
    things: dict[object, object]
    """All that the user has, each with what tells its old form from its new one."""
    models: set[str]
    """The id of each model that is stored, or that an interrupted job is sure to store."""


def look(known_files, scores_later):
    """Return the state of the working directory, and open each file that is not known."""
    files = {path: own for path, own in files_in(".").items() if not path.name.endswith(".lock")}
    storage, things, entries = Storage(), {}, []
    for path, content in files.items():
        if DRAFT in str(path) or path.parts[0] == ".hub":
            continue
        if path.name == ".token":
            things[path] = len(content)
        elif path.parts[0] != "storage" or path.parts[1] in (".current", ".captions", ".gallery"):
            things[path] = content
        if path.parts[0] == "storage" and known_files.get(path) != content:
            open_whole(path)
    for profile in storage.profiles()[1:]:
        things[profile.name] = True
        things |= {clip.path: clip.card.saved for clip in clips_in(profile)}
        if has_study(profile):
            things[profile.name, "report"] = [model.id for model in read_study(profile).models]
        entries += profile.entries()
    for entry in entries:
        notes, marks = scores_later or entry.notes(), MarksFile(storage, entry).read()
        things[entry.ref] = entry.card.id, getattr(entry.card, "view", None), notes, marks
    for job in (record.job for record in JobQueue(storage).records()):
        assert job.state == "done" or job.resume, job.message
        if "only saves the oracle" in job.resume:
            entries += [Entry(path, None) for path in storage.root.glob(f".jobs/{job.id}/*/*.zip")]
    return State(files, things, {entry.card.id for entry in entries})


class Trials:
    """The trials of one writer. Each begins with the files of `original` and a forked process."""

    def __init__(self, name, original, context):
        self.name, self.writer, self.counts = name, WRITERS[name], Counter()
        self._original, self._context = original, context
        self._restore()
        self._old = look(files_in("."), self.writer.scores_later)
        receiver, sender = context.Pipe(duplex=False)
        assert self._fork(rehearse, sender) == 0, f"{name} fails."
        self.moments, self._new = receiver.recv(), self._look()
        self._untried = set(self.moments)
        assert self._new.things != self._old.things, f"{name} changes nothing."

    def kill(self, moment, rng):
        self._restore()
        end = self._fork(
            die_while, replace(moment, size=moment.size and rng.randrange(moment.size))
        )
        assert end in (-signal.SIGKILL, -signal.SIGXFSZ)
        old, new, now = self._old, self._new, self._look()
        for thing in {*old.things, *new.things, *now.things}:
            wholes = old.things.get(thing), new.things.get(thing)
            assert now.things.get(thing) in wholes, f"{thing} is neither old nor new."
        assert now.models >= old.models & new.models, "A model is lost."
        assert now.files.items() >= old.files.items() & new.files.items(), "A file is harmed."
        for profile in {path.parts[1] for path in now.files if len(path.parts) > 2}:
            assert profile.startswith(".") or Storage().profile_for(profile)

        is_partial = now.files.keys() not in (old.files.keys(), new.files.keys())
        self.counts.update(kills=1, within=end == -signal.SIGXFSZ)
        self.counts.update(between=end == -signal.SIGKILL and is_partial)
        if KILLS and moment in self._untried and now.things != new.things:
            assert self._fork(operator.call) == 0, "It cannot be done again."
            assert len(self._look().things) >= len(new.things)
        self._untried.discard(moment)

    def _look(self):
        return look(self._old.files, self.writer.scores_later)

    def _restore(self):
        for path in Path().iterdir():
            (shutil.rmtree if path.is_dir() else os.remove)(path)
        shutil.copytree(self._original, ".", dirs_exist_ok=True)

    def _fork(self, run, *arguments):
        process = self._context.Process(target=run, args=(self.writer.write, *arguments))
        process.start()
        process.join()
        return process.exitcode


@pytest.mark.slow
def test_a_kill_in_the_middle_of_any_write_loses_nothing(tmp_path, monkeypatch):
    variables = {"GRAYBOX_STORAGE": "storage", "PYTHONPATH": os.pathsep.join(sys.path)}
    for name, value in (ONE_CORE | variables).items():
        monkeypatch.setenv(name, value)
    (context := multiprocessing.get_context("forkserver")).set_forkserver_preload(IMPORTED_ONCE)
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    furnish()
    original, rng = shutil.copytree(work, tmp_path / "original"), Random(0)

    trials = [Trials(name, original, context) for name in (WRITERS if KILLS else SHORT_FORM)]
    plan = [(own, moment) for own in trials for moment in own.moments] if KILLS else []
    quick = cycle(own for own in trials if not own.writer.is_slow)
    while len(plan) < (KILLS or len(trials)):
        plan.append((own := next(quick), rng.choice(own.moments)))
    for own, moment in plan:
        try:
            own.kill(moment, rng)
        except Exception as error:
            error.add_note(f"The writer was {own.name!r}, killed at {moment}.")
            raise

    rows = [(own.name, own.counts + Counter(moments=len(own.moments))) for own in trials]
    print(f"\n{'Writer':30} Moments  Kills  Within a file  Between two steps")
    for name, counts in [*rows, ("All", sum((counts for _, counts in rows), Counter()))]:
        columns = ("moments", 7), ("kills", 6), ("within", 14), ("between", 18)
        print(f"{name:30}", *(f"{counts[key]:{width}}" for key, width in columns))
    missed = [name for name, counts in rows if not counts["within"] + counts["between"]]
    assert not missed
