"""The trees that a search has tried, and the choice among them."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite

from graybox.analysis.relative_score import RelativeScore
from graybox.envs.spec import EnvSpec
from graybox.trees.complexity import numbers_of
from graybox.trees.lineage import CurvePoint
from graybox.trees.tree import Tree
from graybox.views.view import View

Size = Callable[[Tree], int]


@dataclass(frozen=True)
class Candidate:
    """A candidate is a tree with its score relative to the oracle and to random play."""

    tree: Tree
    relative: RelativeScore
    """Its errors are infinite if the tree dropped out after a few games."""
    agreement: float | None = None
    """The percentage of the oracle's moves that it makes, in the oracle's own held-out play."""
    commonest_agreement: float | None = None
    """The same for always making the oracle's commonest move."""

    def passes(self, keep: float) -> bool:
        """Tell whether the tree keeps `keep` percent, with a standard error to spare.

        The margin is needed because, among many trees, one reaches the goal by chance.
        """
        return self.relative.kept - self.relative.kept_error >= keep


def _leaves_of(tree: Tree) -> int:
    return tree.leaves


@dataclass(frozen=True)
class Tried:
    """This is what one search tried."""

    candidates: list[Candidate]
    size: Size = _leaves_of
    """The measure by which a tree counts as smaller."""
    why_no_objects: str | None = None

    def most_faithful(self) -> Candidate | None:
        """Return the short copy that agrees best with the oracle, if the search made any."""
        copies = [
            c for c in self.candidates if c.agreement is not None and not c.tree.lineage.refined
        ]
        return max(copies, key=lambda copy: copy.agreement or 0, default=None)


def is_discrete_world(view: View, env: EnvSpec) -> bool:
    """Tell whether a tree sees categories and whole numbers only, whose sums would mean little."""
    features = view.features(env)
    return all(own.whole for own in features) and any(own.group for own in features)


def leaf_counts(max_leaves: int) -> list[int]:
    """Return the sizes that a search tries, in growing order up to `max_leaves`."""
    return [
        *(leaves for leaves in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48) if leaves < max_leaves),
        max_leaves,
    ]


def winner(candidates: list[Candidate], keep: float, size: Size = _leaves_of) -> Candidate:
    """Return the smallest candidate that passes or, if none does, the one that scores best.

    Among equals, the first one wins.
    """
    passing = [candidate for candidate in candidates if candidate.passes(keep)]
    if passing:
        return min(passing, key=lambda candidate: size(candidate.tree))
    return max(
        candidates,
        key=lambda c: (isfinite(c.relative.standard_error), c.relative.score, -size(c.tree)),
    )


def curve_of(tried: Tried, keep: float) -> tuple[CurvePoint, ...]:
    """Return the curve of score against size, with the winner at each size and the best copy."""
    candidates, size, faithful = tried.candidates, tried.size, tried.most_faithful()
    points: list[CurvePoint] = []
    for own_size in sorted({size(candidate.tree) for candidate in candidates}):
        best = winner([c for c in candidates if size(c.tree) == own_size], keep, size)
        is_hidden = faithful and faithful is not best and size(faithful.tree) == own_size
        points += map(_point, [best, faithful] if faithful and is_hidden else [best])
    return tuple(points)


def _point(candidate: Candidate) -> CurvePoint:
    tree, relative = candidate.tree, candidate.relative
    return CurvePoint(
        *(tree.leaves, tree.lineage.type, tree.lineage.refined, relative.score, relative.kept),
        numbers=numbers_of(tree),
        sees=tree.view.form,
        agreement=candidate.agreement,
    )
