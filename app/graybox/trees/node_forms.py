"""A form is a question or a leaf as a person reads and changes it, with exact numbers."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from graybox.errors import GrayboxError
from graybox.play.edits import Index
from graybox.spaces.arrays import Array, Floats
from graybox.spaces.outliers import tamed
from graybox.trees.formulas import Formula, controls_of, question_as_read
from graybox.trees.nested import LeafNode
from graybox.trees.tree import Tree
from graybox.trees.whole_questions import CERTAIN

_LARGEST = 1e15
_SHARPNESS = 20.0
"""The log-odds per standard deviation of a question's sum. Only the soft modes depend on it."""
_LEAD = 8.0
"""A leaf's move leads by this logit, and so is nearly certain where moves are drawn."""
_WIDEST_LEAD = 600.0
"""Softmax would round the chances of moves further behind to 0, and so lose their order."""

_Number = Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]
_Terms = tuple[tuple[Index, _Number], ...]
"""Each term is a feature and its weight."""


class QuestionForm(Struct, frozen=True, forbid_unknown_fields=True):
    """It says yes if the sum lies above the threshold, or else below it.

    A question on a category has a term of weight 1 for each label, and the threshold 0.5.
    """

    terms: _Terms
    threshold: _Number
    below: bool = False


class OutputForm(Struct, frozen=True, forbid_unknown_fields=True):
    terms: _Terms
    offset: _Number


class LeafForm(Struct, frozen=True, forbid_unknown_fields=True):
    """A leaf either names its move, or has a formula for each control or each move's score."""

    ranking: tuple[tuple[Index, ...], ...] = ()
    """For each choice, the option that it takes and then those that it falls back on."""
    outputs: tuple[OutputForm, ...] = ()


class TreeForms(Struct):
    questions: list[QuestionForm]
    leaves: list[LeafForm]


def forms_of(tree: Tree) -> TreeForms:
    return TreeForms(
        [question_form(tree, node) for node in range(tree.shape.inner)],
        [leaf_form(tree, leaf) for leaf in range(tree.leaves)],
    )


def question_form(tree: Tree, node: int) -> QuestionForm:
    formula, below = question_as_read(tree, node)
    return QuestionForm(_pairs(formula), formula.number, below)


def leaf_form(tree: Tree, leaf: int) -> LeafForm:
    """`leaf` counts from 0."""
    formulas = controls_of(tree, leaf)
    ranking = tree.env.action_space.ranked(tree.values[leaf], masked=tree.env.masked)
    if ranking and not any(formula.terms for formula in formulas):
        return LeafForm(ranking=tuple(map(tuple, ranking)))
    return LeafForm(outputs=tuple(OutputForm(_pairs(own), own.number) for own in formulas))


def question_from(tree: Tree, form: QuestionForm) -> tuple[Floats, float, float]:
    """Return the weights, the bias and the sharpness of the question."""
    sign = -1 if form.below else 1
    weights = sign * _weights(tree, form.terms) + 0.0
    if not weights.any():
        raise GrayboxError("A question needs a term that is not 0. To be rid of it, cut a branch.")
    is_category = all(tree.features[feature].group for feature, _ in form.terms)
    deviation = float((usual_states(tree) @ weights).std()) or 1.0
    sharpness = CERTAIN if is_category else float(f"{_SHARPNESS / deviation:.3g}")
    return weights, 0.0 - sign * form.threshold, min(sharpness, _LARGEST)


def leaf_from(tree: Tree, form: LeafForm) -> LeafNode:
    space = tree.env.action_space
    if len(form.outputs) == space.size and not form.ranking:
        slopes = np.array([_weights(tree, output.terms) for output in form.outputs])
        offsets = np.array([output.offset for output in form.outputs])
        return LeafNode(offsets, slopes if slopes.any() else None)
    if form.outputs or not form.ranking or len(form.ranking) != len(space.groups):
        raise GrayboxError(f"This tree has {space.describe()}. Give a leaf that sets just those.")
    values = np.zeros(space.size)
    for options, span in zip(form.ranking, space.spans, strict=True):
        own = values[span]
        if not options or len(set(options)) < len(options) or max(options) >= len(own):
            raise GrayboxError(f"A leaf ranks moves from 0 to {len(own) - 1}, each at most once.")
        step = min(_LEAD, _WIDEST_LEAD / len(options))
        own[list(options)] = step * np.arange(len(options), 0, -1)
    return LeafNode(values)


def usual_states(tree: Tree) -> Array:
    """Return states that span the tree's usual play, as (states, features)."""
    return tamed(tree.examples.observations) if tree.examples else np.outer([-1, 1], tree.spread)


def _pairs(formula: Formula) -> _Terms:
    return tuple((term.feature, term.weight) for term in formula.terms)


def _weights(tree: Tree, terms: _Terms) -> Floats:
    weights, used = np.zeros(len(tree.centre)), [feature for feature, _ in terms]
    if len(set(used)) < len(used) or max(used, default=0) >= len(weights):
        raise GrayboxError(f"A sum takes features from 0 to {len(weights) - 1}, each at most once.")
    weights[used] = [weight for _, weight in terms]
    return weights
