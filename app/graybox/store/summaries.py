"""A summary describes a stored file for `gray list`, `gray show` and the viewer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from typing import Any

from msgspec import UNSET, Struct, UnsetType, structs

from graybox.errors import GrayboxError
from graybox.store.cards import Card, DatasetCard, OracleCard, TreeCard, kind_of
from graybox.store.entries import Entry, Score
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.tree_file import read_tree
from graybox.trees.audit_result import Audit
from graybox.trees.complexity import Complexity, complexity_of, spell_size
from graybox.trees.lineage import Search
from graybox.views.named_views import picture_of


class Summary(Struct, kw_only=True):
    """A summary describes one stored file. Keys that do not apply to its kind are left out."""

    ref: str
    name: str
    kind: str
    env: str | None
    """The id of the environment, or None for logged play and for images."""
    game: str
    id: str
    algo: str | UnsetType = UNSET
    type: str | UnsetType = UNSET
    leaves: int | UnsetType = UNSET
    depth: int | UnsetType = UNSET
    complexity: Complexity | UnsetType = UNSET
    mode: str | UnsetType = UNSET
    steps: int | UnsetType = UNSET
    episodes: int | UnsetType = UNSET
    image_size: tuple[int, int] | UnsetType = UNSET
    """The size of an image, for labelled images and their models.

    A score is then the percentage of images that are classified correctly.
    """
    picture_size: tuple[int, int] | UnsetType = UNSET
    """The height and width of what is observed, if it is a picture and no Atari screen."""
    test_images: int | UnsetType = UNSET
    validation_accuracy: float | UnsetType = UNSET
    env_kwargs: dict[str, Any] | UnsetType = UNSET
    features: tuple[str, ...] | UnsetType = UNSET
    actions: tuple[str, ...]
    refined: bool | UnsetType = UNSET
    search: Search | UnsetType = UNSET
    """The curve of score against size and the final verdict, if `explain` made the tree."""
    faithful: str | UnsetType | None = UNSET
    """The reference of that search's most faithful short tree, or None if it is not stored."""
    planes: tuple[str, ...] | UnsetType = UNSET
    objects: tuple[str, ...] | UnsetType = UNSET
    """The kinds of object that a tree sees, with the player first."""
    oracle: str | UnsetType | None = UNSET
    """The reference of the oracle that this came from, or None if that oracle is not stored."""
    parent: str | UnsetType | None = UNSET
    """The reference of the tree from which an edit made this one, or None if that is not stored."""
    requirements: tuple[str, ...] | UnsetType = UNSET
    """The rules that stay with a tree. `gray check` says whether it keeps them."""
    round_scores: tuple[float, ...] | UnsetType = UNSET
    score: Score | UnsetType | None = UNSET
    audit: Audit | UnsetType = UNSET
    path: str
    created: datetime
    settings: dict[str, Any]
    versions: dict[str, str]

    @property
    def tree_size(self) -> str:
        """A tree's leaves and numbers in words. It is empty for any other kind of file."""
        if not (self.leaves and self.complexity):
            return ""
        return spell_size(self.leaves, self.complexity.numbers)

    @property
    def has_failed_audit(self) -> bool:
        return bool(self.audit and not all(check.passed for check in self.audit.checks))


class Listing(Struct):
    profile: str
    items: list[Summary]
    problems: list[str]
    """One message for each file that could not be read."""


FindById = Callable[[str | None], Entry | None]


def summarise(storage: Storage, entry: Entry) -> Summary:
    summary = _with_notes(_summary(entry), entry)
    return _with_relatives(summary, entry.card, partial(storage.find_by_id, near=entry))


def _summary(entry: Entry) -> Summary:
    card = entry.card
    picture = picture_of(card.env)
    summary = Summary(
        ref=entry.ref,
        name=entry.name,
        kind=kind_of(card),
        env=card.env.id,
        game=card.env.title,
        id=card.id,
        env_kwargs=card.env.kwargs or UNSET,
        features=card.env.observation_space.names or UNSET,
        actions=card.env.action_space.names,
        image_size=card.env.test_image_size or UNSET,
        picture_size=(picture.height, picture.width) if picture else UNSET,
        path=str(entry.path),
        created=card.made.created,
        settings=card.made.settings,
        versions=card.made.versions,
    )

    match card:
        case OracleCard():
            summary.algo, summary.steps = card.algo, card.steps
        case DatasetCard():
            summary.steps, summary.episodes = card.steps, card.episodes or UNSET
            summary.test_images = card.test_images or UNSET
        case TreeCard():
            summary.type, summary.mode = card.lineage.type, card.mode
            summary.leaves, summary.depth = card.leaves, card.depth
            summary.complexity = complexity_of(read_tree(entry.path, card))
            if card.lineage.validation_accuracy is not None:
                summary.validation_accuracy = card.lineage.validation_accuracy
            summary.round_scores = card.lineage.round_scores
            summary.refined, summary.search = card.lineage.refined, card.lineage.search or UNSET
            summary.requirements = card.lineage.requirements
    if not isinstance(card, DatasetCard):
        summary.score = None
        summary.planes = card.view.planes or UNSET
        summary.objects = card.view.kind_names or UNSET
    return summary


def _with_relatives(summary: Summary, card: Card, find_by_id: FindById) -> Summary:
    """Return a copy that names the files which the card holds by their ids."""
    ids: dict[str, str | None] = {}
    match card:
        case DatasetCard():
            ids["oracle"] = card.oracle
        case TreeCard(lineage=lineage):
            ids["oracle"] = lineage.oracle
            if lineage.parent:
                ids["parent"] = lineage.parent
            if lineage.search and lineage.search.faithful:
                ids["faithful"] = lineage.search.faithful.id
    found = {key: find_by_id(content_id) for key, content_id in ids.items()}
    return structs.replace(summary, **{key: entry and entry.ref for key, entry in found.items()})


def _with_notes(summary: Summary, entry: Entry) -> Summary:
    if summary.kind != "dataset":
        notes = entry.notes()
        summary.score, summary.audit = notes.score, notes.audit or UNSET
    return summary


@dataclass(frozen=True)
class Description:
    """A description is what a file and its notes say, and holds while neither of them changes."""

    entry: Entry
    summary: Summary | None
    problem: str = ""
    is_final: bool = True
    """Whether reading the same files again would say the same."""

    @staticmethod
    def of(entry: Entry) -> "Description":
        summary = None
        try:
            # A model whose notes are damaged is listed without them.
            _with_notes(summary := _summary(entry), entry)
        except (GrayboxError, OSError) as error:
            return Description(entry, summary, str(error), isinstance(error, GrayboxError))
        return Description(entry, summary)


def listing_of(profile: Profile, files: Sequence[Description], find_by_id: FindById) -> Listing:
    items = [_with_relatives(f.summary, f.entry.card, find_by_id) for f in files if f.summary]
    return Listing(profile.name, items, [file.problem for file in files if file.problem])


def list_profile(storage: Storage, profile: Profile) -> Listing:
    entries = profile.entries()
    # The lookup is cached, as a study's hundreds of trees share a few oracles.
    find_by_id = cache(lambda parent: storage.find_by_id(parent, near=entries[0]))
    return listing_of(profile, [*map(Description.of, entries)], find_by_id)
