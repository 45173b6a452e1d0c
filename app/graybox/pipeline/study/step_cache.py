"""The steps that a study has finished, and the models that they made."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec import structs

from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.study.steps import StepOutcome, tree_mode
from graybox.store.entries import Entry
from graybox.store.names import free_name
from graybox.store.profiles import STUDY_LOCK, Profile
from graybox.store.safe_files import DamageError, claimed, publish
from graybox.store.versioned_json import read_record, write_record

_KEY_IN_NAME = 8


@dataclass(frozen=True)
class FinishedStep:
    outcome: StepOutcome
    model: Entry | None


def by_content(profile: Profile) -> dict[tuple[str | None, str | None], Entry]:
    """Return the profile's entries by id and mode, because a tree's id leaves its mode out."""
    found: dict[tuple[str | None, str | None], Entry] = {}
    for entry in profile.entries():
        with suppress(GrayboxError):
            found[entry.card.id, tree_mode(entry)] = entry
    return found


class StepCache:
    """A step cache keeps a record of each finished step in the study's profile."""

    def __init__(self, profile: Profile, scratch: Path | None = None) -> None:
        self.profile = profile
        self._folder = profile.folder / "steps"
        self.scratch = scratch or profile.folder / ".scratch"
        self._by_content = by_content(profile)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock the study against other processes, and provide an empty scratch folder."""
        refusal = (
            f"Another process is running the study {self.profile.name}. Wait for it, or give "
            "this one another name."
        )
        with claimed(self.profile.folder / STUDY_LOCK, refusal):
            shutil.rmtree(self.scratch, ignore_errors=True)  # A killed run leaves it behind.
            self.scratch.mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

    def find(self, key: str) -> FinishedStep | None:
        """Return the finished step with this key, even if its model has been renamed.

        Return None if its record is missing or damaged, or if its model is gone.
        """
        path = self._folder / f"{key}.json"
        try:
            outcome = read_record(path, StepOutcome, "")
        except (FileNotFoundError, DamageError):
            return None
        if outcome.file is None:
            return FinishedStep(outcome, None)
        named = Entry(self.profile.folder / Path(outcome.file).name, self.profile.name)
        with suppress(GrayboxError):
            if named.path.exists() and named.card.id == outcome.id:
                return FinishedStep(outcome, named)
        renamed = self._by_content.get((outcome.id, outcome.mode))
        is_from_another_step = renamed is not None and self._has_step_name(renamed)
        return FinishedStep(outcome, renamed) if renamed and not is_from_another_step else None

    def enter(self, key: str, title: str, outcome: StepOutcome, folder: Path) -> FinishedStep:
        """Record a finished step, and move the model that it made from `folder` to the profile."""
        made = folder / outcome.file if outcome.file else None
        if made:
            name = f"{as_name(title.replace(',', '').replace(':', ''))} {key[:_KEY_IN_NAME]}"
            name = free_name(name.replace(" ", "_"), partial(self._names_another, outcome.id))
            outcome = structs.replace(outcome, file=name + made.suffix)
        # The record comes first: a model without one would be made twice.
        write_record(self._folder / f"{key}.json", outcome)
        if not (made and outcome.file):
            return FinishedStep(outcome, None)
        publish(made, self.profile.folder / outcome.file)
        return FinishedStep(outcome, Entry(self.profile.folder / outcome.file, self.profile.name))

    def _names_another(self, content_id: str | None, name: str) -> bool:
        """Tell whether another model has taken the name. A damaged file may be written over."""
        with suppress(DamageError):
            return (entry := self.profile.find(name)) is not None and entry.card.id != content_id
        return False

    def _has_step_name(self, entry: Entry) -> bool:
        """Tell whether the entry still has the name that a step gave it.

        Two steps can make equal trees, and the tree of one must not be taken for the renamed tree
        of the other.
        """
        key = entry.name.rpartition("_")[2]
        return len(key) == _KEY_IN_NAME and any(self._folder.glob(f"{key}*.json"))
