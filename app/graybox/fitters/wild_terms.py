"""Dropping the terms through which a wild reading would overrule a question or a formula.

Fitters learn on tamed values, where a tiny weight does no harm. Times -999999 it decides all.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graybox.fitters.rounding import significant
from graybox.fitters.samples import Samples
from graybox.play.policy import decisions_of
from graybox.spaces.arrays import legal_rows
from graybox.trees.tree import Tree

_ROWS = 5_000


def without_wild_terms(tree: Tree, samples: Samples) -> Tree:
    """Drop each term of a feature with wild readings, if the tree then agrees better."""
    # Plain thresholds have no term to drop, and finding wild readings takes a pass over all rows.
    if tree.slopes is None and (np.count_nonzero(tree.weights, axis=1) <= 1).all():
        return tree
    usual = samples.usual_values()
    if not len(usual.wild_features):
        return tree
    rows = np.arange(len(samples))[:: 1 + len(samples) // _ROWS]
    observations, legal = samples.observations()[rows], legal_rows(samples.legal(), rows)
    scores = samples.scores()[rows]

    def dissent(candidate: Tree) -> float:
        actions = decisions_of(candidate.in_mode("hard"), observations, legal).actions
        return float(tree.env.action_space.dissent(scores, actions).mean())

    for feature in usual.wild_features.tolist():
        # A node that only wild rows reach has learnt on their tamed value.
        values = np.array([usual.mean[feature], usual.low[feature], usual.high[feature]])
        stand_ins = values[np.isfinite(values)] - tree.centre[feature]
        for node in list(_nodes_that_mix(tree, feature)):
            tree = min(
                tree, *(_without(tree, node, feature, own) for own in stand_ins), key=dissent
            )
    return tree


def _nodes_that_mix(tree: Tree, feature: int) -> Iterator[int]:
    mixes = (tree.weights[:, feature] != 0) & (np.count_nonzero(tree.weights, axis=1) > 1)
    yield from np.flatnonzero(mixes).tolist()
    if tree.slopes is not None:
        yield from (
            tree.shape.inner + np.flatnonzero(tree.slopes[..., feature].any(axis=1))
        ).tolist()


def _without(tree: Tree, node: int, feature: int, value: float) -> Tree:
    """Return the tree with a fixed value in place of a feature, in one node."""
    is_question = node < tree.shape.inner
    names, at = (
        (("weights", "bias"), node)
        if is_question
        else (("slopes", "values"), node - tree.shape.inner)
    )
    weights, offsets = (getattr(tree, name).copy() for name in names)
    # Four digits keep the printed rule short.
    offsets[at] = significant(np.asarray(offsets[at] + weights[at, ..., feature] * value), 4)
    weights[at, ..., feature] = 0
    return replace(tree, **dict(zip(names, (weights, offsets), strict=True)))
