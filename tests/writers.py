"""Each way in which Graybox writes something that a user keeps.

A writer works in the folder that `furnish` has filled, which must be the working directory.
"""

import shutil
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from operator import methodcaller
from pathlib import Path
from shlex import split
from unittest.mock import patch

from helpers import ROOT, SAMPLES, gray, members_of, wait_until, write_bars, write_zip
from stand_in_hub import BALANCE, serving_hub
from werkzeug.datastructures import FileStorage

import graybox
from graybox.pipeline.rename_kinds import rename_kinds
from graybox.pipeline.study.experiment_file import read_experiment
from graybox.pipeline.study.run_study import run_study
from graybox.pipeline.study.steps import perform
from graybox.progress import no_progress
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import LoadRequest, NameRequest, SaveRequest
from graybox.replay.saving_drafts import save_draft
from graybox.replay.saving_marks import add_bookmark, name_node, save_session_clip
from graybox.replay.session import Session
from graybox.store.node_names_and_bookmarks import MarksFile
from graybox.store.readings import keep_reading, kept_reading
from graybox.store.storage import Storage
from graybox.trees.revisions import AddRule
from graybox.web.lab.job_forms import JobForm
from graybox.web.lab.job_queue import JobQueue
from graybox.web.lab.job_records import JobFolder, JobRecord, JobState
from graybox.web.lab.upload_form import UploadForm
from graybox.web.lab.uploads import save_files
from graybox.web.room_token import RoomToken

OLD_EXPORTS = ("old.py", "old.onnx", "old.svg", "old.html", "old.gif", "old.png")
_RULES = "if spin + 10 * angle > 0.5: Push right\nelse: Push left\n"
_LOG = "position,speed,action\n" + "".join(f"{n % 7},{n % 5},{n % 2}\n" for n in range(200))
_STUDY = """
episodes = 3
choice_episodes = 1
[[oracles]]
use = "policy.onnx"
env = "CartPole-v1"
[[datasets]]
steps = 60
[[trees]]
type = "cart"
depth = 1
rounds = 0
"""


def furnish():
    """Fill the working directory with a storage, files to import, and exports to replace."""
    shutil.copytree(SAMPLES / "format-1", "storage")
    (storage := Storage()).set_current(profile := storage.profile())
    for name, copy in (("mountaincar-short", "car"), ("pong-objects", "objects")):
        for path in (ROOT / "models").glob(f"{name}.*"):
            shutil.copy(path, profile.folder / path.name.replace(name, copy))
    for ref in ("objects", "gallery/cartpole-tree"):
        MarksFile(storage, storage.resolve(ref)).name(0, "Named before")
    profile.add_copy("tree", "pole", profile.get("rules").path)
    agent = members_of(profile.get("oracle").path)
    write_zip("agent.zip", {name: own for name, own in agent.items() if name != "graybox.json"})
    write_bars(Path("bars"), 30, 9)
    Path("policy.onnx").write_bytes(BALANCE)
    texts = {"rules.txt": _RULES, "log.csv": _LOG, "small.toml": _STUDY}
    for name, text in (texts | dict.fromkeys(OLD_EXPORTS, "An earlier export.")).items():
        Path(name).write_text(text)

    # The server was killed after this job's worker had finished.
    (job := JobFolder(storage.root / ".jobs", "trained")).scratch.mkdir(parents=True)
    shutil.copy(ROOT / "models/cartpole-rules.zip", job.scratch / "trained.zip")
    form = JobForm("train", "CartPole-v1", "A2C", 256, profile="default")
    job.write(JobRecord(job=JobState(job.name, "Train", "running"), form=form, profile="default"))


def run(command):
    result = gray(*split(command))
    assert result.code == 0, result.err


def train():
    with patch("graybox.oracles.training.CHECKPOINT_SECONDS", 0):
        run("train CartPole-v1 A2C 16")


def import_from_hub():
    with serving_hub(Path(".hub").absolute()):
        run("import hf:own/balance --env CartPole-v1")


def save_front():
    tree = graybox.load("car")
    assert tree.front
    graybox.save(replace(tree, faithful=graybox.load("rules")), None)


def save_edited_tree():
    rule = AddRule(rule="never Push right when position > 0.4")
    save_draft(LoadedModel(Storage(), Storage().resolve("car"), (rule,)), "")


def in_viewer(ref, act, request):
    act(Session(Storage(), LoadRequest(ref=ref)), request)


