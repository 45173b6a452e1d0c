"""The front of score against numbers: the trees that no shorter tree of a search outplays."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any

from msgspec import structs

from graybox.pipeline.explain.candidates import Candidate, Tried, best_plain, winner
from graybox.store.tree_file import tree_id
from graybox.trees.lineage import FAITHFUL, PLAIN, CurvePoint, Search
from graybox.trees.tree import Tree


class SearchFront:
    """It holds the winner, the best plain-threshold tree and the most faithful one as well."""

    def __init__(self, tried: Tried, keep: float) -> None:
        candidates = tried.candidates
        self.best = winner(candidates, keep)
        self._names: dict[Candidate, list[str]] = {}
        # Maps and objects are each a front of their own, so that a user sees what both can do.
        leading: dict[str, float] = {}
        for numbers in sorted({candidate.numbers for candidate in candidates}):
            own = winner([c for c in candidates if c.numbers == numbers], keep)
            own = self.best if numbers == self.best.numbers else own
            form, score = own.sees, own.relative.score
            if own is self.best or score > leading.get(form, -inf):
                self._names[own], leading[form] = [str(numbers)], score
        roles = {PLAIN: best_plain(candidates, keep), FAITHFUL: tried.most_faithful()}
        for role, candidate in roles.items():
            if candidate:
                self._names.setdefault(candidate, []).append(role)
        self._shown = {self.best, *roles.values()}

    def curve(self, fresh_score: Callable[[Candidate], float]) -> tuple[CurvePoint, ...]:
        return tuple(
            CurvePoint(
                *(tree.leaves, tree.lineage.type, tree.lineage.refined),
                *(candidate.relative.score, candidate.relative.kept),
                numbers=candidate.numbers,
                sees=candidate.sees,
                agreement=candidate.agreement,
                id=tree_id(tree),
                names=tuple(self._names[candidate]) if candidate.is_kept else (),
                fresh_score=fresh_score(candidate) if candidate in self._shown else None,
            )
            for candidate in sorted(self._names, key=lambda candidate: candidate.numbers)
            for tree in [candidate.tree]
        )

    def finished(
        self, chosen: Candidate, search: Search, settings: dict[str, Any], **origin: str | None
    ) -> Tree:
        """Return a candidate's tree with the record of its search, and with the others in it."""

        def with_origin(tree: Tree, search: Search | None) -> Tree:
            lineage = structs.replace(tree.lineage, search=search, **origin)
            return replace(tree, lineage=lineage, settings=settings)

        front = {
            name: with_origin(candidate.tree, None)
            for candidate, names in self._names.items()
            for name in names
            if candidate.is_kept
        }
        return replace(with_origin(chosen.tree, search), front=front)
