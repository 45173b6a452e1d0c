"""Dropping a tree's terms and branches, and rounding its numbers, while its score holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil

from graybox.fitters.shaping.shortening import Shortener
from graybox.pipeline.explain.candidates import (
    Candidate,
    best_plain,
    good_enough,
    typed_by_form,
    winner,
)
from graybox.settings.verbs import ExplainSettings
from graybox.trees.complexity import numbers_of
from graybox.trees.tree import Tree

_STAGES = 3
"""A tree is brought within `max_numbers` in so many stages, and may be tuned after each."""
_PICKED_CUTS = 3


@dataclass(frozen=True)
class FewerNumbers:
    """Each tree that it scores joins `candidates`."""

    candidates: list[Candidate]
    settings: ExplainSettings
    scored: Callable[[Tree], Candidate]
    shortener: Callable[[Tree], Shortener]

    @property
    def allowed(self) -> list[Candidate]:
        """The candidates within `max_numbers` or, while there are none, all of them."""
        most = self.settings.max_numbers
        return [c for c in self.candidates if most and c.numbers <= most] or self.candidates

    @property
    def best(self) -> Candidate:
        return winner(self.allowed, self.settings.keep)

    def descend(self) -> None:
        """Find by bisection how far down its ladder of shorter trees the winner's score holds."""
        start = self.best.tree
        shortener = self.shortener(start)
        rungs = shortener.ladder()
        while rungs:
            middle = (len(rungs) - 1) // 2
            candidate = self._add(shortener.finished(rungs[middle]), start)
            holds = candidate in good_enough(self.allowed, self.settings.keep)
            rungs = rungs[middle + 1 :] if holds else rungs[:middle]

    def bring_within_limit(
        self,
        leader: Callable[[list[Tree]], Tree],
        tuned: Callable[[Candidate], Candidate] = lambda candidate: candidate,
    ) -> Candidate:
        """Shorten the best tree of any size until it is within `max_numbers`, whatever it costs.

        A cut that changes few moves may still ruin the play, so `leader` picks each of the last.
        """
        current, most = winner(self.candidates, self.settings.keep), self.settings.max_numbers
        for stages_left in range(_STAGES, 0, -1):
            if not most or current.numbers <= most:
                break
            target = current.numbers - ceil((current.numbers - most) / stages_left)
            shortener, tree = self.shortener(current.tree), current.tree
            if current.numbers > target + _PICKED_CUTS:
                tree = shortener.finished([tree, *shortener.ladder(target + _PICKED_CUTS)][-1])
            while numbers_of(tree) > target and (shorter := shortener.neighbours(tree)):
                tree = leader(shorter)
            current = tuned(self._add(tree, current.tree))
        return current

    def round(self) -> None:
        """Give the winner and the best plain tree the shortest numbers that keep their scores."""
        keep = self.settings.keep
        for old in filter(None, dict.fromkeys([self.best, best_plain(self.allowed, keep)])):
            for tree in self.shortener(old.tree).roundings():
                new = replace(self.scored(tree), is_rounded=True)
                is_as_good = new.relative.kept >= old.least_that_holds(keep)
                others = [new if c is old else c for c in self.allowed]
                stays = old is not self.best or winner(others, keep) is new
                if is_as_good and stays and numbers_of(tree) <= old.numbers:
                    self.candidates[self.candidates.index(old)] = new
                    break

    def _add(self, tree: Tree, parent: Tree) -> Candidate:
        self.candidates.append(self.scored(typed_by_form(tree, refined=parent.lineage.refined)))
        return self.candidates[-1]
