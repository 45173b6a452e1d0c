"""This module reads labelled images from IDX files, the format in which MNIST is published."""

import gzip
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.resources.abc import Traversable
from math import prod
from pathlib import Path
from typing import IO

import numpy as np

from graybox.errors import GrayboxError
from graybox.safe_zip import Archive
from graybox.spaces.arrays import Array
from graybox.spaces.observations import MAX_IMAGE_SIDE
from graybox.store.image_dataset_file import LabelledImages, Splits
from graybox.store.safe_files import reading

MAX_IMAGES = 1_000_000
MAX_BYTES = 500_000_000
_NAME = re.compile(r"(train|t10k|test)[-_. ]*(images|labels)[-_. ]*idx\d[-_. ]*ubyte(\.gz)?$", re.I)
_MAX_DEPTH = 2  # torchvision keeps the files in MNIST/raw, and Kaggle gives each a folder.
_GZIP = b"\x1f\x8b"
_UNSIGNED_BYTES = b"\0\0\x08"
_REMEDY = "Download it again."


def holds_idx(path: Path) -> bool:
    """Tell whether `path` is an IDX file, or a folder or a zip that holds some."""
    with _open_folder(path) as folder:
        return folder is not None and any(_idx_files(folder))


def read_idx(path: Path) -> Splits:
    found: dict[tuple[str, str], list[Traversable]] = {}
    with _open_folder(path) as folder:
        for file, match in _idx_files(folder) if folder else ():
            split = "train" if match[1].lower() == "train" else "t10k"
            found.setdefault((split, match[2].lower()), []).append(file)
        train, test = (_read_split(path, split, found) for split in ("train", "t10k"))
    if train.images.shape[1:] != test.images.shape[1:]:
        raise GrayboxError(
            f"The training and test images in {path} differ in size. Keep one set in the folder."
        )
    return Splits(train, test)


@contextmanager
def _open_folder(path: Path) -> Iterator[Traversable | None]:
    if path.is_file() and not _NAME.search(path.name) and zipfile.is_zipfile(path):
        with ExitStack() as stack:
            with reading(path, _REMEDY):
                archive = stack.enter_context(Archive(path))
            yield zipfile.Path(archive)
    elif path.is_file():
        yield path.parent if _NAME.search(path.name) else None
    else:
        yield path if path.is_dir() else None


def _idx_files(folder: Traversable, depth: int = 0) -> Iterator[tuple[Traversable, re.Match[str]]]:
    # macOS leaves a hidden file of a similar name beside each file.
    for entry in sorted(folder.iterdir(), key=str):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _idx_files(entry, depth + 1) if depth < _MAX_DEPTH else ()
        elif match := _NAME.search(entry.name):
            yield entry, match


def _read_split(
    path: Path, split: str, found: dict[tuple[str, str], list[Traversable]]
) -> LabelledImages:
    arrays = []
    for part, axes in (("images", 3), ("labels", 1)):
        if (split, part) not in found:
            raise GrayboxError(
                f"{path} lacks {split}-{part}-idx{axes}-ubyte. It needs all four IDX files, "
                "zipped or not: images and labels, for training and for the test."
            )
        first, *others = found[split, part]
        arrays.append(_read_array(first, axes))
        for other in others:
            if not np.array_equal(arrays[-1], _read_array(other, axes)):
                raise GrayboxError(f"{first} and {other} differ. Keep one set in the folder.")
    images, labels = arrays
    if len(images) != len(labels):
        raise GrayboxError(
            f"{path} has {len(images):,} {split} images but {len(labels):,} labels for them. "
            "Take both files from the same set."
        )
    return LabelledImages(images, labels)


def _read_array(file: Traversable, axes: int) -> Array:
    with reading(Path(str(file)), _REMEDY), file.open("rb") as raw:
        # Browsers unpack a download and leave `.gz` in its name, so the content decides.
        is_gzipped = raw.read(2) == _GZIP
        raw.seek(0)
        stream: IO[bytes] | gzip.GzipFile = gzip.GzipFile(fileobj=raw) if is_gzipped else raw
        if stream.read(4) != _UNSIGNED_BYTES + bytes([axes]):
            what = "gray images" if axes > 1 else "labels"
            raise GrayboxError(f"{file} is no IDX file of {what} in bytes. {_REMEDY}")
        shape = np.frombuffer(stream.read(4 * axes), ">u4").reshape(axes).tolist()
        _check_size(file, shape)
        content = stream.read(prod(shape) + 1)
    if len(content) != prod(shape):
        fault = "is cut short" if len(content) < prod(shape) else "is too long"
        raise GrayboxError(f"{file} {fault} for the {shape[0]:,} rows that it declares. {_REMEDY}")
    return np.frombuffer(content, np.uint8).reshape(shape)


def _check_size(file: Traversable, shape: list[int]) -> None:
    if not prod(shape):
        raise GrayboxError(f"{file} has no rows, so there is nothing to learn from. {_REMEDY}")
    if shape[0] > MAX_IMAGES or prod(shape) > MAX_BYTES or max([0, *shape[1:]]) > MAX_IMAGE_SIDE:
        raise GrayboxError(
            f"{file} declares {' by '.join(f'{side:,}' for side in shape)} values. The limits are "
            f"{MAX_IMAGES:,} images, {MAX_IMAGE_SIDE} pixels a side and {MAX_BYTES:,} bytes. "
            "Import fewer or smaller images."
        )
