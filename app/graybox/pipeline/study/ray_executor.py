"""Running a study's steps on Ray. Files travel as bytes, so its workers need no shared disk."""

import logging
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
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
from graybox.play.worker_process import ONE_CORE, pack, run_packed
from graybox.progress import Progress, no_progress
from graybox.store.entries import Entry

_CONNECT_SECONDS = 5


def _perform_remotely(step: StudyStep, *contents: bytes | None) -> tuple[StepOutcome, bytes | None]:
    """`contents` holds the step's input files, and the file that it makes is returned as bytes."""
    with TemporaryDirectory() as scratch:
        files: list[Entry | None] = []
        for number, (file, content) in enumerate(zip(step.files, contents, strict=True)):
            if file and content:
                (folder := Path(scratch, str(number))).mkdir()
                (folder / file.path.name).write_bytes(content)
                file = replace(file, path=folder / file.path.name)
            files.append(file)
        made = Path(scratch, "made")
        outcome = perform(replace(step, files=tuple(files)), made, no_progress)
        return outcome, (made / outcome.file).read_bytes() if outcome.file else None


class _RayExecutor:
    def __init__(self, ray: ModuleType) -> None:
        self._ray = ray
        self._task = ray.remote(num_cpus=1, max_retries=TRIES - 1)(run_packed)
        self._uploaded: dict[Path, Any] = {}

    async def perform(self, step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
        contents = [file and self._upload(file.again().path) for file in step.files]
        try:
            result = await self._task.remote(pack(partial(_perform_remotely, step)), *contents)
        except self._ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise GrayboxError(f"Ray could not run it: {cause}") from error
        if isinstance(result, GrayboxError):
            raise result
        outcome: StepOutcome = result[0]
        if outcome.file:
            folder.mkdir(exist_ok=True)
            (folder / Path(outcome.file).name).write_bytes(result[1])
        return outcome

    def _upload(self, path: Path) -> Any:
        if path not in self._uploaded:
            self._uploaded[path] = self._ray.put(path.read_bytes())
        return self._uploaded[path]


def private_cluster(home: Path) -> dict[str, str]:
    """Return the environment variables that keep a new cluster on loopback and to itself."""
    # Without this file Ray asks the clouds' metadata addresses where it runs.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "PYTHONPATH": os.pathsep.join(sys.path),
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": token_hex(),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_worker_niceness": "0",
    }


@contextmanager
def ray_executor(address: str | None, workers: int) -> Iterator[Executor]:
    """Join the cluster at `address`, or start one of `workers` that lasts as long as the study."""
    with ExitStack() as stack:
        cluster_options: dict[str, Any] = {}
        if address is None:
            home = Path(stack.enter_context(TemporaryDirectory()))
            stack.enter_context(patch.dict(os.environ, private_cluster(home)))
            cluster_options = {"num_cpus": workers, "include_dashboard": False}
        elif address != "auto":
            _check_reachable(address)
        ray = _import_ray()
        stack.callback(ray.shutdown)
        try:
            ray.init(
                address or "local",
                runtime_env={"env_vars": ONE_CORE},
                logging_level=logging.ERROR,
                log_to_driver=False,
                **cluster_options,
            )
        except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise GrayboxError(f"Ray did not start: {' '.join(str(error).split())}") from error
        yield _RayExecutor(ray)


def _import_ray() -> ModuleType:
    """Ray is imported late, because it reads its environment variables as it loads."""
    try:
        return import_module("ray")
    except ImportError:
        raise GrayboxError(
            "--engine ray needs Ray. Where Graybox is installed, run: pip install ray"
        ) from None


def _check_reachable(address: str) -> None:
    """Ray itself would wait for minutes before it gave up."""
    try:
        url = urlsplit(address if "//" in address else f"//{address}")
        socket.create_connection((url.hostname, url.port or 0), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise GrayboxError(
            f"No Ray cluster answers at {address}. Give the HOST:PORT that `ray start` printed."
        ) from error
