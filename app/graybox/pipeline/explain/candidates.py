"""The trees that a search has tried, and the choice among them."""

from dataclasses import dataclass

from graybox.analysis.relative_score import RelativeScore
from graybox.trees.lineage import CurvePoint
from graybox.trees.tree import Tree


@dataclass(frozen=True)
class Candidate:
    """A candidate is a tree with its score relative to the oracle and to random play."""

    tree: Tree
    relative: RelativeScore

    def passes(self, keep: float) -> bool:
        """Tell whether the tree keeps `keep` percent, with a standard error to spare.

        The margin is needed because, among many trees, one reaches the goal by chance.
        """
        return self.relative.kept - self.relative.kept_error >= keep


def leaf_counts(max_leaves: int) -> list[int]:
    """Return the sizes that a search tries, in growing order up to `max_leaves`."""
    return [
        *(leaves for leaves in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48) if leaves < max_leaves),
        max_leaves,
    ]


def winner(candidates: list[Candidate], keep: float) -> Candidate:
    """Return the smallest candidate that passes or, if none does, the one that scores best.

    Among equals, the first one wins.
    """
    passing = [candidate for candidate in candidates if candidate.passes(keep)]
    if passing:
        return min(passing, key=lambda candidate: candidate.tree.leaves)
    return max(candidates, key=lambda candidate: (candidate.relative.score, -candidate.tree.leaves))


def curve_of(candidates: list[Candidate], keep: float) -> tuple[CurvePoint, ...]:
    """Return the curve of score against leaves, with a point for the winner at each size."""
    points = []
    for leaves in sorted({candidate.tree.leaves for candidate in candidates}):
        best = winner([c for c in candidates if c.tree.leaves == leaves], keep)
        lineage, relative = best.tree.lineage, best.relative
        points.append(
            CurvePoint(leaves, lineage.type, lineage.refined, relative.score, relative.kept)
        )
    return tuple(points)
