"""Growing a CART tree that knows of categories, masks and several choices at once.

scikit-learn's has none of these. This one asks `is one of` as well as `is above`, and counts an
action only in the rows where it is legal. It grows too many leaves, and keeps the best subtree.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.spaces.arrays import Array
from graybox.spaces.features import flag_groups
from graybox.trees.tree_shape import TreeShape

_OVERGROWTH = 4
_EXTRA_CATEGORY = 0.1
"""Each category after the first must add this share to a question's gain."""
_LEAF_COST = 1e-6


@dataclass(frozen=True)
class _Split:
    merit: float
    features: tuple[int, ...]
    """A row goes right if the sum of these features is above the threshold."""
    threshold: float


@dataclass(eq=False)
class _Node:
    rows: Array
    depth: int
    split: _Split | None = None
    sides: "tuple[_Node, ...]" = ()
    least_loss: Array = field(default_factory=lambda: np.zeros(0))
    """The least loss of this subtree with 1, 2, 3... leaves."""
    moves: list[str] = field(default_factory=list)
    """What it would choose as a leaf. Continuous controls are no choice."""


def grow(samples: ScaledSamples, max_leaves: int, depth: int) -> tuple[TreeShape, Array, Array]:
    """Return a tree's shape, the weights of its questions, and their thresholds."""
    grower = _Grower(_without_repeats(samples))
    root = grower.overgrown(_OVERGROWTH * max_leaves if max_leaves > 1 else 1, depth)
    grower.weigh_subtrees(root, max_leaves)
    _cut(root, int(root.least_loss.argmin()) + 1)
    nodes = [root]
    for node in nodes:
        grower.join_questions(node)
        nodes += node.sides
    nodes.sort(key=lambda node: not node.sides)
    numbers = {node: number for number, node in enumerate(nodes)}
    splits = [node.split for node in nodes if node.sides and node.split]
    weights = np.zeros((len(splits), samples.observations.shape[1]))
    for own, split in zip(weights, splits, strict=True):
        own[list(split.features)] = 1
    children = np.array([numbers[side] for node in nodes for side in node.sides], np.int64)
    return TreeShape(children.reshape(-1, 2)), weights, np.array([s.threshold for s in splits])


def _without_repeats(samples: ScaledSamples) -> ScaledSamples:
    """Merge equal rows and add up their weights, as a small world repeats its few states."""
    varying = samples.observations[:, samples.scaling.spread > 0]
    rows = np.ascontiguousarray(np.hstack([varying, samples.targets]))
    _, firsts, which = np.unique(
        rows.view(f"V{rows.strides[0]}").ravel(), return_index=True, return_inverse=True
    )
    kept = samples.subset(firsts)
    weights = np.bincount(which, samples.weights) / samples.weights.sum()
    return ScaledSamples(kept.scaling, kept.observations, kept.inputs, kept.targets, weights)


