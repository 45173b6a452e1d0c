"""The steps that a study has finished, and the models that they made."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.study.steps import StepOutcome, tree_mode
from graybox.store.entries import Entry
from graybox.store.json_records import read_record, write_record
from graybox.store.profiles import Profile
from graybox.store.safe_files import DamageError, claimed, publish

_KEY_IN_NAME = 8


@dataclass(frozen=True)
class FinishedStep:
    outcome: StepOutcome
    model: Entry | None


def by_content(profile: Profile) -> dict[tuple[str | None, str | None], Entry]:
    """By id and a tree's mode, which its id leaves out."""
    found: dict[tuple[str | None, str | None], Entry] = {}
    for entry in profile.entries():
        with suppress(GrayboxError):
            found[entry.card.id, tree_mode(entry)] = entry
    return found


class StepCache:
    def __init__(self, profile: Profile, scratch: Path | None = None) -> None:
        self.profile = profile
        self._folder = profile.folder / "steps"
        self.scratch = scratch or profile.folder / ".scratch"
        self._by_content = by_content(profile)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        refusal = (
            f"Another process is running the study {self.profile.name}. Wait for it, or give "
            "this one another name."
        )
        with claimed(self.profile.folder / ".study.lock", refusal):
            shutil.rmtree(self.scratch, ignore_errors=True)  # A killed run leaves it behind.
            self.scratch.mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)

    def find(self, key: str) -> FinishedStep | None:
        """A step whose record is damaged, or whose model is gone, is not done."""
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
        is_twin = renamed is not None and self._is_recorded(renamed)
        return FinishedStep(outcome, renamed) if renamed and not is_twin else None

    def enter(self, key: str, title: str, outcome: StepOutcome, folder: Path) -> FinishedStep:
        made = folder / outcome.file if outcome.file else None
        if made:
            name = f"{as_name(title.replace(',', '').replace(':', ''))} {key[:_KEY_IN_NAME]}"
            outcome = structs.replace(outcome, file=name.replace(" ", "_") + made.suffix)
        # The record comes first: a model without one would be made twice.
        write_record(self._folder / f"{key}.json", outcome)
        if not (made and outcome.file):
            return FinishedStep(outcome, None)
        publish(made, self.profile.folder / outcome.file)
        return FinishedStep(outcome, Entry(self.profile.folder / outcome.file, self.profile.name))

    def _is_recorded(self, entry: Entry) -> bool:
        """Whether it still has the name that a step gave it. Two steps can make equal trees."""
        key = entry.name.rpartition("_")[2]
        return len(key) == _KEY_IN_NAME and any(self._folder.glob(f"{key}*.json"))
