"""The trees that a search has tried, and the choice among them."""

from dataclasses import dataclass

from graybox.analysis.baselines import RelativeScore
from graybox.trees.lineage import CurvePoint
from graybox.trees.tree import Tree


@dataclass(frozen=True)
class Candidate:
    tree: Tree
    grade: RelativeScore

    def passes(self, keep: float) -> bool:
        """With a standard error to spare: among many trees, one gets there by luck."""
        return self.grade.kept - self.grade.kept_error >= keep


def ladder(most: int) -> list[int]:
    return [*(leaves for leaves in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48) if leaves < most), most]


def winner(candidates: list[Candidate], keep: float) -> Candidate:
    """The smallest that passes, and of those the first found. If none does, the best."""
    passing = [candidate for candidate in candidates if candidate.passes(keep)]
    if passing:
        return min(passing, key=lambda candidate: candidate.tree.leaves)
    return max(candidates, key=lambda candidate: (candidate.grade.score, -candidate.tree.leaves))


def curve_of(candidates: list[Candidate], keep: float) -> tuple[CurvePoint, ...]:
    points = []
    for leaves in sorted({candidate.tree.leaves for candidate in candidates}):
        best = winner([c for c in candidates if c.tree.leaves == leaves], keep)
        lineage, grade = best.tree.lineage, best.grade
        points.append(CurvePoint(leaves, lineage.type, lineage.refined, grade.score, grade.kept))
    return tuple(points)
