"""Bring in someone's agent, logged play or labelled images."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

from graybox.envs.gym_ids import successor
from graybox.envs.resolving import resolve_env, title_of, with_names
from graybox.envs.spec import EnvSpec
from graybox.envs.user_builders import Builder
from graybox.errors import GrayboxError
from graybox.oracles.importing import rl_zoo, zip_members
from graybox.pipeline.default_names import as_name
from graybox.pipeline.importing.images import import_images
from graybox.safe_zip import Archive
from graybox.store.card_reading import CARD_MEMBER, SUFFIXES
from graybox.store.cards import DatasetCard, Provenance, kind_of
from graybox.store.dataset_file import Contents, write_dataset
from graybox.store.entries import Entry
from graybox.store.idx_images import holds_idx
from graybox.store.load_model import load_model
from graybox.store.logs.csv_reader import read_csv
from graybox.store.logs.logged_play import as_dataset
from graybox.store.logs.npz_reader import read_npz
from graybox.store.profiles import Profile
from graybox.store.safe_files import reading

MAX_BYTES = 500_000_000
LOG_SUFFIXES = (".csv", ".tsv", ".txt", ".npz")
NO_AGENT = (
    "It is no agent that Graybox can read: give a zip that Stable-Baselines3 saved, "
    "or logged play as CSV or NPZ."
)

Tell = Callable[[str], None]


@dataclass(frozen=True)
class ImportOptions:
    """What the user says about a file, which overrides what the file says."""

    env: str | Builder | None = None
    env_kwargs: dict[str, Any] = field(default_factory=dict)
    statistics: Path | None = None
    frame_stack: int | None = None
    feature_names: Sequence[str] | None = None
    action_names: Sequence[str] | None = None


def import_path(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    """`tell` hears what was found, and any warning."""
    profile.check_free(name)
    if holds_idx(path):
        return _import_images(profile, path, options, name, tell)
    if path.is_file() and path.suffix.lower() in LOG_SUFFIXES:
        return _import_log(profile, checked_size(path), options, name, tell)
    if path.is_file() and _is_ours(path):
        kind = kind_of((own := Entry(path, None)).card)
        if kind != "dataset":
            load_model(own)  # What does not open is not stored.
        return profile.add_copy(kind, name or as_name(path.stem), path)

    # Imported late, so that a log does not wait for PyTorch.
    from graybox.pipeline.importing.agent import import_agent

    return import_agent(profile, path, options, name, tell)


def check_importable(path: Path) -> None:
    """A first look, which takes no time."""
    if holds_idx(path):
        return
    if path.is_file() and (path.suffix.lower() in LOG_SUFFIXES or _is_ours(path)):
        checked_size(path)
    else:
        agent_at(path)


def agent_at(path: Path) -> Path:
    path = checked_size(rl_zoo.find_agent(path))
    with reading(path, NO_AGENT), Archive(path) as archive:
        if not zip_members.NEEDED.issubset(archive.namelist()):
            raise GrayboxError(
                f"{path} is no Stable-Baselines3 agent: it lacks `data` and `{zip_members.WEIGHTS}`. "
                "Give the zip that model.save() wrote; unpack an archive of a folder first."
            )
    return path


def is_foreign(path: Path) -> bool:
    """Whether it is something to import, and no reference to what Graybox stored."""
    if os.path.isfile(path):
        return not _is_ours(path)
    has_agent = os.path.isdir(path) and (any(path.glob("*.zip")) or len(path.parts) > 1)
    # Stable-Baselines3 lets a path leave its `.zip` out.
    return has_agent or (os.path.isfile(f"{path}.zip") and not _is_ours(Path(f"{path}.zip")))


def todays_env(env: str | Builder, kwargs: dict[str, Any], tell: Tell) -> EnvSpec:
    if newer := isinstance(env, str) and successor(env):
        tell(f"{env} is retired, so this plays {newer}.")
    return resolve_env(newer or env, kwargs)


def checked_size(path: Path) -> Path:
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


def _is_ours(path: Path) -> bool:
    if path.suffix == SUFFIXES["oracle"] and is_zipfile(path):
        with reading(path), Archive(path) as archive:
            return CARD_MEMBER in archive.namelist()
    return path.suffix in (SUFFIXES["tree"], SUFFIXES["dataset"])


def _import_images(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    if options != ImportOptions(action_names=options.action_names):
        raise GrayboxError(
            "Images take only --action-names, for their classes. Leave the rest out."
        )
    entry = import_images(profile, path, options.action_names, name)
    card = entry.card
    assert isinstance(card, DatasetCard)
    tell(
        f"{title_of(card.env)}: {card.steps:,} training images and {card.test_images:,} test "
        f"images, in {len(card.env.actions)} classes."
    )
    return entry


def _import_log(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    log = read_npz(path) if path.suffix.lower() == ".npz" else read_csv(path)
    given = todays_env(options.env, options.env_kwargs, tell) if options.env else None
    env, recordings = as_dataset(log, given and with_names(given, None, options.action_names))
    env = with_names(env, options.feature_names, options.action_names)
    if log.left_out:
        tell(f"Left out, because they hold no numbers: {', '.join(log.left_out)}.")
    tell(f"Features: {', '.join(feature.name for feature in env.features)}.")
    tell(f"{'Continuous actions' if env.is_continuous else 'Actions'}: {', '.join(env.actions)}.")

    def describe(contents: Contents) -> DatasetCard:
        return DatasetCard(
            id=contents.id,
            env=env,
            oracle=None,
            score_kind="actions" if env.is_continuous else "choice",
            steps=len(log.actions),
            episodes=len(contents.chunk_ids),
            returns=tuple(contents.returns),
            made=Provenance({"imported": path.name}),
        )

    name = name or as_name(path.stem)
    return profile.add("dataset", name, lambda to: write_dataset(to, recordings, describe))
