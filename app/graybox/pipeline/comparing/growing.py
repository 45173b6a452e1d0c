"""Growing a small tree whose leaves give the chance that two models disagree."""

from dataclasses import dataclass, replace

import numpy as np

from graybox.analysis.comparison_play import AskedSteps
from graybox.envs.logs.spec import LogSpec
from graybox.fitters.tabular.category_growth import grow
from graybox.fitters.tabular.scaled_samples import ScaledSamples, Scaling
from graybox.pipeline.comparing.columns import AskedColumns
from graybox.spaces.arrays import Array
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.spaces.observations import FeatureSpace
from graybox.trees.nested import LeafNode, nested, with_branch
from graybox.trees.tree import Tree
from graybox.trees.whole_questions import tidied
from graybox.views.feature_view import FeatureView

_CHANCE = ContinuousActions(("disagreement",), ((0.0, 1.0),))
_LEAF_COST = 0.015
"""A leaf must account for this share of the variance, in games that it was not grown on."""
_ROUNDING_COST = 0.005
_PLACES = range(-3, 10)


@dataclass(frozen=True)
class ChanceTree:
    """This is a tree on columns. The value of each leaf is its rate of disagreement, up to 1."""

    tree: Tree
    columns: AskedColumns

    def leaves_of(self, steps: AskedSteps) -> Array:
        return self.tree.hard_leaves(self.columns.values(steps.states))

    def chances(self, steps: AskedSteps) -> Array:
        chances: Array = self.tree.values[self.leaves_of(steps), 0]
        return chances

    def error(self, steps: AskedSteps) -> float:
        return float(np.average((self.chances(steps) - steps.differ) ** 2, weights=steps.weights))

    def cost(self, steps: AskedSteps) -> float:
        return self.error(steps) + _LEAF_COST * variance_of(steps) * self.tree.leaves

    def refitted(self, tree: Tree, steps: AskedSteps) -> "ChanceTree":
        """Return another tree on the same columns, with the rates that these steps give it."""
        leaves = replace(self, tree=tree).leaves_of(steps)
        counts = np.bincount(leaves, steps.weights, tree.leaves)
        rates = np.bincount(leaves, steps.weights * steps.differ, tree.leaves) / counts.clip(1)
        return replace(self, tree=replace(tree, values=rates[:, None]))


def rate_of(steps: AskedSteps) -> float:
    return float(np.average(steps.differ, weights=steps.weights))


def variance_of(steps: AskedSteps) -> float:
    return rate_of(steps) * (1 - rate_of(steps))


def grown(columns: AskedColumns, steps: AskedSteps, max_leaves: int) -> ChanceTree:
    values, targets = columns.values(steps.states), 2.0 * steps.differ[:, None] - 1
    scaling = Scaling.of(*_game_of(columns), values)
    samples = ScaledSamples(scaling, values, scaling.inputs(values), targets, steps.weights)
    shape, weights, cuts = grow(samples, max_leaves, max_leaves)
    # Pruning tries many trees, so only the columns in use are kept. A view needs at least one.
    used = np.union1d(np.flatnonzero(weights.any(axis=0)), [0])
    columns = columns.subset(used)
    tree = Tree(
        *_game_of(columns),
        shape,
        weights=weights[:, used],
        bias=-cuts,
        sharpness=np.ones(shape.inner),
        values=np.zeros((shape.leaves, 1)),
        centre=np.zeros(len(used)),
        spread=scaling.spread[used],
    )
    return ChanceTree(tree, columns).refitted(tree, steps)


def _game_of(columns: AskedColumns) -> tuple[LogSpec, FeatureView]:
    """Describe the task as a log whose one control is the chance of a disagreement."""
    env = LogSpec(observation_space=FeatureSpace(tuple(columns.features)), action_space=_CHANCE)
    return env, FeatureView(len(columns.features))


def pruned(found: ChanceTree, fitted: AskedSteps, others: AskedSteps) -> ChanceTree:
    """Cut the branches, or lift the sides, of questions that do not pay on other games."""
    while True:
        tree, leaf = found.tree, LeafNode(np.zeros(1))
        smaller = [
            found.refitted(with_branch(tree, node, branch), fitted)
            for node, sides in enumerate(tree.shape.children.tolist())
            for branch in (leaf, *(nested(tree, s) for s in sides if s < tree.shape.inner))
        ]
        best = min([*smaller, found], key=lambda own: own.cost(others))
        if best is found:
            return found
        found = best


def rounded(found: ChanceTree, steps: AskedSteps) -> ChanceTree:
    """Give each threshold the fewest digits with which the tree fits about as well."""
    found = found.refitted(found.tree, steps)
    for node in range(found.tree.shape.inner):
        tree, allowed = found.tree, found.error(steps) * (1 + _ROUNDING_COST)
        asked = tree.features[int(tree.weights[node].argmax())]
        if asked.whole:
            continue
        for places in _PLACES:
            below = np.floor(-tree.bias[node] * 10.0**places)
            cuts = (round(near / 10.0**places, places) for near in (below, below + 1))
            is_own = np.arange(tree.shape.inner) == node
            moved = (replace(tree, bias=np.where(is_own, -cut, tree.bias)) for cut in cuts)
            best = min((found.refitted(own, steps) for own in moved), key=lambda t: t.error(steps))
            if best.error(steps) <= allowed:
                found = best
                break
    return replace(found, tree=tidied(found.tree))
