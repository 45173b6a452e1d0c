"""This module turns uploaded files into a job, which is an import or a study."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from werkzeug.datastructures import FileStorage

from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.importing.any_file import check_importable
from graybox.pipeline.importing.options import ImportOptions
from graybox.pipeline.study.experiment_file import Experiment, read_experiment
from graybox.pipeline.study.input_files import stored_file_finder
from graybox.pipeline.study.plan import plan_tasks
from graybox.pipeline.study.run_study import study_name
from graybox.play.parallel import cores
from graybox.store.logs.readers.formats import log_suffix
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.web.lab import job_verbs
from graybox.web.lab.job_forms import JobRequest

MAX_FILES = 500
_MAX_PATH_PARTS = 5


def upload_request(
    storage: Storage,
    profile: Profile,
    files: Sequence[FileStorage],
    options: ImportOptions,
    folder: Path,
) -> JobRequest:
    path = save_files(files, folder)
    if path.suffix.lower() == ".toml":
        experiment = read_experiment(path)
        _check_no_paths(experiment)
        plan_tasks(storage, experiment, stored_file_finder(storage))
        home = storage.profile_for(study_name(experiment))
        arguments = (storage, experiment, cores())
        return JobRequest(
            f"Run the study {home.name}", job_verbs.study, arguments, home, study=home.name
        )
    profile.check_writable()
    check_importable(path)
    title = f"Import {'files' if path == folder else path.name}"
    return JobRequest(title, job_verbs.import_upload, (path, options), profile)


def _check_no_paths(experiment: Experiment) -> None:
    """Refuse an experiment whose environment arguments name a file.

    An environment may open such a file, as MuJoCo does with `xml_file`.
    """
    for cell in experiment.oracles:
        for key, value in cell.env_kwargs.items():
            if re.search(r"file|path", key) or re.search(r"[/\\]", repr(value)):
                raise GrayboxError(f"{cell.table}: {key} names a file. Use `gray run` for that.")


def save_files(files: Sequence[FileStorage], folder: Path) -> Path:
    """Save the files in `folder`.

    Return the one file or folder that was sent, or `folder` itself if there are several.
    """
    if not files:
        raise GrayboxError("No file came. Choose an agent's zip, or its folder.")
    for file in files:
        parts = PurePosixPath((file.filename or "").replace("\\", "/")).parts[-_MAX_PATH_PARTS:]
        path = folder.joinpath(*map(_safe_file_name, parts or ["file"]))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file.save(path)
        except (FileExistsError, IsADirectoryError, NotADirectoryError):
            raise GrayboxError("A file and a folder share a name. Rename one of them.") from None
    first, *others = folder.iterdir()
    return folder if others else first


def _safe_file_name(part: str) -> str:
    name = PurePosixPath(part)
    if suffix := log_suffix(Path(part)):
        return as_name(part[: -len(suffix)]) + suffix
    return as_name(name.stem) + (f".{as_name(name.suffix)[:20]}" if name.suffix else "")
