"""A stored model as the viewer and the exports meet it, with its marks and its oracle."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from graybox.analysis.second_opinion import SecondOpinion
from graybox.envs.views import View
from graybox.errors import GrayboxError
from graybox.pipeline.registry import summarise
from graybox.play.moment import Moment
from graybox.store.cards import OracleCard
from graybox.store.entries import Entry
from graybox.store.marks import MarkBook
from graybox.store.models import load_model
from graybox.store.storage import Storage
from graybox.trees.meddling import Meddler, Turn
from graybox.trees.tree import Tree
from graybox.web.image_set import Pictures
from graybox.web.stage import DRAWINGS_BEFORE, Stage

SOME_IMAGES = 100
"""What stands for an episode, among test images."""

_loading = ThreadPoolExecutor(1, "oracles")


class Subject:
    def __init__(self, storage: Storage, entry: Entry) -> None:
        self.storage, self.entry = storage, entry
        self.policy, self.summary = load_model(entry), summarise(storage, entry)
        self.book = MarkBook(storage, entry)
        self.marks = self.book.read()
        self.oracle_view: View | None = None
        parent = self.policy.lineage.oracle if isinstance(self.policy, Tree) else None
        self._oracle = storage.with_id(parent, near=entry)
        if self._oracle and isinstance(card := self._oracle.card, OracleCard):
            self.oracle_view = card.view

    def __hash__(self) -> int:
        return hash(self.summary.id)

    def __eq__(self, other: object) -> bool:
        """Whether it plays the same games, beside the same oracle."""
        if not isinstance(other, Subject):
            return False
        mine, theirs = ((each.entry.card, each._oracle) for each in (self, other))
        return mine == theirs

    def second_opinion(self) -> Future[SecondOpinion | None]:
        """It loads aside, so that a tree plays without waiting for PyTorch."""
        oracle = self._oracle if self.oracle_view else None
        return _second_opinion(oracle, oracle and oracle.card.id)

    def stretch(
        self, seed: int, meddler: Meddler, first: int, steps: int
    ) -> Iterator[tuple[Moment, Turn]]:
        """Up to so many steps with their pictures, played afresh."""
        if self.policy.env.images:
            pictures = Pictures(self.storage, self.policy)
            last = pictures.shown.count - 1
            for step in range(first, min(first + steps, last + 1)):
                moment = pictures.moment(seed, step, meddler)
                yield moment, meddler.decide(moment)
        else:
            stage = Stage(self.policy)
            for turn in islice(stage.play(seed, meddler), first + steps):
                if stage.now.step >= first:
                    yield stage.pictured(), turn
                elif stage.now.step >= first - DRAWINGS_BEFORE:
                    stage.pictured()
            last = stage.now.step
        if first > last:
            raise GrayboxError(f"This game ends at step {last:,}. Choose an earlier --step.")


@lru_cache(maxsize=8)
def _second_opinion(oracle: Entry | None, _id: str | None) -> Future[SecondOpinion | None]:
    def load() -> SecondOpinion | None:
        # The tree plays on beside an oracle that is damaged, or whose environment is not at hand.
        with suppress(GrayboxError, OSError):
            return SecondOpinion(load_model(oracle)) if oracle else None
        return None

    return _loading.submit(load)
