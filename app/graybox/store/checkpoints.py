"""A checkpoint keeps unfinished training, so that the same command can resume it."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import msgspec

from graybox.safe_zip import Archive
from graybox.store.safe_files import claimed, reading, write_atomically
from graybox.store.versioned_json import FORMAT, check_format, content_id

CHECKPOINTS = "checkpoints"


def has_checkpoint(profile_folder: Path) -> bool:
    return any((profile_folder / CHECKPOINTS).glob("*.pt"))


class Checkpoint:
    """A checkpoint is the saved state of one run. Runs with the same arguments share it."""

    def __init__(self, profile_folder: Path, run: dict[str, Any]) -> None:
        key = content_id([msgspec.json.encode(run, order="sorted")])
        self.path = profile_folder / CHECKPOINTS / f"{key}.pt"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock the run for this process, and delete the checkpoint once the run is complete."""
        refusal = "Another process is running this training. Wait for it, or pass another --seed."
        with claimed(self.path.with_suffix(".lock"), refusal):
            yield
            self.path.unlink(missing_ok=True)

    def save(self, state: dict[str, Any]) -> None:
        import torch  # The import is late, so that a server can look for checkpoints without it.

        content = BytesIO()
        torch.save({"format": FORMAT, **state}, content)
        write_atomically(self.path, content.getvalue())

    def load(self) -> dict[str, Any] | None:
        import torch

        if not self.path.exists():
            return None
        with reading(self.path, "Delete it to train from the start."):
            with Archive(self.path) as archive:
                # PyTorch writes a CRC for each part, and does not check it.
                if archive.testzip():
                    raise ValueError("a part does not match its checksum")
            state: dict[str, Any] = torch.load(self.path, "cpu", weights_only=True)
            check_format(state["format"])
        return state
