"""Telling what kind of file a path holds, and passing it to the right importer."""

import os
from pathlib import Path
from zipfile import is_zipfile

from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.importing.file_checks import (
    ONNX_SUFFIX,
    agent_at,
    checked_size,
    onnx_at,
)
from graybox.pipeline.importing.hub import is_on_hub, with_download
from graybox.pipeline.importing.images import import_images
from graybox.pipeline.importing.logs import import_log
from graybox.pipeline.importing.onnx_policy import import_onnx
from graybox.pipeline.importing.options import ImportOptions, Tell
from graybox.pipeline.importing.rules import are_rules, import_rules
from graybox.safe_zip import Archive
from graybox.store.card_reading import CARD_MEMBER, SUFFIXES
from graybox.store.cards import kind_of
from graybox.store.entries import Entry
from graybox.store.idx_images import holds_idx
from graybox.store.load_model import load_model
from graybox.store.logs.readers.formats import is_log, log_suffix
from graybox.store.profiles import Profile
from graybox.store.rules_file import holds_rules
from graybox.store.safe_files import reading


def import_path(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    """Import the file or folder at `path`. Remarks and warnings are passed to `tell`."""
    profile.check_free(name)
    if are_rules(path, options):
        return import_rules(profile, path, options, name, tell)
    if is_log(path):
        return import_log(profile, path, options, name, tell)
    if log_suffix(path) and not (path.exists() or is_on_hub(path)):
        raise GrayboxError(f"There is no file {path}. Check its name and its folder.")
    options.check_no_columns(path)
    if is_on_hub(path):
        return with_download(
            path, lambda agent, told: import_path(profile, agent, options, name, told), tell
        )
    if holds_idx(path):
        return import_images(profile, path, options, name, tell)
    if path.is_file() and _is_graybox_file(path):
        kind = kind_of((entry := Entry(path, None)).card)
        if kind != "dataset":
            load_model(entry)  # A model that does not load is not stored.
        return profile.add_copy(kind, name or as_name(path.stem), path)
    if policy := onnx_at(path):
        return import_onnx(profile, policy, options, name, tell)
    agent_at(path)

    # This import is late, so that no other kind of file waits for PyTorch.
    from graybox.pipeline.importing.agent import import_agent

    return import_agent(profile, path, options, name, tell)


def check_importable(path: Path) -> None:
    """Make the quick checks of a path, so that a bad file is refused before the slow import."""
    if holds_idx(path) or onnx_at(path) or holds_rules(path):
        return
    if is_log(path) or (path.is_file() and _is_graybox_file(path)):
        checked_size(path)
    else:
        agent_at(path)


def needs_import(path: Path) -> bool:
    """Tell whether the path is something to import, rather than something that Graybox stored."""
    if os.path.isfile(path):
        return not _is_graybox_file(path)
    if is_on_hub(path) or is_log(path) or path.suffix.lower() == ONNX_SUFFIX:
        return True
    has_agent = os.path.isdir(path) and (
        any(path.glob("*.zip")) or any(path.glob(f"*{ONNX_SUFFIX}")) or len(path.parts) > 1
    )
    # Stable-Baselines3 lets a path leave its `.zip` out.
    return has_agent or (
        os.path.isfile(f"{path}.zip") and not _is_graybox_file(Path(f"{path}.zip"))
    )


def _is_graybox_file(path: Path) -> bool:
    if path.suffix == SUFFIXES["oracle"] and is_zipfile(path):
        with reading(path), Archive(path) as archive:
            return CARD_MEMBER in archive.namelist()
    return path.suffix in (SUFFIXES["tree"], SUFFIXES["dataset"])
