"""Frosst and Hinton's soft decision tree: a full tree with constant leaves."""

from graybox.fitters.neural.descent import Descent
from graybox.fitters.neural.lessons import Lessons
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.progress import Report
from graybox.trees.shape import Shape


def full_tree(descent: Descent, lessons: Lessons, report: Report) -> SoftTree:
    shape, inputs = Shape.full(descent.settings.depth or 0), descent.inputs
    directions = descent.noise(shape.inner, len(inputs.spread))
    logits = descent.noise(shape.leaves, lessons.actions)
    if descent.recipe.plain:
        # Plain descent hardly moves a question whose leaves are all alike.
        logits /= logits.std()
    return SoftTree(shape, inputs.basis, directions, logits)
