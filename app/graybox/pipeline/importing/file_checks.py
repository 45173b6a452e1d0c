"""The checks of a file that need no PyTorch: its size, and whether it holds an agent."""

from pathlib import Path
from zipfile import is_zipfile

from graybox.errors import GrayboxError
from graybox.oracles.importing import rl_zoo, sb3_member_names
from graybox.safe_zip import Archive
from graybox.store.safe_files import reading

MAX_BYTES = 500_000_000
ONNX_SUFFIX = ".onnx"
WEIGHTS_SUFFIX = ".data"
"""PyTorch writes the weights of an ONNX policy into a second file, whose name ends so."""
TORCH_SUFFIXES = (".pt", ".pth", ".ckpt", ".cleanrl_model")

NO_AGENT = (
    "It is no agent that Graybox can read: give a zip that Stable-Baselines3 saved, "
    "an ONNX policy, or logged play as CSV, JSON Lines, Parquet, Excel, NPZ or a Minari dataset."
)


def onnx_at(path: Path) -> Path | None:
    """Return the ONNX policy that a path means: the file, or the only agent in that folder."""
    if not path.is_dir():
        return checked_size(path) if path.suffix.lower() == ONNX_SUFFIX and path.is_file() else None
    found = [] if any(path.glob("*.zip")) else sorted(path.glob(f"*{ONNX_SUFFIX}"))
    if len(found) > 1:
        raise GrayboxError(f"{path} holds {len(found)} ONNX policies. Give one of them.")
    return checked_size(found[0]) if found else None


def agent_at(path: Path) -> Path:
    """Return the zip that the path means, after checking its size and that it holds an agent."""
    if path.suffix.lower() in TORCH_SUFFIXES and path.is_file():
        raise GrayboxError(
            f"{path} is PyTorch's own file, which cannot play without running its code. Export the "
            "policy with torch.onnx.export, as docs/onnx-and-hub.md shows, and import the .onnx "
            "file. For an agent of Stable-Baselines3, give the zip that model.save() wrote."
        )
    path = checked_size(rl_zoo.find_agent(path))
    with reading(path, NO_AGENT), Archive(path) as archive:
        if not sb3_member_names.NEEDED.issubset(archive.namelist()):
            raise GrayboxError(
                f"{path} is no Stable-Baselines3 agent: it lacks `data` and "
                f"`{sb3_member_names.WEIGHTS}`. "
                "Give the zip that model.save() wrote; unpack an archive of a folder first."
            )
    return path


def checked_size(path: Path) -> Path:
    """Return the path, unless the file is too large. A zip is measured unpacked too."""
    size = path.stat().st_size
    if size <= MAX_BYTES and is_zipfile(path):
        with reading(path), Archive(path) as archive:
            size = archive.unpacked_size
    if size > MAX_BYTES:
        raise GrayboxError(
            f"{path} holds {size:,} bytes, over the limit of {MAX_BYTES:,}. "
            "Import a part of a log, or an agent without its replay buffer."
        )
    return path
