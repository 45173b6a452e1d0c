"""Labelled images: importing them, and finding those that a model belongs to."""

from collections.abc import Sequence
from pathlib import Path

from graybox.envs.resolving import title_of, with_names
from graybox.envs.spec import EnvSpec, Images, PlayRules
from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.store.cards import DatasetCard, Provenance
from graybox.store.entries import Entry
from graybox.store.idx_images import read_idx
from graybox.store.image_dataset_file import write_images
from graybox.store.profiles import Profile
from graybox.store.storage import Storage

_FEWEST_IMAGES = 12


def import_images(
    profile: Profile, path: Path, class_names: Sequence[str] | None, name: str | None
) -> Entry:
    splits = read_idx(path)
    height, width = splits.train.images.shape[1:]
    labels, images = splits.train.labels, Images(height, width, splits.id)
    if len(labels) < _FEWEST_IMAGES:
        raise GrayboxError(
            f"{path} has {len(labels)} training images, too few to hold some out. "
            f"Give at least {_FEWEST_IMAGES}, and better thousands."
        )
    if labels.min() == labels.max():
        raise GrayboxError(
            f"Every training image in {path} has the label {labels[0]}, so there is nothing to "
            "tell apart. Give images of two classes or more."
        )
    classes = tuple(map(str, range(int(max(labels.max(), splits.test.labels.max())) + 1)))
    env = with_names(EnvSpec(None, PlayRules(), classes, images=images), None, class_names)
    card = DatasetCard(
        id=images.dataset,
        env=env,
        oracle=None,
        score_kind="choice",
        steps=len(labels),
        episodes=0,
        returns=(),
        test_images=len(splits.test.labels),
        made=Provenance({"imported": path.resolve().name}),
    )
    name = name or ("mnist" if title_of(env) == "MNIST" else as_name(path.resolve().stem))
    return profile.add("dataset", name, lambda to: write_images(to, splits, card))


def images_of(storage: Storage, env: EnvSpec, other: Entry | None = None) -> Entry:
    """The dataset that a classifier learnt from, or `other` if that fits it."""
    assert env.images
    if other is None:
        if found := storage.with_id(env.images.dataset):
            return found
        raise GrayboxError(
            f"This model's images ({title_of(env)}) are not in the storage. "
            "`gray import FOLDER` brings them in from their four IDX files."
        )
    theirs = other.card.env.images
    if (
        not (theirs and isinstance(other.card, DatasetCard))
        or (theirs.height, theirs.width) != (env.images.height, env.images.width)
        or len(other.card.env.actions) > len(env.actions)
    ):
        raise GrayboxError(
            f"This model sorts images of {env.images.height} by {env.images.width} pixels into "
            f"{len(env.actions)} classes, and {other.ref} holds none such. Choose a set that does."
        )
    return other
