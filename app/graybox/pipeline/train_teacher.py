"""Train a teacher on labelled images, and store it as an oracle."""

from functools import partial
from io import BytesIO
from zipfile import ZipFile

import msgspec
import torch

from graybox.errors import GrayboxError
from graybox.oracles.actor_spec import ActorSpec
from graybox.oracles.device import choose_device
from graybox.oracles.image_teacher import train_teacher
from graybox.oracles.importing.sb3_member_names import WEIGHTS
from graybox.progress import Progress
from graybox.settings.verbs import TEACHER, TrainSettings
from graybox.store.cards import DatasetCard, OracleCard, Provenance
from graybox.store.entries import Entry
from graybox.store.image_dataset_file import read_images
from graybox.store.oracle_file import oracle_id, write_oracle
from graybox.store.profiles import Profile
from graybox.views.plane_views import ImageView

_SMALLEST_SIDE = 8


def train_on_images(
    profile: Profile,
    dataset: Entry,
    steps: int,
    settings: TrainSettings,
    name: str | None,
    progress: Progress,
) -> Entry:
    env, size = dataset.card.env, dataset.card.env.test_image_size
    if not (size and isinstance(dataset.card, DatasetCard)):
        raise GrayboxError(
            f"A {TEACHER} learns labelled images, and {dataset.ref} has none. "
            "`gray import FOLDER` brings them in from IDX files."
        )
    if min(size) < _SMALLEST_SIDE:
        raise GrayboxError(
            f"A {TEACHER} needs images of {_SMALLEST_SIDE} pixels a side or more. "
            "Distil these from their labels."
        )
    if settings != TrainSettings(seed=settings.seed, device=settings.device):
        raise GrayboxError(
            "Presets, views and --start are for games. Leave them out for a teacher."
        )
    device = choose_device(settings.device)
    profile.prepare(name)
    training, _ = read_images(dataset, "train").split_validation()
    report = partial(progress, "Training")
    weights = train_teacher(
        training.images,
        training.labels,
        env.action_space.size,
        steps,
        settings.seed,
        device,
        report,
    )
    content, view = BytesIO(), ImageView(*size)
    with ZipFile(content, "w") as archive, archive.open(WEIGHTS, "w") as member:
        torch.save(weights, member)
    card = OracleCard(
        id=oracle_id(content.getvalue(), env, view),
        env_record=env.record(),
        view=view,
        algo=TEACHER,
        acting=ActorSpec(),
        steps=steps,
        made=Provenance({"algo": TEACHER, "steps": steps, **msgspec.to_builtins(settings)}),
    )
    name = name or f"{dataset.name}_{TEACHER}_{steps}"
    return profile.add("oracle", name, lambda path: write_oracle(path, content.getvalue(), card))
