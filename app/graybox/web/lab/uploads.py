"""This module turns uploaded files into a job, which is an import or a study."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge

from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.importing.options import ImportOptions
from graybox.pipeline.study.experiment_file import located, read_experiment
from graybox.pipeline.study.input_files import stored_file_finder
from graybox.pipeline.study.plan import plan_tasks
from graybox.pipeline.study.study_name import study_name, under_free_name
from graybox.play.parallel import cores
from graybox.prose import some
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.logs.readers.formats import log_suffix
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.web.lab import job_verbs
from graybox.web.lab.held_models import HeldModels
from graybox.web.lab.job_forms import JobRequest
from graybox.web.lab.lab_words import in_lab_words
from graybox.web.lab.upload_form import UploadForm, check_no_paths
from graybox.web.lab.upload_parts import parts_of

MAX_FILES = 500
_MAX_PATH_PARTS = 5
_NAMES_IN_TITLE = 3


def upload_request(
    storage: Storage, form: UploadForm, held: HeldModels, folder: Path
) -> JobRequest:
    """Return the job for the files that `save_files` has put in `folder`."""
    profile, path = storage.profile(form.profile), _sent_path(folder)
    if path.suffix.lower() == ".toml":
        try:
            return _study_request(storage, profile, held, path)
        except GrayboxError as error:
            raise GrayboxError(in_lab_words(str(error), str)) from error
    profile.check_writable()
    parts, options = parts_of(folder), form.options()
    if parts.statistics and options.statistics:
        raise GrayboxError(
            "Statistics came with the agent, and “Statistics” is set to none. "
            "Set it to Automatic, or leave the .pkl file out."
        )
    if form.like:
        options = replace(options, like=load_model(held.find(form.like)))
    names = ["files" if source == folder else source.name for source in parts.sources]
    title = f"Import {some(names, _NAMES_IN_TITLE)}"
    return JobRequest(title, job_verbs.import_upload, (parts, options), profile)


def _study_request(storage: Storage, profile: Profile, held: HeldModels, path: Path) -> JobRequest:
    experiment, stored = read_experiment(path), stored_file_finder(storage, profile)
    for cell in experiment.oracles:
        with located(cell.table):
            check_no_paths(cell.env_kwargs)

    def find(name: str, options: ImportOptions) -> Entry:
        return held.find(name, lambda _: stored(name, options))

    tasks = plan_tasks(storage, experiment, find)
    for group in (group for task in tasks for group in task.datasets):
        held.add(group.recorder)
    wanted, experiment = study_name(experiment), under_free_name(storage, experiment, tasks)
    home = storage.profile_for(name := study_name(experiment))
    remark = f"{wanted} is the report of another experiment, so this one is named {name}."
    return JobRequest(
        f"Run the study {home.name}",
        job_verbs.study,
        (storage, experiment, held.entries, cores()),
        home,
        study=home.name,
        remark=remark * (name != wanted),
    )


def save_files(files: Sequence[FileStorage], folder: Path) -> Path:
    """Save the files in `folder`.

    Return the one file or folder that was sent, or `folder` itself if there are several.
    """
    if not files:
        raise GrayboxError("No file came. Choose an agent's zip, or its folder.")
    if len(files) > MAX_FILES:
        raise RequestEntityTooLarge
    for file in files:
        parts = PurePosixPath((file.filename or "").replace("\\", "/")).parts[-_MAX_PATH_PARTS:]
        path = folder.joinpath(*map(_safe_file_name, parts or ["file"]))
        if path.is_file():
            raise GrayboxError(f"Two files have the name {path.name}. Rename one of them.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file.save(path)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            raise GrayboxError("A file and a folder share a name. Rename one of them.") from None
    return _sent_path(folder)


def _sent_path(folder: Path) -> Path:
    first, *others = folder.iterdir()
    return folder if others else first


def _safe_file_name(part: str) -> str:
    name = PurePosixPath(part)
    if suffix := log_suffix(Path(part)):
        return as_name(part[: -len(suffix)]) + suffix
    return as_name(name.stem) + (f".{as_name(name.suffix)[:20]}" if name.suffix else "")
