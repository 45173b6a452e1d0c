"""One step of a study. Its result depends only on its verb, its files and its arguments."""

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
from graybox.store.profiles import Profile
from graybox.store.study_results import StudyScores
from graybox.store.versioned_json import FORMAT, content_id


@dataclass(frozen=True)
class StudyStep:
    """A study step is one call of a verb, which makes a model or scores one."""

    title: str
    verb: Callable[..., Entry | StudyScores]
    files: tuple[Entry | None, ...]
    arguments: tuple[Any, ...] = ()

    @cached_property
    def key(self) -> str:
        """A hash of all that decides the step's result, under which the result is cached."""
        cards = [file and file.card for file in self.files]
        # A tree's id covers only its numbers, so its environment and mode are added.
        files = [card and (card.id, card.env_record, getattr(card, "mode", None)) for card in cards]
        arguments = list(map(_key_part, self.arguments))
        return content_id(
            [msgspec.json.encode([self.verb.__name__, files, arguments], order="sorted")]
        )


def _key_part(part: Any) -> Any:
    """Return an argument in the form that a key is made from.

    Settings leave their defaults out, so that adding a new setting changes no key.
    """
    if isinstance(part, Settings):
        return changed(part)
    return part.record() if isinstance(part, EnvSpec) else part


class StepOutcome(Struct, frozen=True):
    seconds: float = 0
    curves: dict[str, Curve] = {}
    scores: StudyScores | None = None
    file: str | None = None
    """The file name of the model that the step made."""
    id: str | None = None
    mode: str | None = None
    format: int = FORMAT


def tree_mode(entry: Entry) -> str | None:
    return entry.card.mode if isinstance(entry.card, TreeCard) else None


def perform(step: StudyStep, folder: Path, progress: Progress) -> StepOutcome:
    """Run the step in this process. A model that it makes is left in `folder`."""
    folder.mkdir(exist_ok=True)
    curves, began = Curves(), time.monotonic()

    def report(task: str, done: int, total: int, note: str = "") -> None:
        curves(task, done, total, note)
        progress(task, done, total, note)

    result = step.verb(Profile("", folder), report, *step.files, *step.arguments)
    seconds = round(time.monotonic() - began, 2)
    if isinstance(result, StudyScores):
        return StepOutcome(seconds, scores=result)
    made = result.path.name, result.card.id, tree_mode(result)
    return StepOutcome(seconds, curves.by_measure(), None, *made)
