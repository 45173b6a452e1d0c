"""A study's results are stored in the profile that holds its models."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, replace

from graybox.errors import GrayboxError
from graybox.progress import Curve
from graybox.store.cards import TreeCard
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.tree_file import read_tree
from graybox.store.versioned_json import FORMAT, read_record, write_record
from graybox.trees.complexity import PlainCounts, complexity_of, numbers_of
from graybox.trees.tree import Tree

_FILE = "study.json"


class StudyScores(Struct, frozen=True):
    choice: float
    """The score by which models are chosen.

    It is the mean return of the selection games, or the accuracy on the validation images in
    percent.
    """
    returns: list[float]
    """The returns of fresh games, on seeds from 0 up.

    A model of images has one value here, which is its test accuracy in percent.
    """
    actions: list[int]
    """The number of times that the model took each action.

    If the actions are continuous, this is a histogram of the first control over its range.
    """

    @property
    def mean(self) -> float:
        return sum(self.returns) / len(self.returns)


class ModelResult(Struct, frozen=True, kw_only=True):
    ref: str
    id: str
    settings: dict[str, Any]
    """The settings that the experiment changed, apart from the seed."""
    seed: int
    seconds: float
    curves: dict[str, Curve]
    is_gone: bool | UnsetType = UNSET
    """It is never stored. A report sets it if the model has been removed or replaced."""


class OracleResult(ModelResult, frozen=True):
    algo: str
    view: str
    steps: int
    scores: StudyScores


class DatasetResult(ModelResult, frozen=True):
    steps: int
    mean_return: float | None
    """The mean return of the finished episodes, or None if no episode was played to its end."""
    is_kept: bool


class StudyComplexity(PlainCounts, frozen=True):
    numbers: int | None = None
    """It is None in a study that was stored without it, if the tree's file is gone too."""

    @staticmethod
    def of(tree: Tree) -> "StudyComplexity":
        return StudyComplexity(**asdict(complexity_of(tree)))


class TreeResult(ModelResult, frozen=True):
    type: str
    mode: str
    samples: int
    leaves: int
    depth: int
    epochs: int | None
    growth_epochs: int | None
    complexity: StudyComplexity
    scores: StudyScores


class TaskResult(Struct, frozen=True):
    name: str
    actions: list[str]
    test_images: int
    """The number of test images, which is 0 for a game."""
    chance: StudyScores | None
    oracles: list[OracleResult]
    datasets: list[DatasetResult]
    trees: list[TreeResult]

    @property
    def best_oracle(self) -> OracleResult | None:
        return max(self.oracles, key=lambda oracle: oracle.scores.choice, default=None)

    def best_tree(self, max_nodes: float = float("inf")) -> TreeResult | None:
        """Return the best tree of at most `max_nodes` nodes. A tie goes to the smaller tree."""
        small = (tree for tree in self.trees if tree.complexity.nodes <= max_nodes)
        return max(small, key=lambda t: (t.scores.choice, -t.complexity.nodes), default=None)


class Failure(Struct, frozen=True):
    step: str
    message: str


class Study(Struct, frozen=True):
    name: str
    finished: datetime
    episodes: int
    choice_episodes: int
    max_nodes: int
    tasks: list[TaskResult]
    failures: list[Failure]
    format: int = FORMAT
    source: str | UnsetType = UNSET
    """A hash of the experiment file's path, by which that file is known again after an edit."""

    @property
    def models(self) -> list[ModelResult]:
        return [own for task in self.tasks for own in (*task.oracles, *task.datasets, *task.trees)]


def write_study(profile: Profile, study: Study) -> None:
    write_record(profile.folder / _FILE, study)


def has_study(profile: Profile) -> bool:
    return (profile.folder / _FILE).exists()


def read_study(profile: Profile) -> Study:
    if not (path := profile.folder / _FILE).exists():
        raise GrayboxError(f"Profile {profile.name} holds no study. `gray run` makes one.")
    study = read_record(path, Study, "Run its experiment again: finished steps are reused.")
    return _with_numbers(study, profile)


def _with_numbers(study: Study, profile: Profile) -> Study:
    """Count the numbers that an older study did not store, from the files of its trees."""
    missing = {t.id for task in study.tasks for t in task.trees if t.complexity.numbers is None}
    if not missing:
        return study
    found: dict[str, int] = {}
    for entry in profile.entries():
        # A damaged tree must not keep its study from opening.
        with suppress(GrayboxError, OSError):
            if isinstance(card := entry.card, TreeCard) and card.id in missing:
                found[card.id] = numbers_of(read_tree(entry.path, card))

    def counted(tree: TreeResult) -> TreeResult:
        numbers = found.get(tree.id, tree.complexity.numbers)
        return replace(tree, complexity=replace(tree.complexity, numbers=numbers))

    tasks = [replace(task, trees=list(map(counted, task.trees))) for task in study.tasks]
    return replace(study, tasks=tasks)


def study_profiles(storage: Storage) -> list[Profile]:
    """List the profiles that hold a study, with the latest study first."""
    found = filter(has_study, storage.profiles())
    return sorted(found, key=lambda profile: -(profile.folder / _FILE).stat().st_mtime)
