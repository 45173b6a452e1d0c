"""The viewer and the exports use a stored model together with its marks and its oracle."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache

from graybox.analysis.captions.read_maps import as_readable_tree
from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.errors import GrayboxError
from graybox.store.cards import OracleCard
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.node_names_and_bookmarks import MarksFile
from graybox.store.readings import kept_reading
from graybox.store.storage import Storage
from graybox.store.summaries import summarise
from graybox.trees.map_reading import Caption
from graybox.trees.tree import Tree
from graybox.views.view import View

_oracle_loader = ThreadPoolExecutor(1, "oracles")


class LoadedModel:
    def __init__(self, storage: Storage, entry: Entry) -> None:
        self.storage, self.entry = storage, entry
        self.policy, self.summary = load_model(entry), summarise(storage, entry)
        self.marks_file = MarksFile(storage, entry)
        self.marks = self.marks_file.read()
        self.readable_tree = tree = as_readable_tree(self.policy)
        self.reading = kept_reading(storage, tree) if tree else None
        """What play has shown about a pixel tree's maps, if that has been measured."""
        self.oracle_view: View | None = None
        parent = self.policy.lineage.oracle if isinstance(self.policy, Tree) else None
        self._oracle = storage.find_by_id(parent, near=entry)
        if self._oracle and isinstance(card := self._oracle.card, OracleCard):
            self.oracle_view = card.view

    def __hash__(self) -> int:
        return hash(self.summary.id)

    def __eq__(self, other: object) -> bool:
        """Tell whether both models play the same games and have the same oracle."""
        if not isinstance(other, LoadedModel):
            return False
        mine, theirs = ((each.entry.card, each._oracle) for each in (self, other))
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
