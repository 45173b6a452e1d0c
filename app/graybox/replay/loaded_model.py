"""The viewer and the exports use a stored model together with its marks and its oracle."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache

from msgspec import UNSET, structs

from graybox.analysis.captions.read_maps import as_readable_tree
from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.errors import GrayboxError
from graybox.replay.draft_messages import DraftInfo
from graybox.replay.drafts import draft_of, editable
from graybox.store.cards import OracleCard
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.node_names_and_bookmarks import Marks, MarksFile, NodeName
from graybox.store.profiles import GALLERY, Profile
from graybox.store.readings import kept_reading
from graybox.store.storage import Storage
from graybox.store.summaries import summarise
from graybox.trees.complexity import complexity_of
from graybox.trees.kept_nodes import changed_nodes, kept_nodes
from graybox.trees.map_reading import Caption
from graybox.trees.revisions import Revisions
from graybox.trees.tree import Tree
from graybox.views.view import View

_oracle_loader = ThreadPoolExecutor(1, "oracles")


class LoadedModel:
    def __init__(
        self,
        storage: Storage,
        entry: Entry,
        revisions: Revisions = (),
        *,
        kept_names: Mapping[int, NodeName] | None = None,
    ) -> None:
        self.storage, self.entry = storage, entry
        self.policy, self.summary = load_model(entry), summarise(storage, entry)
        self.marks_file = MarksFile(storage, entry, kept_names)
        self.marks = self.marks_file.read()
        self.stored_policy = self.policy
        self.draft: DraftInfo | None = None
        if revisions:
            self._revise(revisions)
        self.readable_tree = tree = as_readable_tree(self.policy)
        self.reading = kept_reading(storage, tree) if tree else None
        """What play has shown about a pixel tree's maps, if that has been measured."""
        self.oracle_view: View | None = None
        parent = self.policy.lineage.oracle if isinstance(self.policy, Tree) else None
        self._oracle = storage.find_by_id(parent, near=entry)
        if self._oracle and isinstance(card := self._oracle.card, OracleCard):
            self.oracle_view = card.view

    def _revise(self, revisions: Revisions) -> None:
        """Take a draft in place of the stored tree, and drop whatever is true of that one alone."""
        parent, summary = editable(self.policy), self.summary
        self.policy = draft = draft_of(self.entry, revisions)
        self.draft = DraftInfo(summary.id, summary.tree_size, revisions, [])
        # An audit vouches for the rules that its tree had.
        if parent.lineage.rules and parent.lineage.rules != draft.lineage.rules:
            summary.audit = UNSET
        if draft.id == parent.id:
            return
        self.draft.changed = changed_nodes(parent, draft)
        self.summary = structs.replace(
            summary,
            id=draft.id,
            name=f"{summary.name}-draft",
            leaves=draft.leaves,
            depth=int(draft.shape.depths.max()),
            complexity=complexity_of(draft),
            score=None,
            **dict.fromkeys(("audit", "search", "faithful", "round_scores"), UNSET),
        )
        names, kept = self.marks.names, kept_nodes(parent, draft).items()
        self.marks = Marks(self.summary.id, {new: names[old] for new, old in kept if old in names})

    @property
    def is_changed(self) -> bool:
        """Whether it is a draft with other nodes than the stored tree, and not just other rules."""
        return self.summary.id != self.entry.card.id

    @property
    def home_profile(self) -> Profile:
        """The model's own profile, or the current one if that is the gallery or is gone."""
        if self.entry.profile != GALLERY:
            with suppress(GrayboxError):
                return self.storage.profile(self.entry.profile)
        return self.storage.profile()

    def __hash__(self) -> int:
        return hash(self.summary.id)

    def __eq__(self, other: object) -> bool:
        """Tell whether both models play the same games and have the same oracle."""
        if not isinstance(other, LoadedModel):
            return False
        mine, theirs = ((own.entry.card, own.summary.id, own._oracle) for own in (self, other))
        return mine == theirs

    @property
    def captions(self) -> tuple[Caption, ...]:
        return self.reading.captions if self.reading else ()

    def oracle_opinion(self) -> Future[OracleOpinion | None]:
        """Load the oracle in a thread, so that its tree plays without waiting for PyTorch."""
        oracle = self._oracle if self.oracle_view else None
        return _oracle_opinion(oracle, oracle and oracle.card.id)


@lru_cache(maxsize=8)
def _oracle_opinion(oracle: Entry | None, _id: str | None) -> Future[OracleOpinion | None]:
    def load() -> OracleOpinion | None:
        # The tree still plays if its oracle is damaged, or the oracle's environment is missing.
        with suppress(GrayboxError, OSError):
            return OracleOpinion(load_model(oracle)) if oracle else None
        return None

    return _oracle_loader.submit(load)
