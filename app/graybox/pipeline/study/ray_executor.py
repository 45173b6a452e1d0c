"""A study's steps on a Ray cluster. Files travel as bytes, so workers need share no disk."""

import logging
import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from graybox.errors import GrayboxError
from graybox.pipeline.study.local_executor import TRIES, Executor
from graybox.pipeline.study.steps import StepOutcome, StudyStep, perform
from graybox.play.worker_process import ONE_CORE, attempt
from graybox.progress import Progress, no_progress
from graybox.store.entries import Entry
from graybox.user_modules import imported_modules

_CONNECT_SECONDS = 5


def _perform_there(
    step: StudyStep, contents: Sequence[bytes | None]
) -> tuple[StepOutcome, bytes | None]:
    with TemporaryDirectory() as place:
        files: list[Entry | None] = []
        for number, (file, content) in enumerate(zip(step.files, contents, strict=True)):
            if file and content:
                (folder := Path(place, str(number))).mkdir()
                (folder / file.path.name).write_bytes(content)
                file = Entry(folder / file.path.name, file.profile)
            files.append(file)
        made = Path(place, "made")
        outcome = perform(replace(step, files=tuple(files)), made, no_progress)
        return outcome, (made / outcome.file).read_bytes() if outcome.file else None


def _attempt_there(modules: Sequence[str], step: StudyStep, *contents: bytes | None) -> Any:
    return attempt(modules, lambda: _perform_there(step, contents))


class _RayExecutor:
    def __init__(self, ray: ModuleType) -> None:
        self._ray = ray
        self._task = ray.remote(num_cpus=1, max_retries=TRIES - 1)(_attempt_there)
        self._sent: dict[Path, Any] = {}

    async def perform(self, step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
        contents = [file and self._send(file.path) for file in step.files]
        try:
            status, result = await self._task.remote(imported_modules(), step, *contents)
        except self._ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise GrayboxError(f"Ray could not run it: {cause}") from error
        if status == "failed":
            raise GrayboxError(result)
        outcome: StepOutcome = result[0]
        if outcome.file:
            folder.mkdir(exist_ok=True)
            (folder / Path(outcome.file).name).write_bytes(result[1])
        return outcome

    def _send(self, path: Path) -> Any:
        if path not in self._sent:
            self._sent[path] = self._ray.put(path.read_bytes())
        return self._sent[path]


def private_cluster(home: Path) -> dict[str, str]:
    """The variables that keep a new cluster on loopback and to itself."""
    # Without this file Ray asks the clouds' metadata addresses where it runs.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "PYTHONPATH": os.pathsep.join(sys.path),
        "RAY_AUTH_TOKEN": token_hex(),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_worker_niceness": "0",
    }


@contextmanager
def ray_executor(address: str | None, workers: int) -> Iterator[Executor]:
    """Without an address, on a cluster of `workers` that lasts as long as the study."""
    with ExitStack() as stack:
        own: dict[str, Any] = {}
        if address is None:
            home = Path(stack.enter_context(TemporaryDirectory()))
            stack.enter_context(patch.dict(os.environ, private_cluster(home)))
            own = {"num_cpus": workers, "include_dashboard": False}
        elif address != "auto":
            _check_answers(address)
        ray = _imported_ray()
        quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
        stack.callback(ray.shutdown)
        try:
            ray.init(address or "local", runtime_env={"env_vars": ONE_CORE}, **quiet, **own)
        except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise GrayboxError(f"Ray did not start: {' '.join(str(error).split())}") from error
        yield _RayExecutor(ray)


def _imported_ray() -> ModuleType:
    """Late, because it reads its variables as it loads."""
    try:
        return import_module("ray")
    except ImportError:
        raise GrayboxError(
            "--engine ray needs Ray. Where Graybox is installed, run: pip install ray"
        ) from None


def _check_answers(address: str) -> None:
    """Ray itself would wait for minutes."""
    try:
        place = urlsplit(address if "//" in address else f"//{address}")
        socket.create_connection((place.hostname, place.port or 0), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise GrayboxError(
            f"No Ray cluster answers at {address}. Give the HOST:PORT that `ray start` printed."
        ) from error
