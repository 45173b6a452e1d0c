"""The trees that a search has tried, and the choice among them."""

from dataclasses import dataclass

from graybox.analysis.exam import Grade
from graybox.trees.lineage import CurvePoint
from graybox.trees.tree import Tree


@dataclass(frozen=True)
class Contender:
    tree: Tree
    grade: Grade

    def passes(self, keep: float) -> bool:
        """With a standard error to spare: among many trees, one gets there by luck."""
        return self.grade.kept - self.grade.kept_error >= keep


def ladder(most: int) -> list[int]:
    return [*(leaves for leaves in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48) if leaves < most), most]


def winner(contenders: list[Contender], keep: float) -> Contender:
    """The smallest that passes, and of those the first found. If none does, the best."""
    passing = [contender for contender in contenders if contender.passes(keep)]
    if passing:
        return min(passing, key=lambda contender: contender.tree.leaves)
    return max(contenders, key=lambda contender: (contender.grade.score, -contender.tree.leaves))


def curve_of(contenders: list[Contender], keep: float) -> tuple[CurvePoint, ...]:
    points = []
    for leaves in sorted({contender.tree.leaves for contender in contenders}):
        best = winner([c for c in contenders if c.tree.leaves == leaves], keep)
        lineage, grade = best.tree.lineage, best.grade
        points.append(CurvePoint(leaves, lineage.type, lineage.refined, grade.score, grade.kept))
    return tuple(points)