def rename_kind(copy_name):
    rename_kinds(Storage(), Storage().resolve("objects"), {"ball": "puck"}, copy_name)


def rename_model():
    Storage().rename(Storage().resolve("car"), "renamed")


def make_token():
    RoomToken(Storage(), str)


def keep_captions():
    """Measuring them takes many games, so these are the gallery's."""
    tree = graybox.load("gallery/pong-tree")
    keep_reading(Storage(), tree, kept_reading(Storage(), tree))


class InThisProcess:
    """With this executor, a kill also reaches what a study's workers write."""

    async def perform(self, step, folder, progress):
        return perform(step, folder, progress)


def study():
    experiment, executor = (
        read_experiment(Path("small.toml")),
        partial(nullcontext, InThisProcess()),
    )
    assert not run_study(Storage(), experiment, executor, no_progress, str).study.failures


def in_lab(start):
    (jobs := JobQueue(Storage())).sweep()
    name = start(jobs).id

    def ended():
        return [own.job for own in jobs.records() if own.job.id == name and own.job.is_over]

    [job] = wait_until(ended, 900)  # On a busy machine, a job's worker gives way to all else.
    assert job.state == "done", job.message


def upload(jobs):
    """An upload that was interrupted is resumed, which shows that its files are whole."""
    for record in jobs.records():
        if record.upload and record.job.resume:
            return jobs.resume(record.job.id)
    files = [FileStorage(BytesIO(_RULES.encode()), "sent.txt")]
    return jobs.add_upload(UploadForm("default", "CartPole-v1"), partial(save_files, files))


@dataclass(frozen=True)
class Writer:
    write: Callable[[], object]
    is_slow: bool = False
    """A slow writer is killed only once at each of its moments."""
    scores_later: bool = False
    """A study saves a model in one step, and scores it in another."""


def command(words, **traits):
    return Writer(partial(run, words), **traits)


WRITERS = {
    "training, with checkpoints": Writer(train),
    "teacher of images": command("train images CNN 1"),
    "recording": command("generate rules 60"),
    "distilling": command("distill play cart --rounds 0 --depth 1"),
    "tree with its front": Writer(save_front),
    "imported agent": command("import agent.zip --env CartPole-v1 --name agent"),
    "imported ONNX policy": command("import policy.onnx --env CartPole-v1"),
    "import from the Hub": Writer(import_from_hub, is_slow=True),
    "imported log": command("import log.csv"),
    "imported images": command("import bars"),
    "imported rules": command("import rules.txt --like rules"),
    "imported Graybox file": command("import storage/default/car.safetensors --name twin"),
    "edited tree": Writer(save_edited_tree),
    "renamed kinds": Writer(partial(rename_kind, None)),
    "renamed kinds in a copy": Writer(partial(rename_kind, "copy")),
    "score": command("evaluate rules --episodes 6"),
    "audit": command("audit pole --episodes 2 --part-episodes 2"),
    "name of a node": Writer(partial(in_viewer, "default/car", name_node, NameRequest(0, "New"))),
    "bookmark in the gallery": Writer(
        partial(in_viewer, "gallery/cartpole-tree", add_bookmark, SaveRequest())
    ),
    "clip": Writer(partial(in_viewer, "default/rules", save_session_clip, SaveRequest())),
    "captions": Writer(keep_captions),
    "study": Writer(study, scores_later=True),
    "report": command("report study --output old.html --force"),
    "export of code": command("export rules --output old.py --force"),
    "export of ONNX": command("export rules --output old.onnx --force"),
    "export of a step": command("export rules --output old.svg --step 1 --force"),
    "export in Python": Writer(partial(graybox.export, "rules", "text", output="old.py")),
    "video": command("record rules --output old.gif --steps 2 --width 320 --force", is_slow=True),
    "picture of objects": command("objects objects --output old.png --force", is_slow=True),
    "picture of objects in Python": Writer(
        partial(graybox.find_objects, "objects", output="old.png"), is_slow=True
    ),
    "rename": Writer(rename_model),
    "removal": command("remove car --yes"),
    "new profile": command("profile-create new"),
    "current profile": command("profile-set study"),
    "deleted profile": command("profile-delete study --yes"),
    "room's token": Writer(make_token),
    "upload to the Lab": Writer(partial(in_lab, upload), is_slow=True),
    "end of training in the Lab": Writer(
        partial(in_lab, methodcaller("resume", "trained")), is_slow=True
    ),
}
