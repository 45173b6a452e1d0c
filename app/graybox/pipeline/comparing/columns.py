"""What the tree of disagreements may ask about: the named features, and a few sums of them.

Two models tend to differ in a thin band along the line at which one of them changes its move.
Thresholds on single features can only follow a slanted band in steps.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from graybox.analysis.comparison_play import AskedSteps, ModelPair
from graybox.fitters.rounding import significant
from graybox.play.policy import Policy
from graybox.spaces.arrays import Array
from graybox.spaces.features import Feature
from graybox.spaces.outliers import tamed
from graybox.trees.formulas import Term, category_test, spell_sum
from graybox.trees.tree import Tree

_MOST_OWN_SUMS, _CONTESTED_SCORES, _MOST_TERMS = 16, 2, 4
_LEAST_INFLUENCE = 0.1
_FITTED_ROWS = 4_000
_PLACES = 9
"""Sums of whole pixels can equal their threshold, and the order of adding must not decide then."""


@dataclass(frozen=True)
class AskedColumns:
    features: list[Feature]
    """Each column as a feature. A sum has its formula for a name."""
    weights: Array
    """The weights of a state's numbers in each column, as (columns, numbers)."""
    numbers: list[Feature]

    def values(self, states: Array) -> Array:
        values, is_sum = states @ self.weights.T, np.count_nonzero(self.weights, axis=1) > 1
        return np.where(is_sum, values.round(_PLACES), values)

    def subset(self, columns: Array) -> "AskedColumns":
        features = [self.features[column] for column in columns]
        return AskedColumns(features, self.weights[columns], self.numbers)

    def names_in(self, columns: Array) -> list[str]:
        """Return the names of the features on which a question about these columns depends."""
        used = (self.numbers[at] for at in np.flatnonzero(self.weights[columns].any(axis=0)))
        return list(dict.fromkeys(feature.quantity_name for feature in used))


def plain_columns(pair: ModelPair) -> AskedColumns:
    """Return a column for each feature. Of two with one name, only the first is asked about."""
    numbers: list[Feature] = []
    places: dict[str, int] = {}
    for view in pair.views:
        aids = view.drawing_aids()
        for own, feature in enumerate(view.features(pair.a.env)):
            if own not in aids:
                places.setdefault(feature.name, len(numbers))
            numbers.append(feature)
    kept = list(places.values())
    return AskedColumns([numbers[at] for at in kept], np.eye(len(numbers))[kept], numbers)


def with_sums(plain: AskedColumns, pair: ModelPair, steps: AskedSteps) -> AskedColumns:
    """Add the sums that a tree asks about, and for any other model sums that predict its moves."""
    space, spread = pair.a.env.action_space, steps.states.std(axis=0)
    scores = [space.scores_of(actions) for actions in (steps.a, steps.b)]
    contested = np.argsort(-steps.weights @ abs(scores[0] - scores[1]))[:_CONTESTED_SCORES]
    sums: dict[str, Array] = {}
    for model, own in zip((pair.a, pair.b), scores, strict=True):
        for row in _own_sums(model, pair) or _fitted_sums(plain, steps, own[:, contested]):
            used = sorted(
                np.flatnonzero(row), key=lambda at: (row[at] != 1, -abs(row * spread)[at])
            )
            terms = [Term(int(at), float(row[at])) for at in used]
            if len(terms) > 1:
                sums[spell_sum(terms, [feature.term for feature in plain.numbers])] = row
    weights = np.vstack([plain.weights, *sums.values()])
    return AskedColumns([*plain.features, *map(Feature, sums)], weights, plain.numbers)


def _own_sums(model: Policy, pair: ModelPair) -> Sequence[Array]:
    if not isinstance(model, Tree) or model.view not in pair.views:
        return []
    nodes = [node for node in range(model.shape.inner) if not category_test(model, node)]
    own = model.weights[nodes[:_MOST_OWN_SUMS]]
    blocks = [
        own if view == model.view else np.zeros((len(own), *view.shape)) for view in pair.views
    ]
    return list(np.hstack(blocks))


def _fitted_sums(plain: AskedColumns, steps: AskedSteps, scores: Array) -> Iterator[Array]:
    every = 1 + len(scores) // _FITTED_ROWS
    values, weights = tamed(plain.values(steps.states[::every])), steps.weights[::every]
    is_flag = np.array([own.group for own in plain.features], bool)
    usable = np.flatnonzero(np.ptp(values, axis=0) * ~is_flag)
    spread = values[:, usable].std(axis=0)
    inputs = (values[:, usable] - values[:, usable].mean(axis=0)) / spread
    for column in scores[::every].T:
        is_high = column > column.mean()
        if len(usable) < 2 or is_high.all() or not is_high.any():
            continue
        influence = abs(_separating(inputs, is_high, weights))
        terms = np.argsort(-influence)[:_MOST_TERMS]
        terms = terms[influence[terms] >= _LEAST_INFLUENCE * influence.max()]
        slopes = _separating(inputs[:, terms], is_high, weights) / spread[terms]
        if slopes[0]:
            yield significant(slopes / slopes[0], 2) @ plain.weights[usable[terms]]


def _separating(inputs: Array, is_high: Array, weights: Array) -> Array:
    model = LogisticRegression(max_iter=1_000).fit(inputs, is_high, weights / weights.mean())
    slopes: Array = model.coef_[0]
    return slopes
