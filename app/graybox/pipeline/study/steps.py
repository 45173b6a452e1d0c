"""One step of a study. Its result depends only on its verb, its files and what it is told."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from graybox.envs.spec import EnvSpec
from graybox.progress import Curve, Curves, Progress
from graybox.settings.fields import Settings, changed
from graybox.store.cards import TreeCard
from graybox.store.entries import Entry
from graybox.store.json_records import FORMAT, content_id
from graybox.store.profiles import Profile
from graybox.store.study_results import StudyScores


@dataclass(frozen=True)
class StudyStep:
    title: str
    verb: Callable[..., Entry | StudyScores]
    files: tuple[Entry | None, ...]
    told: tuple[Any, ...] = ()

    @cached_property
    def key(self) -> str:
        cards = [file and file.card for file in self.files]
        # A tree's id is of its numbers alone.
        files = [card and (card.id, card.env_record, getattr(card, "mode", None)) for card in cards]
        told = list(map(_in_key, self.told))
        return content_id([msgspec.json.encode([self.verb.__name__, files, told], order="sorted")])


def _in_key(part: Any) -> Any:
    """Settings leave their defaults out, so that a new setting leaves the keys as they are."""
    if isinstance(part, Settings):
        return changed(part)
    return part.record() if isinstance(part, EnvSpec) else part


class StepOutcome(Struct, frozen=True):
    seconds: float = 0
    curves: dict[str, Curve] = {}
    scores: StudyScores | None = None
    file: str | None = None
    """The name of the model that it made."""
    id: str | None = None
    mode: str | None = None
    format: int = FORMAT


def tree_mode(entry: Entry) -> str | None:
    return entry.card.mode if isinstance(entry.card, TreeCard) else None


def perform(step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
    """A model that it makes is left in `folder`."""
    folder.mkdir(exist_ok=True)
    curves, began = Curves(), time.monotonic()

    def both(task: str, done: int, total: int, note: str = "") -> None:
        curves(task, done, total, note)
        progress(task, done, total, note)

    result = step.verb(Profile("", folder), both, *step.files, *step.told)
    seconds = round(time.monotonic() - began, 2)
    if isinstance(result, StudyScores):
        return StepOutcome(seconds, scores=result)
    made = result.path.name, result.card.id, tree_mode(result)
    return StepOutcome(seconds, curves.by_measure(), None, *made)
