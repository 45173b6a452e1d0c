"""Frosst and Hinton's soft decision tree: a full tree with constant leaves."""

from graybox.fitters.neural.batches import Batches
from graybox.fitters.neural.gradient_descent import GradientDescent
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.progress import TaskProgress
from graybox.trees.tree_shape import TreeShape


def full_tree(descent: GradientDescent, batches: Batches, report: TaskProgress) -> SoftTree:
    shape, inputs = TreeShape.full(descent.settings.depth or 0), descent.inputs
    directions = descent.noise(shape.inner, len(inputs.spread))
    logits = descent.noise(shape.leaves, batches.actions)
    if descent.recipe.plain:
        # Plain descent hardly moves a question whose leaves are all alike.
        logits /= logits.std()
    return SoftTree(shape, inputs.basis, directions, logits)
