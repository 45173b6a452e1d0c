"""Splitting the sum of a map among the objects, the background and the score bar."""

from collections.abc import Iterable
from itertools import starmap
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from graybox.prose import listed
from graybox.spaces.arrays import Array, Floats
from graybox.trees.map_reading import EvidenceBasis
from graybox.trees.object_phrases import with_article
from graybox.trees.tree import Tree
from graybox.views.follow_player import shift_planes
from graybox.views.screen_layout import Slide

AS_USUAL = "mostly by its usual leaning"
_NOTHING = 1e-9


class Split(Struct, frozen=True):
    """A split is of a question's log-odds of yes, or of the lead of a leaf's best move."""

    node: int
    shares: tuple[float, ...]
    """How much more each part adds now than it usually does at this node."""
    usual: float
    """The node's usual sum. With the shares, it adds up to `total`."""
    total: float
    moves: tuple[int, int] | None
    """A leaf's best action, and the best one that does something else."""
    cause: str
    """What most of the sum is due to, as the end of a sentence. It is empty if nothing is."""


class _Part(NamedTuple):
    label: str
    noun: str
    absence: str = ""
    """The fact that none of a kind of object is on the screen."""
    is_place: bool = False


def part_labels(basis: EvidenceBasis) -> list[str]:
    return [part.label for part in _parts(basis)]


def part_inputs(tree: Tree, basis: EvidenceBasis, stages: Array) -> Floats:
    """Return each part's own inputs, as (parts, features). They add up to the centred ones.

    `stages` are those of a `PeeledObserver`, after the view's slide.
    """
    flat = stages.reshape(len(stages), -1).astype(np.float64)
    *objects, background, bar = flat[:-1] - flat[1:]
    # The bare scene varies only if it slides, and then by nothing but the player's place.
    rest = [(bar, basis.sees_bar), (flat[-1] - tree.centre, basis.follows)]
    background = background + sum(inputs for inputs, is_own in rest if not is_own)
    return np.array([*objects, background, *(inputs for inputs, is_own in rest if is_own)])


def slid(stages: Array, slide: Slide) -> Array:
    return shift_planes(stages.reshape(-1, *stages.shape[2:]), slide).reshape(stages.shape)


def part_sums(tree: Tree, node: int, inputs: Floats) -> Floats:
    """Return what each part adds to each of a node's sums, as (sums, parts).

    A question has one sum, a linear leaf has one for each action, and another leaf has none.
    """
    if (leaf := node - tree.shape.inner) < 0:
        return np.array([inputs @ tree.weights[node] * tree.sharpness[node]])
    return np.zeros((0, len(inputs))) if tree.slopes is None else tree.slopes[leaf] @ inputs.T


def check_basis(tree: Tree, basis: EvidenceBasis) -> None:
    actions, parts = tree.env.action_space.size, len(_parts(basis))
    sums = [1] * tree.shape.inner + [actions * (tree.slopes is not None)] * tree.leaves
    shape = [[len(row) for row in rows] for rows in basis.usual]
    if shape != [[parts] * count for count in sums] or len(basis.same_moves) != actions:
        raise ValueError("the usual sums are not of this tree")


def splits_of(
    tree: Tree, basis: EvidenceBasis, stages: Array, in_sight: frozenset[int], nodes: Iterable[int]
) -> dict[int, Split]:
    """Split the sums of those nodes that have one."""
    inputs, parts, splits = part_inputs(tree, basis, stages), _parts(basis), {}
    absent = set(range(len(basis.finder.kinds))) - in_sight
    for node in nodes:
        if not basis.usual[node]:
            continue
        sums, usual, moves = part_sums(tree, node, inputs), np.array(basis.usual[node]), None
        if (leaf := node - tree.shape.inner) < 0:
            signs, constant = np.ones(1), float(tree.bias[node]) * float(tree.sharpness[node])
        else:
            if not (moves := _contest(sums.sum(axis=1) + tree.values[leaf], basis.same_moves)):
                continue
            signs = np.zeros(len(sums))
            signs[list(moves)] = 1, -1
            constant = float(signs @ tree.values[leaf])
        shares, lean = signs @ (sums - usual), constant + float(signs @ usual.sum(axis=1))
        total = lean + float(shares.sum())
        cause = _cause([*shares.tolist(), lean], total, parts, absent)
        splits[node] = Split(node, tuple(shares.tolist()), lean, total, moves, cause)
    return splits


def _parts(basis: EvidenceBasis) -> list[_Part]:
    def of_kind(kind: int, name: str) -> _Part:
        if kind not in basis.crowds:
            return _Part(name, with_article(name), f"{with_article(name)} is not in sight")
        many = name + "s" * name[-1].isalpha()
        return _Part(many, with_article(many), f"no {name} is in sight")

    place = f"where {with_article(basis.finder.names[0])} is"
    return [
        *starmap(of_kind, enumerate(basis.finder.names)),
        _Part("background", "the background"),
        *[_Part("score bar", "the score bar")] * basis.sees_bar,
        *[_Part(place, place, is_place=True)] * basis.follows,
    ]


def _contest(logits: Floats, same_moves: tuple[int, ...]) -> tuple[int, int] | None:
    """A logit means nothing alone, so a leaf's sum is the lead over its nearest true rival."""
    best = int(logits.argmax())
    rivals = [action for action, move in enumerate(same_moves) if move != same_moves[best]]
    return (best, max(rivals, key=logits.item)) if rivals else None


def _cause(terms: list[float], total: float, parts: list[_Part], absent: set[int]) -> str:
    """Name one part, or else two, that give more than half of all that pushes the winning way.

    The last term is the usual sum.
    """
    pushes = [max(term if total > 0 else -term, 0) for term in terms]
    first, second = sorted(range(len(pushes)), key=lambda part: -pushes[part])[:2]
    half = sum(pushes) / 2 + _NOTHING
    chosen = [first] if pushes[first] > half else [first, second]
    if sum(pushes[part] for part in chosen) <= half:
        return ""
    if len(parts) in chosen:
        return AS_USUAL * (len(chosen) == 1)
    if chosen == [first] and first in absent:
        return f"mostly because {parts[first].absence}"
    if 0 in chosen and 0 not in absent and parts[max(chosen)].is_place:
        chosen = [0]  # The player's place is the player's too.
    nouns = [
        f"the absence of {parts[part].noun}" if part in absent else parts[part].noun
        for part in sorted(chosen)
    ]
    return f"mostly because of {listed(nouns)}"
