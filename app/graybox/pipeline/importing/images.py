"""Labelled images: importing them, and finding those that a model belongs to."""

from pathlib import Path

from graybox.envs.images.spec import MNIST, ImageSetSpec
from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.importing.options import ImportOptions, Tell
from graybox.store.cards import DatasetCard, Provenance
from graybox.store.entries import Entry
from graybox.store.idx_images import read_idx
from graybox.store.image_dataset_file import write_images
from graybox.store.profiles import Profile
from graybox.store.storage import Storage

_MIN_IMAGES = 12


def import_images(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    if options != ImportOptions(action_names=options.action_names, columns=options.columns):
        raise GrayboxError(
            "Images take only --action-names, for their classes. Leave the rest out."
        )
    splits = read_idx(path)
    height, width = splits.train.images.shape[1:]
    labels = splits.train.labels
    if len(labels) < _MIN_IMAGES:
        raise GrayboxError(
            f"{path} has {len(labels)} training images, too few to hold some out. "
            f"Give at least {_MIN_IMAGES}, and better thousands."
        )
    if labels.min() == labels.max():
        raise GrayboxError(
            f"Every training image in {path} has the label {labels[0]}, so there is nothing to "
            "tell apart. Give images of two classes or more."
        )
    classes = tuple(map(str, range(int(max(labels.max(), splits.test.labels.max())) + 1)))
    env = ImageSetSpec.of(splits.id, height, width, classes).with_names(None, options.action_names)
    card = DatasetCard(
        id=env.dataset,
        env_record=env.record(),
        oracle=None,
        score_kind="choice",
        steps=len(labels),
        episodes=0,
        returns=(),
        test_images=len(splits.test.labels),
        made=Provenance({"imported": path.resolve().name}),
    )
    name = name or ("mnist" if env.dataset == MNIST else as_name(path.resolve().stem))
    entry = profile.add("dataset", name, lambda target: write_images(target, splits, card))
    tell(
        f"{env.title}: {card.steps:,} training images and {card.test_images:,} test "
        f"images, in {len(classes)} classes."
    )
    return entry


def images_of(storage: Storage, env: ImageSetSpec, other: Entry | None = None) -> Entry:
    """Return the dataset that a classifier learnt from, or `other` if it suits the classifier."""
    if other is None:
        if found := storage.find_by_id(env.dataset):
            return found
        raise GrayboxError(
            f"This model's images ({env.title}) are not in the storage. "
            "`gray import FOLDER` brings them in from their four IDX files."
        )
    other_env, classes, (height, width) = other.card.env, env.action_space.size, env.test_image_size
    if (
        not isinstance(other.card, DatasetCard)
        or other_env.observation_space != env.observation_space
        or other_env.action_space.size > classes
    ):
        raise GrayboxError(
            f"This model sorts images of {height} by {width} pixels into "
            f"{classes} classes, and {other.ref} holds none such. Choose a set that does."
        )
    return other
