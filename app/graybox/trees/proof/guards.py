"""Turning a comparison into a tree's question, and dropping questions that decide nothing."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Floats
from graybox.spaces.features import Feature
from graybox.trees.linear_conditions import Comparison, exact
from graybox.trees.nested import LeafNode, Node, QuestionNode
from graybox.trees.proof.breaches import says_yes, sides_of
from graybox.trees.proof.region import Region

_SHARP = 40.0
"""A guard is all but certain one tenth of a standard deviation from its threshold."""
_NOTHING = LeafNode(np.zeros(0))


def guard_for(comparison: Comparison, features: Sequence[Feature], spread: Floats) -> QuestionNode:
    """Return a question with this boundary, which has no branches yet.

    If its threshold must be rounded, the side on which the comparison holds grows by that hair.
    """
    asked = comparison if comparison.strict else comparison.negated()
    weights, threshold = asked.weights(len(features)), asked.threshold
    if all(features[place].whole for place in asked.places) and set(weights) <= {0, 1, -1}:
        # No whole sum lies on a threshold between two, so the question can face either way.
        threshold = threshold // 1 + Fraction(1, 2)
        if 1 not in weights:
            weights, threshold = 0 - weights, -threshold
    elif (
        len(asked.terms) == 1 and exact(float(plain := threshold / abs(asked.terms[0][1]))) == plain
    ):
        weights, threshold = np.sign(weights), plain
    rounded = float(threshold)
    if exact(rounded) != threshold:
        rounded = np.nextafter(rounded, -np.inf if comparison.strict else np.inf)
    sharpness = _SHARP / (float(np.linalg.norm(weights * spread)) or 1)
    return QuestionNode(weights, 0 - rounded, sharpness, _NOTHING, _NOTHING)


def without_idle_questions(node: Node, region: Region, env: EnvSpec) -> Node:
    """Drop each question of which one branch does in the region what both do."""
    if isinstance(node, LeafNode):
        return node
    no_part, yes_part = sides_of(node, region)
    if not (no_part and yes_part):
        return without_idle_questions(node.no if no_part else node.yes, region, env)
    left = without_idle_questions(node.no, no_part, env)
    right = without_idle_questions(node.yes, yes_part, env)
    if _acts_alike(left, right, no_part, env):
        return right
    return left if _acts_alike(left, right, yes_part, env) else replace(node, no=left, yes=right)


def _acts_alike(one: Node, other: Node, region: Region, env: EnvSpec) -> bool:
    if isinstance(one, QuestionNode):
        yes = says_yes(one)
        return all(
            _acts_alike(child, other, part, env)
            for child, condition in ((one.no, yes.negated()), (one.yes, yes))
            for part in region.parts(condition)
        )
    if isinstance(other, QuestionNode):
        return _acts_alike(other, one, region, env)
    space = env.action_space
    if space.groups and one.slopes is None and other.slopes is None:
        first, second = (space.ranked(own.values, masked=env.masked) for own in (one, other))
        return first == second
    slopes = (np.zeros(1) if own.slopes is None else own.slopes for own in (one, other))
    return bool(np.equal(*slopes).all() and np.array_equal(one.values, other.values))
