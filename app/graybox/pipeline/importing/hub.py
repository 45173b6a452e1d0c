"""Downloading an agent from the Hugging Face Hub, for a reference that begins with `hf:`."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from logging import ERROR
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TypeVar

from graybox.errors import GrayboxError, did_you_mean
from graybox.pipeline.importing.file_checks import (
    MAX_BYTES,
    ONNX_SUFFIX,
    TORCH_SUFFIXES,
    WEIGHTS_SUFFIX,
)
from graybox.pipeline.importing.options import Tell

_PREFIX = "hf:"
_NAME = r"\w[\w.-]*"
_REFERENCE = re.compile(rf"hf:/?({_NAME}/{_NAME})(?:@([^/]+))?(?:/(.+))?", re.ASCII)
_PLAIN_PATH = re.compile(r"(\w[^/\\:]*/)*\w[^/\\:]*")
"""The repository names its files, and no such name may lead out of the folder that they go to."""
_SETTINGS = ("config.yml", "args.yml", "env_kwargs.yml")
_ZOO_LOGS = "train_eval_metrics.zip"
_SHOWN = 5
_PATIENCE_SECONDS = 30

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class _Reference:
    repository: str
    revision: str | None
    file: str | None

    @property
    def root(self) -> str:
        """The reference without its file."""
        return _PREFIX + "@".join(filter(None, [self.repository, self.revision]))


def is_on_hub(path: Path) -> bool:
    return path.as_posix().startswith(_PREFIX) and not path.exists()


def with_download(path: Path, use: Callable[[Path, Tell], _Result], tell: Tell) -> _Result:
    """Download the agent that `path` names with the files that belong to it, and `use` its path.

    Messages name each file by its place on the Hub, since the copy here does not last.
    """
    reference = _parsed(path.as_posix())
    with TemporaryDirectory(prefix="graybox-") as scratch:
        # The import looks for an environment's id in the name of the agent's folder.
        folder = Path(scratch, reference.repository.partition("/")[2])

        def on_hub(message: str) -> str:
            return message.replace(str(folder), reference.root)

        agent = _download(reference, folder, tell)
        try:
            return use(agent, lambda message: tell(on_hub(message)))
        except GrayboxError as error:
            raise GrayboxError(on_hub(str(error))) from error


def _parsed(text: str) -> _Reference:
    match = _REFERENCE.fullmatch(text)
    if not match or re.search(r"\.\.|--|[.-](/|$)", match[1]):
        raise GrayboxError(
            f"{text} names no repository. Write hf:OWNER/NAME, as in hf:sb3/ppo-CartPole-v1. "
            "@REVISION and /FILE may follow."
        )
    return _Reference(*match.groups())


def _download(reference: _Reference, folder: Path, tell: Tell) -> Path:
    try:
        from huggingface_hub import HfApi, hf_hub_download
    except ImportError:
        raise GrayboxError(
            f"{reference.root} needs huggingface_hub. "
            "Where Graybox is installed, run: pip install huggingface_hub"
        ) from None

    with _asking_hub(reference):
        listing = HfApi().model_info(
            reference.repository,
            revision=reference.revision,
            files_metadata=True,
            timeout=_PATIENCE_SECONDS,
        )
    sizes = {
        file.rfilename: file.size or 0
        for file in listing.siblings or ()
        if _PLAIN_PATH.fullmatch(file.rfilename)
    }
    agent = _chosen_agent(reference, list(sizes))
    names = [agent, *(name for name in sizes if _belongs_to(agent, name))]
    if (size := sum(sizes[name] for name in names)) > MAX_BYTES:
        raise GrayboxError(
            f"{reference.root}/{agent} holds {size:,} bytes, over the limit of {MAX_BYTES:,}. "
            "Import an agent that was saved without its replay buffer."
        )
    for name in names:
        # One commit gives all the files, so that the statistics are those of this very agent.
        with _asking_hub(reference, name):
            cached = hf_hub_download(reference.repository, name, revision=listing.sha)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(cached, folder / name)
    tell(f"Took {', '.join(names)} from {reference.root}, at commit {str(listing.sha)[:8]}.")
    return folder / agent


def _chosen_agent(reference: _Reference, names: list[str]) -> str:
    if reference.file in names:
        return reference.file
    agents = [
        name
        for name in names
        if name.lower().endswith((".zip", ONNX_SUFFIX)) and not name.endswith(_ZOO_LOGS)
    ]
    if reference.file:
        agents = [name for name in agents if name.startswith(f"{reference.file}/")]
        if not agents:
            raise GrayboxError(
                f"{reference.root} has no file {reference.file}."
                + (did_you_mean(reference.file, names) or " Check its name.")
            )
    if len(agents) == 1:
        return agents[0]
    if agents:
        raise GrayboxError(
            f"{reference.root} holds {len(agents)} agents, such as {', '.join(agents[:_SHOWN])}. "
            f"Name one, as in {reference.root}/{agents[0]}."
        )
    has_weights = any(name.lower().endswith(TORCH_SUFFIXES) for name in names)
    raise GrayboxError(
        f"{reference.root} holds no Stable-Baselines3 zip and no ONNX policy. "
        + ("Export its PyTorch weights to ONNX." if has_weights else "Check the name.")
    )


def _belongs_to(agent: str, name: str) -> bool:
    """Tell whether the import of an agent may read this other file."""
    own, other = PurePosixPath(agent), PurePosixPath(name)
    if own.suffix.lower() == ONNX_SUFFIX:
        return other.parent == own.parent and other.suffix == WEIGHTS_SUFFIX
    is_statistics = other.suffix == ".pkl" and "norm" in other.name.lower()
    # The Zoo keeps a run's settings in a folder beside the agent, and callbacks one folder up.
    is_near = own.parent in other.parents[:2] or other.parent == own.parent.parent
    return is_near and (is_statistics or other.name in _SETTINGS)


@contextmanager
def _asking_hub(reference: _Reference, file: str | None = None) -> Iterator[None]:
    """Turn each way in which a request can fail into one message, and log no retries."""
    from huggingface_hub import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    try:
        yield
    # Each release of the library passes on the errors of another HTTP client.
    except Exception as error:
        raise GrayboxError(_failure(reference, file, error)) from error
    finally:
        logging.set_verbosity(verbosity)


def _failure(reference: _Reference, file: str | None, error: Exception) -> str:
    from huggingface_hub import errors

    root = _PREFIX + reference.repository
    log_in = "log in with `hf auth login`, or set HF_TOKEN"
    # The library wraps what kept it from a file in the error of not finding that in its cache.
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        cause: BaseException = error.__cause__
    else:
        cause = error
    match cause:
        case errors.GatedRepoError():
            return f"{root} is gated. Ask for access on its page, then {log_in}."
        case errors.RepositoryNotFoundError():
            return f"The Hub has no {root}, or it is private. Check the name, or {log_in}."
        case errors.RevisionNotFoundError():
            return f"{root} has no revision {reference.revision}. Name a branch, tag or commit."
        case errors.HfHubHTTPError():
            status = cause.response.status_code
            remedy = f"Check your token: {log_in}." if status in (401, 403) else "Try again later."
            return f"The Hub answered {status} for {file or 'the files'} of {root}. {remedy}"
        case errors.OfflineModeIsEnabled():
            return f"{root} cannot be downloaded offline. Unset HF_HUB_OFFLINE."
        case OSError(filename=str() as path, strerror=str() as reason):
            return f"{root} cannot be saved in {path}: {reason}. Set HF_HOME to another folder."
    if file:
        return (
            f"The download of {file} from {root} was cut off. Check the connection and the free "
            "space on the disk, and try again."
        )
    return (
        f"The Hub cannot be reached for {root}. Check the connection. If you are offline, use an "
        "agent that was imported before: `gray list` shows them."
    )
