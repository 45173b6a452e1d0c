"""Finding the one question that best parts the oracle's moves among the states of a leaf."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from graybox.fitters.tabular.ranked_leaf import ranked_logits
from graybox.spaces.arrays import Array, Floats, Legal
from graybox.spaces.features import flag_groups
from graybox.trees.node_forms import LeafForm, OutputForm, QuestionForm, leaf_form, usual_states
from graybox.trees.revisions import SplitLeaf
from graybox.trees.tree import Tree

_LEAST_SHARE = 0.01
"""Each side gets at least this share of the states, so that a few stray ones earn no question."""
_MOST_OWN_SUMS = 16
_TIE_BREAK = 1e-3
_DIGITS = 3


@dataclass(frozen=True)
class LabelledStates:
    """These are states that reach one leaf, with the oracle's action in each."""

    states: Floats
    actions: Array
    legal: Legal = None


def best_split(
    tree: Tree, node: int, rows: LabelledStates, features: list[int]
) -> SplitLeaf | None:
    """Return the split of a leaf that best matches the oracle, or None if no question parts it.

    It asks about one of `features`, a category among them, or a sum that the tree asks already.
    """
    if len(rows.states) < 2:
        return None
    targets = _targets(tree, node, rows)
    if not np.ptp(targets, axis=0).any():
        return None
    cuts = (
        _best_cut(rows.states, question, targets, tree.env.action_space.spans)
        for question in _questions(tree, rows.states, targets, features)
    )
    found = max(filter(None, cuts), key=lambda cut: cut[0], default=None)
    if found is None:
        return None
    question = _tidy(tree, found[1])
    says_yes = _sums(rows.states, question) > question.threshold
    no, yes = (_fitted_leaf(tree, node, rows, targets, side) for side in (~says_yes, says_yes))
    return SplitLeaf(node, question, no, yes)


def even_split(tree: Tree, node: int, states: Floats, features: list[int]) -> SplitLeaf:
    """Return a split that changes no move, as a start for a person's own question."""
    states = states if len(states) else usual_states(tree)
    named = tree.features
    feature = max(features, key=lambda place: len(np.unique(states[:, place])))
    middle = float(f"{np.median(states[:, feature]):.{_DIGITS}g}")
    threshold = 0.5 if named[feature].group else middle
    return SplitLeaf(node, _tidy(tree, QuestionForm(((feature, 1.0),), threshold)))


def _targets(tree: Tree, node: int, rows: LabelledStates) -> Floats:
    """Return the oracle's options as flags, or what its controls add to those of the leaf."""
    space, leaf = tree.env.action_space, node - tree.shape.inner
    wanted: Floats = space.scores_of(rows.actions).astype(np.float64)
    if space.groups:
        return wanted
    outputs = np.array([tree.leaf_outputs(state)[leaf] for state in rows.states])
    return wanted - space.activate(outputs)


def _questions(
    tree: Tree, states: Floats, targets: Floats, features: list[int]
) -> Iterator[QuestionForm]:
    """Yield the sums to try, the simplest first. The labels of a category get ranks as weights."""
    named = tree.features
    for feature in features:
        if not named[feature].group:
            yield QuestionForm(((feature, 1.0),), 0)
    for flags in flag_groups(named).values():
        if set(flags) <= set(features):
            shown = states[:, flags]
            means = shown.T @ targets / np.maximum(shown.sum(axis=0), 1)[:, None]
            for ranks in np.unique(means.argsort(axis=0).argsort(axis=0), axis=1).T:
                yield QuestionForm(tuple(zip(flags, map(float, ranks), strict=True)), 0)
    for weights in np.unique(tree.weights, axis=0)[:_MOST_OWN_SUMS]:
        used = np.flatnonzero(weights).tolist()
        if len(used) > 1 and not all(named[place].group for place in used):
            yield QuestionForm(tuple(zip(used, weights[used].tolist(), strict=True)), 0)


def _sums(states: Floats, question: QuestionForm) -> Floats:
    used, weights = zip(*question.terms, strict=True)
    sums: Floats = (states[:, used] @ np.array(weights)).round(9)
    return sums


def _best_cut(
    states: Floats, question: QuestionForm, targets: Floats, spans: list[slice]
) -> tuple[float, QuestionForm] | None:
    """Return the merit of a sum's best threshold, and the question with that threshold.

    The merit is the variance that the two sides explain. Among choices it only breaks ties in the
    number of moves that the sides get right.
    """
    sums = _sums(states, question)
    order, count = sums.argsort(kind="stable"), len(sums)
    sums, below, sizes = sums[order], targets[order].cumsum(axis=0)[:-1], np.arange(1, count)
    above = targets.sum(axis=0) - below
    merits = np.square(below).sum(axis=1) / sizes + np.square(above).sum(axis=1) / (count - sizes)
    if spans:
        hits = sum(side[:, span].max(axis=1) for side in (below, above) for span in spans)
        merits = hits + _TIE_BREAK * merits
    is_open = (np.diff(sums) > 0) & (np.minimum(sizes, count - sizes) >= _LEAST_SHARE * count)
    if not is_open.any():
        return None
    best = int(np.where(is_open, merits, -np.inf).argmax())
    low, high = sums[best : best + 2].tolist()
    roundings = (round((low + high) / 2, places) for places in range(-3, 11))
    threshold = next((number for number in roundings if low < number < high), low)
    return float(merits[best]), QuestionForm(question.terms, threshold)


def _tidy(tree: Tree, question: QuestionForm) -> QuestionForm:
    """Give a question on a category or a whole number the form that reads as words."""
    used = [tree.features[feature] for feature, _ in question.terms]
    if all(feature.group for feature in used):
        flags = [flag for flag, rank in question.terms if rank > question.threshold]
        return QuestionForm(tuple((flag, 1.0) for flag in flags), 0.5)
    if len(used) == 1 and used[0].whole:
        return QuestionForm(question.terms, float(np.floor(question.threshold)) + 0.5)
    return question


def _fitted_leaf(
    tree: Tree, node: int, rows: LabelledStates, targets: Floats, side: Array
) -> LeafForm:
    """A leaf of controls keeps its slopes, and only shifts."""
    space, own = tree.env.action_space, targets[side]
    if not space.groups:
        # A large offset needs more digits, or rounding would swallow the shift.
        places = 1 - np.floor(np.log10(np.maximum(targets.std(axis=0), 1e-12))).astype(int)
        outputs = leaf_form(tree, node - tree.shape.inner).outputs
        each = zip(outputs, own.mean(axis=0).tolist(), places.tolist(), strict=True)
        return LeafForm(
            outputs=tuple(
                OutputForm(output.terms, round(output.offset + shift, decimals))
                for output, shift, decimals in each
            )
        )
    legal = np.ones(own.shape, bool) if rows.legal is None else rows.legal[side]
    logits = [ranked_logits(own[:, at], legal[:, at], np.ones(len(own))) for at in space.spans]
    ranking = space.ranked(np.concatenate(logits), masked=tree.env.masked)
    return LeafForm(ranking=tuple(map(tuple, ranking)))
