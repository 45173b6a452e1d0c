"""Frosst and Hinton's soft decision tree: a full tree with constant leaves."""

import torch

from graybox.fitters.neural.descent import Descent
from graybox.fitters.neural.fitter import Report
from graybox.fitters.neural.lessons import Lessons
from graybox.fitters.neural.soft_tree import SoftTree
from graybox.trees.shape import Shape

_TRIAL_ROWS = 25_000
_ROOMY = 4
"""With this many leaves for each action, any start finds a place for all of them."""


def full_tree(descent: Descent, lessons: Lessons, report: Report) -> SoftTree:
    """Which actions share a branch is settled early, and by luck, so several starts compete."""
    shape, inputs = Shape.full(descent.settings.depth or 0), descent.inputs

    def random_tree() -> SoftTree:
        directions = descent.noise(shape.inner, len(inputs.spread))
        return SoftTree(
            shape, inputs.basis, directions, descent.noise(shape.leaves, lessons.actions)
        )

    if descent.recipe.starts == 1 or shape.leaves >= _ROOMY * lessons.actions:
        return random_tree()
    rows = next(lessons.parts())
    rows = rows[torch.randperm(len(rows), generator=descent.rng)[:_TRIAL_ROWS]]
    rivals = [random_tree() for _ in range(descent.recipe.starts)]
    for done, rival in enumerate(rivals, 1):
        descent.train(rival, rows, epochs=1)
        report(done, len(rivals))
    return min(rivals, key=lambda rival: descent.misfit(rival, rows))
