"""A study's steps on a Ray cluster. Files travel as bytes, so workers need share no disk."""

import logging
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from graybox.envs.own import imported_modules
from graybox.errors import GrayboxError
from graybox.pipeline.study.engines import TRIES, Engine
from graybox.pipeline.study.steps import Outcome, Step, perform
from graybox.pipeline.worker import ONE_CORE, attempt
from graybox.progress import Progress, quietly
from graybox.store.entries import Entry

try:
    import ray
except ImportError:
    raise GrayboxError(
        "--engine ray needs Ray. Install Graybox with that extra: pip install '.[ray]'"
    ) from None

_CONNECT_SECONDS = 5


def _perform_there(step: Step, contents: Sequence[bytes | None]) -> tuple[Outcome, bytes | None]:
    with TemporaryDirectory() as place:
        files: list[Entry | None] = []
        for number, (file, content) in enumerate(zip(step.files, contents, strict=True)):
            if file and content:
                (folder := Path(place, str(number))).mkdir()
                (folder / file.path.name).write_bytes(content)
                file = Entry(folder / file.path.name, file.profile)
            files.append(file)
        made = Path(place, "made")
        outcome = perform(replace(step, files=tuple(files)), made, quietly)
        return outcome, (made / outcome.file).read_bytes() if outcome.file else None


def _attempt_there(modules: Sequence[str], step: Step, *contents: bytes | None) -> Any:
    return attempt(modules, lambda: _perform_there(step, contents))


class _RayEngine:
    def __init__(self) -> None:
        self._task = ray.remote(num_cpus=1, max_retries=TRIES - 1)(_attempt_there)
        self._sent: dict[Path, Any] = {}

    async def perform(self, step: Step, folder: Path, progress: Progress) -> Outcome:
        contents = [file and self._send(file.path) for file in step.files]
        try:
            status, result = await self._task.remote(imported_modules(), step, *contents)
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise GrayboxError(f"Ray could not run it: {cause}") from error
        if status == "failed":
            raise GrayboxError(result)
        outcome: Outcome = result[0]
        if outcome.file:
            folder.mkdir(exist_ok=True)
            (folder / Path(outcome.file).name).write_bytes(result[1])
        return outcome

    def _send(self, path: Path) -> Any:
        if path not in self._sent:
            self._sent[path] = ray.put(path.read_bytes())
        return self._sent[path]


@contextmanager
def ray_engine(address: str | None, workers: int) -> Iterator[Engine]:
    """Without an address, on a cluster of `workers` that lasts as long as the study."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    own: dict[str, Any] = {} if address else {"num_cpus": workers, "include_dashboard": False}
    try:
        if address and address != "auto":
            # Ray itself would wait for minutes.
            place = urlsplit(address if "//" in address else f"//{address}")
            socket.create_connection((place.hostname, place.port or 0), _CONNECT_SECONDS).close()
        ray.init(
            address or "local",
            runtime_env={"env_vars": ONE_CORE},
            logging_level=logging.ERROR,
            log_to_driver=False,
            **own,
        )
    except (OSError, ValueError) as error:
        raise GrayboxError(
            f"No Ray cluster answers at {address}. Give the HOST:PORT that `ray start` printed."
        ) from error
    try:
        yield _RayEngine()
    finally:
        ray.shutdown()
