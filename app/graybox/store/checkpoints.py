"""Unfinished training, kept so that the same command can go on with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import msgspec
import torch
from filelock import FileLock, Timeout

from graybox.errors import GrayboxError
from graybox.store.cards import FORMAT, content_id
from graybox.store.files import reading, write_whole


class Checkpoint:
    """The checkpoint of one run. Runs that were told the same things share it."""

    def __init__(self, profile_folder: Path, run: dict[str, Any]) -> None:
        key = content_id([msgspec.json.encode(run, order="sorted")])
        self.path = profile_folder / "checkpoints" / f"{key}.pt"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the run for this process, and drop the checkpoint once the run is complete."""
        self.path.parent.mkdir(exist_ok=True)
        try:
            lock = FileLock(self.path.with_suffix(".lock")).acquire(timeout=0)
        except Timeout:
            raise GrayboxError(
                "Another process is running this training. Wait for it, or pass another --seed."
            ) from None
        with lock:
            yield
            self.path.unlink(missing_ok=True)

    def save(self, state: dict[str, Any]) -> None:
        content = BytesIO()
        torch.save({"format": FORMAT, **state}, content)
        write_whole(self.path, content.getvalue())

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        with reading(self.path, "Delete it to train from the start."):
            state: dict[str, Any] = torch.load(
                BytesIO(self.path.read_bytes()), "cpu", weights_only=True
            )
        return state
