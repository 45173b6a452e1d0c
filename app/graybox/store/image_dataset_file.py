"""The file of a dataset of labelled images is a zip that holds its two splits and a card."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
import numpy as np
from safetensors.numpy import load, save

from graybox.safe_zip import Archive
from graybox.spaces.arrays import Array
from graybox.store.card_reading import CARD_MEMBER
from graybox.store.cards import DatasetCard
from graybox.store.entries import Entry
from graybox.store.safe_files import reading
from graybox.store.versioned_json import content_id

_VALIDATION_STRIDE = 11  # The stride is odd, as MNIST alternates between two groups of writers.


@dataclass(frozen=True)
class LabelledImages:
    images: Array
    """The images, as (rows, height, width) bytes."""
    labels: Array
    """The class of each image, as (rows,)."""

    def split_validation(self) -> tuple["LabelledImages", "LabelledImages"]:
        """Split into the images that models learn from, and those for choosing among models.

        Every eleventh image goes into the second set.
        """
        held_out = np.arange(len(self.labels)) % _VALIDATION_STRIDE == 0
        return (
            LabelledImages(self.images[~held_out], self.labels[~held_out]),
            LabelledImages(self.images[held_out], self.labels[held_out]),
        )


@dataclass(frozen=True)
class Splits:
    train: LabelledImages
    test: LabelledImages

    @property
    def id(self) -> str:
        """A hash of the images and labels.

        It is the same for everyone who imports them, so that a shared tree finds its dataset.
        """
        parts = (self.train.images, self.train.labels, self.test.images, self.test.labels)
        return content_id(str(part.shape).encode() + part.tobytes() for part in parts)


def write_images(path: Path, splits: Splits, card: DatasetCard) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, split in vars(splits).items():
            archive.writestr(f"{name}.safetensors", save(vars(split)))
        archive.writestr(CARD_MEMBER, msgspec.json.encode(card))


def read_images(dataset: Entry, split: str) -> LabelledImages:
    env, path = dataset.card.env, dataset.again().path
    with reading(path), Archive(path) as archive:
        arrays = load(archive.unpack(f"{split}.safetensors"))
        images, labels = arrays["images"], arrays["labels"]
        if (
            images.shape != (*labels.shape, *env.observation_space.shape)
            or labels.ndim != 1
            or any(part.dtype != np.uint8 for part in (images, labels))
            or labels.max() >= env.action_space.size
        ):
            raise ValueError("the images are not those of the card")
    return LabelledImages(images, labels)