class _Grower:
    def __init__(self, samples: ScaledSamples) -> None:
        self._samples, scaling = samples, samples.scaling
        groups = flag_groups(scaling.view.features(scaling.env)).values()
        varies = scaling.spread > 0
        self._groups = [own for group in groups if (own := np.array(group)[varies[group]]).size]
        self._flags = np.concatenate([np.zeros(0, np.int64), *self._groups])
        self._numbers = np.setdiff1d(np.flatnonzero(varies), self._flags)
        counted = scaling.loss.counted(samples.targets) * samples.weights[:, None]
        self._tallies = np.hstack([samples.targets * counted, counted])
        """Each row's weighted targets, and then the weights with which they count."""

    def overgrown(self, leaves: int, depth: int) -> _Node:
        """Split the leaf with the best question until there are `leaves`, or none has one."""
        root, order = _Node(np.arange(len(self._tallies)), 0), count()
        waiting: list[tuple[float, int, _Node]] = []
        fresh: tuple[_Node, ...] = (root,)
        for _ in range(leaves - 1):
            for node in fresh:
                splits = self._splits(node.rows) if node.depth < depth else ()
                node.split = max(splits, key=lambda split: round(split.merit, 12), default=None)
                if node.split and node.split.merit > 1e-12:
                    heapq.heappush(waiting, (-node.split.merit, next(order), node))
            if not waiting:
                break
            *_, node = heapq.heappop(waiting)
            assert node.split
            sums = self._samples.observations[node.rows[:, None], node.split.features].sum(axis=1)
            right = sums > node.split.threshold
            fresh = node.sides = tuple(_Node(node.rows[s], node.depth + 1) for s in (~right, right))
        return root

    def weigh_subtrees(self, node: _Node, max_leaves: int) -> None:
        samples, loss = self._samples, self._samples.scaling.loss
        inputs, targets = samples.inputs[node.rows, :1], samples.targets[node.rows]
        weights = samples.weights[node.rows]
        # The losses expect weights near 1.
        leaf = loss.best_leaf(inputs, targets, weights / weights.mean(), linear=False, sparsity=0)
        own = float(weights @ loss.leaf_losses(leaf, inputs, targets)) + _LEAF_COST
        env = samples.scaling.env
        node.least_loss = np.array([own])
        node.moves = env.action_space.spell_each(leaf[0], masked=env.masked)
        if not node.sides:
            return
        for side in node.sides:
            self.weigh_subtrees(side, max_leaves)
        left, right = (side.least_loss for side in node.sides)
        least = np.full(len(left) + len(right), np.inf)
        for extra, left_loss in enumerate(left, 1):
            span = slice(extra, extra + len(right))
            least[span] = np.minimum(least[span], left_loss + right)
        node.least_loss = np.append(own, least[1:max_leaves])

    def join_questions(self, node: _Node) -> None:
        """Make one question of two in a row that send categories of one group to the same moves."""
        while node.sides and (rest := node.sides[0]).sides:
            assert node.split
            assert rest.split
            first, second = node.sides[1], rest.sides[1]
            flags = sorted({*node.split.features, *rest.split.features})
            is_one_group = any(np.isin(flags, group).all() for group in self._groups)
            are_alike = first.moves == second.moves != [] and not (first.sides or second.sides)
            if not (is_one_group and are_alike):
                return
            node.split, node.sides = _Split(0, tuple(flags), 0.5), (rest.sides[0], first)

    def _splits(self, rows: Array) -> Iterator[_Split]:
        """Yield the best question about each number, about any one flag, and about each group."""
        observations, tallies = self._samples.observations, self._tallies[rows]
        total = tallies.sum(axis=0)

        def gains(side: Array) -> Array:
            gained: Array = _purity(side) + _purity(total - side) - _purity(total)
            return gained

        for feature in self._numbers.tolist():
            order = np.argsort(values := observations[rows, feature], kind="stable")
            values = values[order]
            if (cuts := np.flatnonzero(np.diff(values))).size:
                merits = gains(tallies[order].cumsum(axis=0)[cuts])
                yield _Split(float(merits.max()), (feature,), float(values[cuts[merits.argmax()]]))
        flags = observations[np.ix_(rows, self._flags)]
        by_flag, members = flags.T @ tallies, flags.sum(axis=0)
        divides = (members > 0) & (members < len(rows))
        if divides.any():
            merits = np.where(divides, gains(by_flag), -np.inf).round(12)
            # Of two flags that ask the same, the rarer one says more.
            best = int(np.lexsort([members, -merits])[0])
            yield _Split(float(merits[best]), (int(self._flags[best]),), 0.5)
        places = np.split(np.arange(len(self._flags)), np.cumsum(list(map(len, self._groups)))[:-1])
        for group in places:
            if len(present := group[divides[group]]) > 3:
                yield from self._category_sets(present, by_flag[present], total)

    def _category_sets(self, flags: Array, tallies: Array, total: Array) -> Iterator[_Split]:
        """Order the categories by how they favour each action, and try the ends of each order."""
        sums, weights = np.split(tallies, 2, axis=1)
        means = (sums / np.maximum(weights, 1e-300)).T
        orders = np.argsort(np.vstack([-means, means]), axis=1, kind="stable")[:, : len(flags) // 2]
        sides = tallies[orders].cumsum(axis=1)
        merits = _purity(sides) + _purity(total - sides) - _purity(total)
        merits /= 1 + _EXTRA_CATEGORY * np.arange(orders.shape[1])
        order, last = np.unravel_index(merits.argmax(), merits.shape)
        chosen = np.sort(self._flags[flags[orders[order, : last + 1]]])
        yield _Split(float(merits.max()), tuple(chosen.tolist()), 0.5)


def _purity(tallies: Array) -> Array:
    """Return a measure whose rise is the fall of Gini's impurity, or of the squared error."""
    sums, weights = np.split(tallies, 2, axis=-1)
    purity: Array = (sums**2 / np.maximum(weights, 1e-12)).sum(axis=-1)
    return purity


def _cut(node: _Node, leaves: int) -> None:
    """Cut a subtree down to its best `leaves` leaves."""
    if leaves == 1:
        node.sides = ()
        return
    left, right = node.sides
    on_left = min(
        range(max(1, leaves - len(right.least_loss)), min(leaves - 1, len(left.least_loss)) + 1),
        key=lambda own: left.least_loss[own - 1] + right.least_loss[leaves - own - 1],
    )
    _cut(left, on_left)
    _cut(right, leaves - on_left)
